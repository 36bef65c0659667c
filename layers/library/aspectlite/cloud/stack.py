"""Finds a deployed stack from outside it."""

import os
from functools import cached_property

import boto3
from botocore.config import Config

from aspectlite.cloud.bucket import Bucket
from aspectlite.errors import InputError


class Stack:
    """Asks CloudFormation only for what it is not given."""

    def __init__(
        self, name: str, *, bucket: str | None = None, region: str | None = None, profile: str | None = None
    ) -> None:
        self._name, self._bucket = name, bucket or os.environ.get("ASPECTLITE_BUCKET")
        # boto3 by itself ignores AWS_REGION, which AWS's other tools obey.
        self.session = boto3.Session(region_name=region or os.environ.get("AWS_REGION"), profile_name=profile)

    @cached_property
    def bucket(self) -> Bucket:
        name = self._bucket.removeprefix("s3://").strip("/") if self._bucket else self.output("DataBucket")
        settings = Config(retries={"mode": "standard"}, max_pool_connections=32)
        return Bucket(self.session.client("s3", config=settings), name)

    def output(self, key: str) -> str:
        (found,) = self.session.client("cloudformation").describe_stacks(StackName=self._name)["Stacks"]
        for output in found.get("Outputs", []):
            if output["OutputKey"] == key:
                return output["OutputValue"]
        raise InputError("unknown_stack", f"The stack {self._name} has no output {key}. Is it deployed?")
