"""Reads SQS messages out of their envelopes, and names their results."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote_plus

from aspectlite.request import Request, parse_request
from aspectlite.results import ReviewId
from aspectlite.service.answers import parse_json

_MAX_NAME_CHARACTERS = 900  # a key holds 1,024


@dataclass(frozen=True)
class Message:
    sqs_id: str
    id: str  # the one that its sender was given: the innermost envelope's, else that of SQS
    receipt: str
    attempt: int
    body: object
    request: Request | None  # None for a job's task or a notification from S3


def read_message(record: Mapping[str, Any]) -> Message:
    message_id, body = record["messageId"], parse_json(record["body"])
    match body:
        case {"Type": "Notification", "MessageId": str(message_id), "Message": str(content)}:
            body = parse_json(content)
    match body:
        case {"aspectlite_task": _} | {"Records": [{"eventSource": "aws:s3"}, *_]}:
            request = None
        case {"Event": "s3:TestEvent"} | {"source": "aws.s3", "detail": _}:
            request = None
        case {"detail-type": _, "id": str(message_id), "detail": detail}:
            request = parse_request(detail)
        case _:
            request = parse_request(body)
    attempt = int(record.get("attributes", {}).get("ApproximateReceiveCount", 1))
    return Message(record["messageId"], message_id, record.get("receiptHandle", ""), attempt, body, request)


def uploads_in(notification: object) -> Iterator[tuple[str, str]]:
    """The bucket and key of each new object. S3 form-encodes its keys; EventBridge does not."""
    match notification:
        case {"detail-type": "Object Created", "detail": {"bucket": {"name": str(bucket)}} as detail}:
            match detail:
                case {"object": {"key": str(key)}}:
                    yield bucket, key
        case {"Records": list(records)}:
            for record in records:
                match record:
                    case {
                        "eventName": str(name),
                        "s3": {"bucket": {"name": str(bucket)}, "object": {"key": str(key)}},
                    } if name.startswith("ObjectCreated"):
                        yield bucket, unquote_plus(key)


def result_key(id_: ReviewId) -> str:
    encoded = str(id_).encode(errors="surrogatepass")
    name = quote(encoded, safe="")
    if len(name) > _MAX_NAME_CHARACTERS:
        name = hashlib.sha256(encoded).hexdigest()
    return f"results/{name}.json"
