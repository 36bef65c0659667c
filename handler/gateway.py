"""HTTP, from REST APIs, HTTP APIs and function URLs."""

import base64
from typing import Any

from aspectlite.cloud.guard import Budget, Context
from aspectlite.errors import InputError
from aspectlite.service.routes import Call, error_response, respond
from handler import model, telemetry

# API Gateway waits 29 seconds, and the function's start, which no clock here can see, counts against them.
_GATEWAY_SECONDS = 28


def handle(event: dict[str, Any], context: Context) -> dict[str, Any]:
    gateway = event["requestContext"]
    # The id that the caller sees in the response's headers.
    telemetry.logger.append_keys(gateway_request_id=gateway.get("requestId"))
    is_function_url = ".lambda-url." in str(gateway.get("domainName"))
    budget = Budget.of(context, float("inf") if is_function_url else _GATEWAY_SECONDS)
    try:
        response = respond(Call(*_route(event), _body(event), model.analyzer, budget))
    except InputError as error:
        response = error_response(error)
    if response.answer:
        telemetry.count_answer(response.answer)
    telemetry.logger.append_keys(status=response.status)
    return {"statusCode": response.status, "headers": response.headers, "body": response.body}


def _route(event: dict[str, Any]) -> tuple[str, str]:
    """The method and the path. Only an HTTP API's path begins with its stage."""
    if "httpMethod" in event and "path" in event:
        return event["httpMethod"], event["path"]
    gateway, path = event["requestContext"], event["rawPath"]
    stage = f"/{gateway['stage']}"
    return gateway["http"]["method"], path.removeprefix(stage) if path.startswith(f"{stage}/") else path


def _body(event: dict[str, Any]) -> object:
    body = event.get("body")
    try:
        return base64.b64decode(body) if isinstance(body, str) and event.get("isBase64Encoded") else body
    except ValueError as error:
        raise InputError("invalid_json", "The body is marked as base64, but is not.") from error
