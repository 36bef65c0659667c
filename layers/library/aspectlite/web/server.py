"""Serves the function's routes on loopback."""

import re
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from aspectlite.analyzer import Analyzer
from aspectlite.errors import InputError
from aspectlite.service.answers import MAX_PAYLOAD_BYTES
from aspectlite.service.routes import Call, error_response, respond

_PAGE_FILES = {
    "/": ("web/page/index.html", "text/html"),
    "/playground.js": ("web/page/playground.js", "text/javascript"),
    "/playground.css": ("web/page/playground.css", "text/css"),
    "/theme.css": ("report/templates/theme.css", "text/css"),
}
_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
# With any port, since a tunnel may change it.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,8})(;.*)?\r?\n")


class LocalServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, analyzer: Analyzer) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.analyzer = analyzer

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a client may hang up when it likes
            super().handle_error(request, client_address)


class _RefusalError(Exception):
    def __init__(self, code: str, message: str) -> None:
        self.response = error_response(InputError(code, message))


class _Handler(BaseHTTPRequestHandler):
    server: LocalServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each answer on a kept connection waits 40 ms
    timeout = 60

    def _answer(self) -> None:
        try:
            self._check_caller()
            body = self._body()
        except _RefusalError as refusal:
            self._refuse(refusal)
            return
        path = urlsplit(self.path).path
        if self.command in ("GET", "HEAD") and path in _PAGE_FILES:
            name, kind = _PAGE_FILES[path]
            headers = {"Content-Type": f"{kind}; charset=utf-8", "Content-Security-Policy": _POLICY}
            self._send(200, headers, files("aspectlite").joinpath(name).read_bytes())
        else:
            response = respond(Call(self.command, path, body, lambda: self.server.analyzer))
            self._send(response.status, dict(response.headers), response.body.encode())

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _answer

    def _check_caller(self) -> None:
        """Any site that the user visits can make the browser call loopback, under that site's own name."""
        host, origin = self.headers.get("Host", ""), self.headers.get("Origin")
        if not _LOOPBACK.fullmatch(host):
            raise _RefusalError("forbidden_host", f"Call this server as {self.server.url}.")
        if origin is not None and not _LOOPBACK.fullmatch(origin.partition("://")[2]):
            raise _RefusalError("forbidden_origin", "Pages of other sites may not call this server.")

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            length = self.headers.get("Content-Length", "0").strip()
            if not re.fullmatch("[0-9]{1,18}", length):
                raise _RefusalError("invalid_http", "Content-Length must be a count of bytes.")
            return self._read(int(length), MAX_PAYLOAD_BYTES)
        body = bytearray()
        while size := _CHUNK_SIZE.fullmatch(self.rfile.readline(1024)):
            chunk = self._read(int(size[1], 16), MAX_PAYLOAD_BYTES - len(body))
            self.rfile.readline(1024)
            if not chunk:
                return bytes(body)
            body += chunk
        raise _RefusalError("invalid_http", "A chunk of the body does not start with its size.")

    def _read(self, size: int, room: int) -> bytes:
        if size > room:
            message = f"The body is over {MAX_PAYLOAD_BYTES:,} bytes. Send several requests."
            raise _RefusalError("request_too_large", message)
        return self.rfile.read(size)

    def _refuse(self, refusal: _RefusalError) -> None:
        response = refusal.response
        self._send(response.status, {**response.headers, "Connection": "close"}, response.body.encode())
        # Closing on a client that is still sending would reset the connection, and lose it the reason.
        self.connection.settimeout(1)
        with suppress(OSError):
            for _ in range(1024):
                if not self.rfile.read(65536):
                    break

    def _send(self, status: int, headers: dict[str, Any], body: bytes) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body), "Cache-Control": "no-store"}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing: a request line may hold a review."""
