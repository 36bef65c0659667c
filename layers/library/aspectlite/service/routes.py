"""The HTTP routes, as plain functions that keep no state: for the Lambda function and `aspectlite serve`."""

import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aspectlite.aspects import MAX_ASPECT_CHARACTERS, MAX_ASPECTS, MAX_DESCRIPTION_CHARACTERS
from aspectlite.cloud.faults import judge
from aspectlite.cloud.guard import Budget, model_of
from aspectlite.errors import InputError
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
_HEADERS = {"Content-Type": "application/json", "X-Content-Type-Options": "nosniff"}


class Call(NamedTuple):
    method: str
    path: str
    body: object  # bytes or a string, or a mapping that is parsed already
    get_analyzer: Callable[[], "Analyzer"]  # so that a faulty call need not wait for the model
    budget: Budget = Budget()


class Response(NamedTuple):
    body: str
    status: int = 200
    headers: Mapping[str, str] = _HEADERS
    answer: Answer | None = None  # the counts behind a body of results


def respond(call: Call) -> Response:
    """Never raises, and any number of threads may be in it at once."""
    if (path := call.path.rstrip("/")) not in ROUTES:
        routes = ", ".join(f"{method} {known}" for known, (method, _) in ROUTES.items())
        return error_response(InputError("not_found", f"No such route. The routes are {routes}."))
    method, route = ROUTES[path]
    if call.method != method:
        refusal = error_response(InputError("method_not_allowed", f"{path} takes {method} only."))
        return refusal._replace(headers=_HEADERS | {"Allow": method})
    try:
        return route(call)
    except Exception as error:
        return error_response(error)


def error_response(error: Exception) -> Response:
    fault = judge(error, "The request failed")
    return Response(json.dumps({"error": fault.error.to_dict()}), fault.status)


def parse_body(body: object) -> object:
    if isinstance(body, Mapping):  # as in events typed into the Lambda console
        return body
    if not body or not isinstance(body, str | bytes):
        raise InputError("invalid_json", 'The body is empty. Send JSON, such as {"text": "Great value."}.')
    if len(body) > MAX_PAYLOAD_BYTES:
        raise InputError(
            "request_too_large", f"The body is over {MAX_PAYLOAD_BYTES:,} bytes. Send several requests."
        )
    return parse_json(body.removeprefix("\ufeff") if isinstance(body, str) else body)


def _score(call: Call) -> Response:
    request = parse_request(parse_body(call.body))
    answered = answer(call.get_analyzer(), request, call.budget)
    return Response(answered.body, answer=answered)


def _tokenize(call: Call) -> Response:
    from aspectlite.tokenizer.rows import token_rows

    text = parse_review(parse_body(call.body)).text
    body = json.dumps({"tokens": token_rows(_tokenizer(call.get_analyzer().folder.path), text)})
    if len(json.dumps(body)) > MAX_RESULTS_BYTES:
        raise InputError("result_too_large", 'The tokens do not fit in a response. Shorten "text".')
    return Response(body)


@lru_cache(maxsize=1)
def _tokenizer(folder: Path) -> "Core":
    from aspectlite.tokenizer.rows import scoring_core

    return scoring_core(folder)


def _info(call: Call) -> Response:
    analyzer = call.get_analyzer()
    details = {name: getattr(analyzer.model, name) for name in ("kind", "labels", "abilities", "languages")}
    return Response(json.dumps({"model": model_of(analyzer) | details, "limits": LIMITS}))


ROUTES: dict[str, tuple[str, Callable[[Call], Response]]] = {
    "/score": ("POST", _score),
    "/tokenize": ("POST", _tokenize),
    "/info": ("GET", _info),
    "/openapi.json": ("GET", lambda _: Response(json.dumps(openapi_document()))),
}
