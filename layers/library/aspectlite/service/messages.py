"""Reads SQS messages out of their envelopes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from aspectlite.service.answers import parse_json


class Message(NamedTuple):
    id: str  # the one that its sender was given: the innermost envelope's, else that of SQS
    queue: str  # its name
    receipt: str
    attempt: int
    body: object
    is_request: bool  # else it is one of the function's own tasks, or a notification from S3


def read_message(record: Mapping[str, Any]) -> Message:
    message_id, body, is_request = record["messageId"], parse_json(record["body"]), True
    match body:
        case {"Type": "Notification", "MessageId": str(message_id), "Message": str(content)}:
            body = parse_json(content)
    match body:
        case {"aspectlite_task": _} | {"aspectlite_request": _} | {"Event": "s3:TestEvent"}:
            is_request = False
        case {"Records": [{"eventSource": "aws:s3"}, *_]} | {"source": "aws.s3", "detail": _}:
            is_request = False
        case {"detail-type": _, "id": str(message_id), "detail": detail}:
            body = detail
    attempt = int(record.get("attributes", {}).get("ApproximateReceiveCount", 1))
    queue = record.get("eventSourceARN", "").rpartition(":")[2]
    return Message(message_id, queue, record.get("receiptHandle", ""), attempt, body, is_request)
