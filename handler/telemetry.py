"""Structured logs, and metrics that CloudWatch reads out of them."""

import json
import logging
import os
from functools import partial

from aws_lambda_powertools import Logger, Metrics
from aws_lambda_powertools.metrics import MetricUnit

from aspectlite.service.answers import Answer

# The package's own loggers are children of this one, so their lines get the same form and keys.
# Lines are ASCII, because a lone surrogate in an id could not be written.
logger = Logger(service="aspectlite", json_serializer=partial(json.dumps, default=str))
_metrics = Metrics(namespace="aspectlite")
_RELEASE = os.environ.get("ASPECTLITE_RELEASE")
_is_cold = True


def count(name: str, value: int = 1) -> None:
    _metrics.add_metric(name, MetricUnit.Count, value)


def count_reviews(scored: int, rejected: int) -> None:
    count("Reviews", scored)
    count("RejectedReviews", rejected)


def count_answer(answer: Answer) -> None:
    count_reviews(answer.scored, answer.errors.total())
    if answer.errors:
        logger.info("Some reviews got no verdicts", extra={"codes": dict(answer.errors)})


def begin(kind: str, request_id: str) -> None:
    global _is_cold
    logger.clear_state()
    logger.append_keys(request_id=request_id, kind=kind, cold_start=_is_cold, release=_RELEASE)
    count("ColdStarts", int(_is_cold))
    _is_cold = False


def end(seconds: float) -> None:
    milliseconds = round(seconds * 1000, 1)
    logger.info("Call ended", extra={"milliseconds": milliseconds})
    _metrics.add_metric("Latency", MetricUnit.Milliseconds, milliseconds)
    _metrics.flush_metrics()


class _FailureCounter(logging.Handler):
    """Whatever is logged as an error is the service's own failure; a caller's mistake is a warning."""

    def emit(self, record: logging.LogRecord) -> None:
        count("Failures")


logging.getLogger("aspectlite").addHandler(_FailureCounter(logging.ERROR))
