"""Clients, each made when it is first needed and kept for warm calls."""

from functools import cache
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from mypy_boto3_events import EventBridgeClient
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_sqs import SQSClient

# To connect, and to read. With boto3's own minute, one stalled connection would outlast an HTTP caller.
TIMEOUTS: Any = 3, 10


def s3() -> "S3Client":
    return cast("S3Client", client("s3"))


def sqs() -> "SQSClient":
    return cast("SQSClient", client("sqs"))


def events() -> "EventBridgeClient":
    return cast("EventBridgeClient", client("events"))


@cache
def client(service: Any) -> object:
    import boto3  # HTTP and direct calls do without it
    from botocore.config import Config

    settings = Config(
        retries={"mode": "standard", "total_max_attempts": 4},
        connect_timeout=TIMEOUTS[0],
        read_timeout=TIMEOUTS[1],
        max_pool_connections=32,
    )
    return boto3.client(service, config=settings)
