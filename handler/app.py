"""The function's entry point. It picks a module by the kind of event, and imports that one alone."""

import os
import time
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from aspectlite.service.answers import describe_crash
from handler import model, telemetry

# A snapshot or a provisioned instance starts before any caller waits. Otherwise the first call loads the
# model, since Lambda would start over if a large one took more than 10 seconds here.
if os.environ.get("AWS_LAMBDA_INITIALIZATION_TYPE", "on-demand") != "on-demand":
    model.load()


def handle(event: Any, context: LambdaContext) -> dict[str, Any]:
    started = time.monotonic()
    kind = _kind_of(event)
    telemetry.begin(kind, context.aws_request_id)
    try:
        return _answer(kind, event, context)
    except Exception as error:
        telemetry.logger.error("The call crashed", extra=describe_crash(error))
        # Lambda logs the message: it must not quote a review, and a lone surrogate would end the runtime.
        raise RuntimeError(f"The call failed with {type(error).__name__}. The log says where.") from None
    finally:
        telemetry.end(time.monotonic() - started)


def _kind_of(event: object) -> str:
    match event:
        case {"httpMethod": str(), "path": str(), "requestContext": dict()}:
            return "rest"
        case {"rawPath": str(), "requestContext": {"http": {"method": str()}, "stage": str()}}:
            return "http"
        case {"Records": [{"eventSource": "aws:sqs"}, *_]}:
            return "queue"
        case {"Records": [{"eventSource": "aws:s3"}, *_]} | {"Event": "s3:TestEvent"} | {"source": "aws.s3"}:
            return "upload"
    return "direct"


def _answer(kind: str, event: Any, context: LambdaContext) -> dict[str, Any]:
    if kind in ("rest", "http"):
        from handler import gateway

        return gateway.handle(event, context)
    if kind == "queue":
        from handler import queues

        return queues.handle(event, context)
    if kind == "upload":
        from handler import jobs

        return jobs.handle(event)
    from handler import direct

    return direct.handle(event, context)
