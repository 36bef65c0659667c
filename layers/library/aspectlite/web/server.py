"""Serves the page, its routes and those of the function, to this machine alone."""

import re
import socket
import sys
from importlib.resources import files

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, request_response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aspectlite.cloud.guard import Budget
from aspectlite.errors import InputError
from aspectlite.findings.figures import Figure
from aspectlite.service import routes
from aspectlite.web.api import Api
from aspectlite.web.calls import body_of, while_wanted
from aspectlite.workspace.workspace import Workspace

HOST = "127.0.0.1"

_HEADERS = {
    # The report's styles are inline. No script may be.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
# With any port, since a tunnel may change it.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)


def link_to(figure: Figure) -> str:
    return f"/#reviews/{figure.id}"


def application(workspace: Workspace) -> Starlette:
    def packaged(path: str, name: str, kind: str) -> Route:
        return Route(
            path, lambda _: Response(files("aspectlite").joinpath(name).read_bytes(), media_type=kind)
        )

    async def call(request: Request) -> Response:
        try:
            asked = routes.Call(
                request.method, request.url.path, await body_of(request), lambda: workspace.analyzer
            )
        except InputError as error:
            return _response(routes.error_response(error))
        answer = await while_wanted(
            request, lambda deadline: routes.respond(asked._replace(budget=Budget(deadline)))
        )
        return _response(answer)

    return Starlette(
        routes=[
            packaged("/", "web/page/index.html", "text/html"),
            packaged("/theme.css", "report/templates/theme.css", "text/css"),
            Mount("/page", StaticFiles(packages=[("aspectlite.web", "page")])),
            Mount("/app", routes=Api(workspace).routes()),
            Mount("", request_response(call)),
        ],
        middleware=[Middleware(_Guard)],
    )


def run(workspace: Workspace, listener: socket.socket) -> None:
    # A click waits this long for each turn, and takes many, while a report is being worked out.
    sys.setswitchinterval(0.0005)
    # No access log, since a request line may hold a review.
    config = uvicorn.Config(
        application(workspace), access_log=False, log_level="error", ws="none", timeout_graceful_shutdown=1
    )
    uvicorn.Server(config).run([listener])


class _Guard:
    """Any site that the user visits can make the browser call loopback, under that site's own name."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(Headers(scope=scope), scope["path"]) if scope["type"] == "http" else None
        app = _response(routes.error_response(refusal)) if refusal else self._app
        await app(scope, receive, send_with_headers)


def _refusal(headers: Headers, path: str) -> InputError | None:
    host = headers.get("Host", "")
    origin = headers.get("Origin", f"://{host}").partition("://")[2]
    if not _LOOPBACK.fullmatch(host):
        return InputError("forbidden_host", f"Call this server as {HOST} or localhost.")
    # Other pages on this machine may score, but only the server's own may touch the folder.
    if not _LOOPBACK.fullmatch(origin) or (path.startswith("/app") and origin != host):
        return InputError("forbidden_origin", "Pages of other sites may not call this server.")
    return None


def _response(response: routes.Response) -> Response:
    return Response(response.body, response.status, response.headers)
