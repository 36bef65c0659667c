"""Opens the model's files. Importing boto3 and making its client would be a quarter of a cold start."""

import os
import sys
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.exceptions import BotoCoreError
from botocore.httpsession import URLLib3Session
from botocore.response import StreamingBody
from botocore.utils import get_environ_proxies

from handler import aws


def open_object(bucket: str, key: str) -> StreamingBody:
    """Whatever one plain request does not get is left to boto3: other regions, retries, and the reason."""
    if "boto3" not in sys.modules and "AWS_USE_FIPS_ENDPOINT" not in os.environ:
        with suppress(KeyError, BotoCoreError):  # a snapshot has no credentials in its environment
            if (response := _get(bucket, key)).status_code == 200:
                return StreamingBody(response.raw, response.headers["Content-Length"])
    return aws.s3().get_object(Bucket=bucket, Key=key)["Body"]


def _get(bucket: str, key: str) -> Any:
    settings, region = os.environ, os.environ["AWS_DEFAULT_REGION"]
    endpoint = settings.get("AWS_ENDPOINT_URL_S3") or settings.get("AWS_ENDPOINT_URL")
    endpoint = endpoint.rstrip("/") if endpoint else f"https://s3.{region}.amazonaws.com"
    request = AWSRequest("GET", f"{endpoint}/{bucket}/{quote(key)}", stream_output=True)
    credentials: Any = SimpleNamespace(
        access_key=settings["AWS_ACCESS_KEY_ID"],
        secret_key=settings["AWS_SECRET_ACCESS_KEY"],
        token=settings.get("AWS_SESSION_TOKEN"),
    )
    S3SigV4Auth(credentials, "s3", region).add_auth(request)
    return _connections(endpoint).send(request.prepare())


@cache
def _connections(endpoint: str) -> URLLib3Session:
    return URLLib3Session(timeout=aws.TIMEOUTS, proxies=get_environ_proxies(endpoint))
