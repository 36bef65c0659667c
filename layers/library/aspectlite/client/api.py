"""Signed calls to the HTTP API, tried again while the fault is not the caller's."""

import json
import random
import re
import time
from collections.abc import Iterator
from typing import Any

import boto3
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.exceptions import ConnectionError as ConnectionFailed
from botocore.exceptions import HTTPClientError, NoCredentialsError
from botocore.httpsession import URLLib3Session
from botocore.utils import get_environ_proxies

from aspectlite.errors import AspectliteError, InputError, ModelError

_TRIES = 9  # with about a minute of waiting between them all
_TIMEOUT: Any = 10, 310  # to connect, and for a function URL's longest call
_AWS_HOST = re.compile(r"https://[^/]+\.(execute-api|lambda-url)\.([a-z0-9-]+)\.")


class Api:
    def __init__(self, url: str, session: boto3.Session) -> None:
        self._url = url.rstrip("/").removesuffix("/score")
        self._http = URLLib3Session(
            timeout=_TIMEOUT, proxies=get_environ_proxies(url), max_pool_connections=32
        )
        # Credentials never travel over plain HTTP, and `aspectlite serve` needs none.
        self._credentials = session.get_credentials() if url.startswith("https://") else None
        if url.startswith("https://") and not self._credentials:
            raise NoCredentialsError
        host = _AWS_HOST.match(url)
        self._service = "lambda" if host and host[1] == "lambda-url" else "execute-api"
        self._region = host[2] if host else session.region_name

    def post(self, path: str, body: bytes) -> Any:
        for _ in backing_off(_TRIES):
            try:
                response = self._http.send(self._signed(path, body).prepare())
            except (ConnectionFailed, HTTPClientError) as error:
                failure = AspectliteError("api_unavailable", str(error))
                continue
            if response.status_code == 200:
                return json.loads(response.content)
            failure = self._failure(response.status_code, response.text)
            if response.status_code < 500 and response.status_code != 429:
                break
        raise failure

    def _signed(self, path: str, body: bytes) -> AWSRequest:
        request = AWSRequest("POST", self._url + path, {"Content-Type": "application/json"}, body)
        if self._credentials:
            SigV4Auth(self._credentials.get_frozen_credentials(), self._service, self._region).add_auth(
                request
            )
        return request

    def _failure(self, status: int, body: str) -> AspectliteError:
        try:
            error = json.loads(body)["error"]
            kind = InputError if status < 500 else ModelError if status == 503 else AspectliteError
            return kind(error["code"], error["message"])
        except (ValueError, KeyError, TypeError):  # the gateway's own answer
            fix = " Your credentials need execute-api:Invoke on it." * (status == 403)
            return AspectliteError("api_unavailable", f"{self._url} answered {status}: {body[:200]}{fix}")


def backing_off(tries: int) -> Iterator[int]:
    """Waits longer before each further try, by chance, so that throttled callers do not return together."""
    for tried in range(tries):
        if tried:
            time.sleep(random.uniform(0.5, 1) * min(0.25 * 2**tried, 20))
        yield tried
