"""The OpenAPI document. It is written out as data, because deriving it would put pydantic in the layer."""

from typing import Any, get_args

from aspectlite.aspects import MAX_ASPECT_CHARACTERS, MAX_ASPECTS, MAX_DESCRIPTION_CHARACTERS
from aspectlite.request import (
    MAX_ID_CHARACTERS,
    MAX_PARTS,
    MAX_REVIEWS,
    MAX_TEXT_CHARACTERS,
)
from aspectlite.results import Label

Schema = dict[str, Any]

_STRING = {"type": "string"}
_INTEGER = {"type": "integer"}
_PROBABILITY = {"type": "number", "minimum": 0, "maximum": 1}
_FAILURES = {
    "400": "The request is at fault.",
    "413": "The request, or its answer, is too large.",
    "503": "The model could not be loaded. The next call tries again.",
}


def openapi_document() -> Schema:
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "aspectlite",
            "version": "1",
            "description": "Tells what customer reviews say about each aspect, and in which words.",
        },
        "paths": {
            "/score": {"post": _operation("score", "Score reviews", "ScoreResponse", "ScoreRequest")},
            "/tokenize": {"post": _operation("tokenize", "Show a text's tokens", "Tokens", "Review")},
            "/info": {"get": _operation("info", "Describe the model and the limits", "Info")},
        },
        "components": {"schemas": _request_schemas() | _response_schemas()},
    }


def _request_schemas() -> dict[str, Schema]:
    name = {**_STRING, "minLength": 1, "maxLength": MAX_ASPECT_CHARACTERS}
    reviews = {**_list_of({"oneOf": [_ref("Review"), _ref("Text")]}), "maxItems": MAX_REVIEWS}
    batch = _object({"reviews": reviews}, aspects=_ref("Aspects"), language=_ref("Language"), id=_ref("Id"))
    aspect = _object(
        {"name": name},
        description={"type": ["string", "null"], "maxLength": MAX_DESCRIPTION_CHARACTERS},
        other_names={"type": ["array", "null"], "items": name},
        literal={"type": ["boolean", "null"], "description": "Counts only where the text spells a name."},
    )
    parts = {
        **_list_of(_object({"column": _STRING, "text": _STRING}, heading=_STRING)),
        "maxItems": MAX_PARTS,
    }
    return {
        "Language": {"type": ["string", "null"], "description": 'The one that the model reads, or "any".'},
        "Aspect": {**aspect, "additionalProperties": False},
        "Id": {"type": ["string", "number", "null"], "maxLength": MAX_ID_CHARACTERS},
        "Text": {**_STRING, "minLength": 1, "maxLength": MAX_TEXT_CHARACTERS},
        "Aspects": {
            "description": "Missing, null or empty: the aspects are discovered.",
            "type": ["array", "null"],
            "items": {"oneOf": [name, _ref("Aspect")]},
            "maxItems": MAX_ASPECTS,
        },
        "Review": _object({"text": {"oneOf": [_ref("Text"), parts]}}, aspects=_ref("Aspects"), id=_ref("Id")),
        "Batch": {**batch, "additionalProperties": False},
        "ScoreRequest": {
            "oneOf": [_ref("Batch"), _ref("Review")],
            "examples": [{"text": "Sharp screen, weak battery.", "aspects": ["screen", "battery", "price"]}],
        },
    }


def _response_schemas() -> dict[str, Schema]:
    offsets = {"start": _INTEGER, "end": _INTEGER}
    verdict = {
        "aspect": _STRING,
        "label": _ref("Label"),
        "confidence": _PROBABILITY,
        "scores": {"type": "object", "additionalProperties": _PROBABILITY},
        "mentions": _list_of(_object({"text": _STRING, **offsets, "label": _ref("Label")}, column=_STRING)),
        "evidence": _list_of(_object({"text": _STRING, **offsets}, column=_STRING)),
    }
    result = _object(
        {},
        id=_ref("Id"),
        aspects=_list_of(_ref("Verdict")),
        warnings=_list_of(_ref("Notice")),
        error=_ref("Notice"),
    )
    model = _object(
        {"name": _STRING, "version": _STRING},
        kind=_STRING,
        labels=_list_of(_STRING),
        abilities=_list_of(_STRING),
        languages=_list_of(_STRING),
    )
    return {
        "Label": {**_STRING, "enum": list(get_args(Label))},
        "Notice": _object({"code": _STRING, "message": _STRING}),
        "Error": _object({"error": _ref("Notice")}),
        "Model": model,
        "Verdict": {**_object(verdict), "description": "Offsets count code points; the end is excluded."},
        "Result": {**result, "description": "Has `aspects` or `error`. Resend those that are `not_reached`."},
        "ScoreResponse": _object(
            {"model": _ref("Model"), "results": _list_of(_ref("Result"))}, id=_ref("Id")
        ),
        "Tokens": _object({"tokens": _list_of(_object({"token": _STRING, "id": _INTEGER, **offsets}))}),
        "Info": _object(
            {"model": _ref("Model"), "limits": {"type": "object", "additionalProperties": _INTEGER}}
        ),
    }


def _operation(name: str, summary: str, response: str, request: str | None = None) -> Schema:
    responses = {"200": {"description": "The answer.", **_json(response)}}
    for status, description in _FAILURES.items():
        if request or status >= "500":
            responses[status] = {"description": description, **_json("Error")}
    body = {"requestBody": {"required": True, **_json(request)}} if request else {}
    return {"operationId": name, "summary": summary, **body, "responses": responses}


def _json(name: str) -> Schema:
    return {"content": {"application/json": {"schema": _ref(name)}}}


def _object(required: dict[str, Any], **optional: Any) -> Schema:
    return {"type": "object", "required": list(required), "properties": required | optional}


def _list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}
