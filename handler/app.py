"""The function's entry point. It picks a module by the kind of event, and imports that one alone."""

import os
import time
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from aspectlite.cloud.faults import judge
from handler import model, telemetry

# A snapshot or a provisioned instance starts before any caller waits. Otherwise the first call loads the
# model, since Lambda would start over if a large one took more than 10 seconds here.
if os.environ.get("AWS_LAMBDA_INITIALIZATION_TYPE", "on-demand") != "on-demand":
    model.analyzer()


def handle(event: Any, context: LambdaContext) -> dict[str, Any]:
    started = time.monotonic()
    kind = _kind_of(event)
    telemetry.begin(kind, context.aws_request_id)
    try:
        return _answer(kind, event, context)
    except Exception as error:
        fault = judge(error, "The call failed")
        if kind == "direct" and fault.is_callers:
            return {"error": fault.error.to_dict()}
        # A function error makes Lambda try an asynchronous call again. It logs the message, so that must
        # not quote a review, nor hold a lone surrogate, which would end the runtime.
        raise RuntimeError(ascii(f"{fault.error.code}: {fault.error.message}")[1:-1]) from None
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
        from handler import uploads

        return {"jobs": uploads.start_jobs(event, attempt=1)}
    from handler import direct

    return direct.handle(event, context)
