"""The options that find the deployed stack."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError

from aspectlite.cli.terminal import printable
from aspectlite.cloud.stack import Stack


def with_bucket(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `bucket: Bucket`."""

    @click.option("--stack", default="aspectlite", show_default=True, help="The stack that was deployed.")
    @click.option("--bucket", help="The data bucket.  [default: ASPECTLITE_BUCKET, or the stack's]")
    @click.option("--region", help="The stack's region.  [default: AWS_REGION, or your profile's]")
    @click.option("--profile", help="An AWS profile.")
    @wraps(command)
    def located(
        stack: str, bucket: str | None, region: str | None, profile: str | None, **values: Any
    ) -> None:
        try:
            command(bucket=Stack(stack, bucket=bucket, region=region, profile=profile).bucket, **values)
        except (Boto3Error, BotoCoreError, ClientError) as error:
            fix = "Check your AWS credentials, --region and --profile, and --stack or --bucket."
            raise click.ClickException(printable(f"{error}. {fix}")) from error

    return located
