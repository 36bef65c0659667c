"""The HTTP routes, for API Gateway, function URLs and `aspectlite serve`."""

import base64
import json
import logging
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from aws_lambda_powertools.event_handler import (
    APIGatewayHttpResolver,
    ApiGatewayResolver,
    APIGatewayRestResolver,
    Response,
)

from aspectlite.aspects import MAX_ASPECT_CHARACTERS, MAX_ASPECTS, MAX_DESCRIPTION_CHARACTERS
from aspectlite.errors import AspectliteError, InputError, ModelError
from aspectlite.models.folder import ModelFolder
from aspectlite.request import (
    MAX_ID_CHARACTERS,
    MAX_REVIEWS,
    MAX_TEXT_CHARACTERS,
    parse_request,
    parse_review,
)
from aspectlite.service.answers import (
    MAX_PAYLOAD_BYTES,
    MAX_RESULTS_BYTES,
    Answer,
    answer,
    deadline_of,
    describe_crash,
    model_of,
    parse_json,
)
from aspectlite.service.openapi import openapi_document

if TYPE_CHECKING:
    from aspectlite.analyzer import Analyzer
    from aspectlite.tokenizer.core import Core

LIMITS = {
    "text_characters": MAX_TEXT_CHARACTERS,
    "aspects": MAX_ASPECTS,
    "aspect_characters": MAX_ASPECT_CHARACTERS,
    "description_characters": MAX_DESCRIPTION_CHARACTERS,
    "id_characters": MAX_ID_CHARACTERS,
    "reviews": MAX_REVIEWS,
    "payload_bytes": MAX_PAYLOAD_BYTES,
}
_METHODS = {"/score": "POST", "/tokenize": "POST", "/info": "GET", "/openapi.json": "GET"}
_TOO_LARGE = ("request_too_large", "too_many_reviews", "result_too_large")
# API Gateway waits 29 seconds, and the function's start, which no clock here can see, counts against them.
_GATEWAY_SECONDS = 28

_log = logging.getLogger(__name__)


def build_resolver(
    get_analyzer: Callable[[], "Analyzer"],
    get_folder: Callable[[], ModelFolder],
    *,
    rest_api: bool = False,
    on_answer: Callable[[Answer], None] | None = None,
) -> ApiGatewayResolver:
    """Resolves the events of HTTP APIs and function URLs, or with `rest_api` those of REST APIs.

    `get_folder` gives the analyzer's model folder, for its tokenizer. Without a Lambda context there is
    no time limit. Powertools keeps the current event on a class, so resolve one event at a time.
    """
    app: ApiGatewayResolver = APIGatewayRestResolver() if rest_api else APIGatewayHttpResolver()

    @cache
    def tokenizer() -> "Core":
        from aspectlite.tokenizer.rows import scoring_core

        return scoring_core(get_folder().path)

    @app.post("/score")
    def score() -> Response[str]:
        is_function_url = ".lambda-url." in str(app.current_event["requestContext"].get("domainName"))
        deadline = deadline_of(app.lambda_context, float("inf") if is_function_url else _GATEWAY_SECONDS)
        request = parse_request(_body(app))
        answered = answer(get_analyzer(), request, deadline)
        if on_answer:
            on_answer(answered)
        return _response(200, answered.body)

    @app.post("/tokenize")
    def tokenize() -> Response[str]:
        from aspectlite.tokenizer.rows import token_rows

        text = parse_review(_body(app)).text
        body = json.dumps({"tokens": token_rows(tokenizer(), text)})
        if len(json.dumps(body)) > MAX_RESULTS_BYTES:
            raise InputError("result_too_large", 'The tokens do not fit in a response. Shorten "text".')
        return _response(200, body)

    @app.get("/info")
    def info() -> Response[str]:
        analyzer = get_analyzer()
        details = {
            name: getattr(analyzer.model, name) for name in ("kind", "labels", "abilities", "languages")
        }
        return _response(200, json.dumps({"model": model_of(analyzer) | details, "limits": LIMITS}))

    @app.get("/openapi.json")
    def openapi() -> Response[str]:
        return _response(200, json.dumps(openapi_document()))

    app.not_found(lambda _: _no_route(app.current_event.path))
    app.exception_handler(Exception)(_failure)
    return app


def error_response(status: int, error: AspectliteError) -> Response[str]:
    return _response(status, json.dumps({"error": error.to_dict()}))


def _response(status: int, body: str) -> Response[str]:
    return Response(status, "application/json", body, {"X-Content-Type-Options": "nosniff"})


def _body(app: ApiGatewayResolver) -> object:
    body: object = app.current_event.get("body") or ""
    if isinstance(body, str) and app.current_event.get("isBase64Encoded"):
        try:
            body = base64.b64decode(body)
        except ValueError as error:
            raise InputError("invalid_json", "The body is marked as base64, but is not.") from error
    if isinstance(body, Mapping):  # as in events typed into the Lambda console
        return body
    if not body or not isinstance(body, str | bytes):
        raise InputError("invalid_json", 'The body is empty. Send JSON, such as {"text": "Great value."}.')
    if len(body) > MAX_PAYLOAD_BYTES:
        raise InputError(
            "request_too_large", f"The body is over {MAX_PAYLOAD_BYTES:,} bytes. Send several requests."
        )
    return parse_json(body.removeprefix("\ufeff") if isinstance(body, str) else body)


def _no_route(path: str) -> Response[str]:
    if method := _METHODS.get(path):
        response = error_response(405, InputError("method_not_allowed", f"{path} takes {method} only."))
        response.headers["Allow"] = method
        return response
    routes = ", ".join(f"{method} {known}" for known, method in _METHODS.items())
    return error_response(404, InputError("not_found", f"No such route. The routes are {routes}."))


def _failure(error: Exception) -> Response[str]:
    if isinstance(error, InputError):
        return error_response(413 if error.code in _TOO_LARGE else 400, error)
    if isinstance(error, ModelError):
        _log.error("The model is unavailable", extra={"error": error.to_dict()})
        return error_response(503, error)
    _log.error("The request crashed", extra=describe_crash(error))
    return error_response(500, AspectliteError("internal_error", "The service failed. Its log says why."))
