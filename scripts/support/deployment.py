"""Builds and deploys the stack, publishes its model, tries it, and prints a call that works."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import boto3
import yaml
from botocore.exceptions import BotoCoreError, ClientError

from aspectlite.cloud.bucket import Bucket
from aspectlite.errors import AspectliteError, InputError
from aspectlite.jobs import control
from aspectlite.jobs.job import Job
from aspectlite.models.folder import DEFAULT_MODEL, ModelFolder
from aspectlite.models.s3 import fetch, publish
from scripts.support.build import build, sources
from scripts.support.tools import ROOT, digest, sam

_REQUEST = json.dumps({"text": "Sharp screen, weak battery.", "aspects": ["screen", "battery", "price"]})
_SET_HERE = ("ModelVersion", "PackageModelVersion", "Release", "Empty")
# What a stack of the first release has unless its owner chose otherwise.
_FIRST_PACKAGE_MODEL, _FIRST_RETENTION_DAYS = "95b3123a01f2", "30"


class Stack(NamedTuple):
    parameters: dict[str, str]
    outputs: dict[str, str]

    @property
    def is_of_first_release(self) -> bool:
        return bool(self.outputs) and "Release" not in self.parameters


def deploy(name: str, model: ModelFolder | None, chosen: dict[str, str]) -> Stack:
    """A version must never go live before its model is there, so the model goes first when it can."""
    before, packaged = describe(name), ModelFolder.open(DEFAULT_MODEL)
    model = model or _own_model(before) or packaged
    parameters = {key: before.parameters.get(key, value) for key, value in _defaults().items()}
    if before.is_of_first_release and parameters["DataRetentionDays"] == _FIRST_RETENTION_DAYS:
        parameters["DataRetentionDays"] = "0"  # it may have been a choice, but only keeping can be undone
    parameters |= chosen
    parameters |= {
        "ModelVersion": model.manifest.version,
        "PackageModelVersion": packaged.manifest.version,
        "QueueConcurrency": _within_quota(parameters["QueueConcurrency"], "QueueConcurrency" in chosen),
    }
    if (days := parameters["DataRetentionDays"]) != "0":
        _tell(f"Uploads and results are deleted after {days} days. To keep them, give DataRetentionDays=0.")
    elif (days := before.parameters.get("DataRetentionDays", "0")) != "0":
        _tell(f"Uploads and results will be kept. To go on deleting them, give DataRetentionDays={days}.")
    built = build(parameters["Architecture"])

    def apply(**changed: str) -> Stack:
        values = parameters | changed
        values["Release"] = release = digest(sources(), repr(sorted(values.items())))[:12]
        try:
            sam(
                *("deploy", "--stack-name", name, "--template-file", built / "template.yaml", "--resolve-s3"),
                *("--capabilities", "CAPABILITY_IAM"),
                *("--no-confirm-changeset", "--no-fail-on-empty-changeset"),
                *("--parameter-overrides", *(f'{key}="{value}"' for key, value in values.items())),
            )
        finally:
            now = describe(name)  # after a first deployment that failed, this tells the way out
        _check_live(now, release)
        return now

    now, bucket = None, parameters["ModelBucketName"]
    if not bucket:
        if not before.outputs or before.parameters["ModelBucketName"]:
            # A snapshot loads the model, so it has to wait until the stack has made the model's bucket.
            now = apply(SnapStart="false")
        bucket = (now or before).outputs["ModelBucket"]
    publish(model, f"s3://{bucket}/{parameters['ModelPrefix']}/{model.manifest.version}")
    now = now if now and parameters["SnapStart"] == "false" else apply()
    if before.is_of_first_release:
        _take_up_jobs(Bucket(boto3.client("s3"), now.outputs["DataBucket"]))
    return now


def describe(name: str) -> Stack:
    """Empty for a stack that has never been deployed whole."""
    formation = boto3.client("cloudformation")
    try:
        found = formation.describe_stacks(StackName=name)["Stacks"][0]
    except ClientError as error:
        if "does not exist" not in str(error):
            raise
        found = {}
    if found.get("StackStatus") in ("ROLLBACK_COMPLETE", "ROLLBACK_FAILED"):
        where = f"--stack-name {name} --region {formation.meta.region_name}"
        raise SystemExit(
            f"The first deployment of {name} failed. It left the stack in {found['StackStatus']}, which "
            "cannot be updated. See why, delete the stack, and deploy again:\n\n"
            f"  aws cloudformation describe-stack-events {where}\n"
            f"  aws cloudformation delete-stack {where}\n"
            f"  aws cloudformation wait stack-delete-complete {where}"
        )
    return Stack(
        {one["ParameterKey"]: one["ParameterValue"] for one in found.get("Parameters", [])},
        {one["OutputKey"]: one["OutputValue"] for one in found.get("Outputs", [])},
    )


def _own_model(stack: Stack) -> ModelFolder | None:
    """A copy of the model that is deployed, unless that was the package's."""
    version = stack.parameters.get("ModelVersion")
    if not stack.outputs or version == (stack.parameters.get("PackageModelVersion") or _FIRST_PACKAGE_MODEL):
        return None
    _tell(f"Keeping your model, version {version}. For the package's, give --model default.")
    return fetch(f"s3://{stack.outputs['ModelBucket']}/{stack.parameters['ModelPrefix']}/{version}")


def _within_quota(wanted: str, is_chosen: bool) -> str:
    """Both queues at full stretch must leave the API some of the account's instances."""
    limit = boto3.client("lambda").get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"]
    most = max(2, (limit - max(4, limit // 10)) // 2)
    if not wanted.isdecimal() or int(wanted) <= most:  # CloudFormation refuses what is no number
        return wanted
    note = (
        f"This account can run {limit} instances at once, so each queue may take {most}, not {wanted}. "
        'For more, raise Lambda\'s "Concurrent executions" in Service Quotas, and then QueueConcurrency.'
    )
    if is_chosen:
        raise SystemExit(note)
    _tell(note)
    return str(most)


def _check_live(stack: Stack, release: str) -> None:
    alias = stack.outputs["FunctionArn"]
    configuration = boto3.client("lambda").get_function_configuration(FunctionName=alias)
    if (live := configuration["Environment"]["Variables"].get("ASPECTLITE_RELEASE")) != release:
        raise SystemExit(f"The stack is deployed, but {alias} runs release {live or 'none'}, not {release}.")


def _take_up_jobs(bucket: Bucket) -> None:
    """The first release kept its scored parts elsewhere, so a job that it began would wait for them."""
    for status in control.all_jobs(bucket):
        if status.parts and not status.ended:
            with suppress(InputError):  # it has just ended
                control.retry(Job(bucket, status.job))


def try_function(stack: Stack) -> None:
    called = boto3.client("lambda").invoke(FunctionName=stack.outputs["FunctionArn"], Payload=_REQUEST)
    response = json.load(called["Payload"])
    if "results" not in response:
        raise SystemExit(f"The stack is deployed, but its function answered: {json.dumps(response)}")


def _defaults() -> dict[str, str]:
    """The parameters that a user may set."""
    declared = yaml.load((ROOT / "template.yaml").read_bytes(), yaml.BaseLoader)["Parameters"]
    return {name: one["Default"] for name, one in declared.items() if name not in _SET_HERE}


def _tell(note: str) -> None:
    print(note, file=sys.stderr)


def instructions(name: str, stack: Stack, region: str) -> str:
    return f"""
The stack {name} runs release {stack.parameters["Release"]}, and its function answers. Call it over HTTP:

  eval "$(aws configure export-credentials --format env)"
  curl {stack.outputs["ApiUrl"]}/score \\
    --aws-sigv4 aws:amz:{region}:execute-api --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" \\
    ${{AWS_SESSION_TOKEN:+"-Hx-amz-security-token:$AWS_SESSION_TOKEN"}} \\
    -H 'Content-Type: application/json' -d '{_REQUEST}'

Or score a file:

  aspectlite job submit reviews.csv --aspects price,delivery --stack {name} --region {region} --wait
"""


def _parameter(argument: str) -> tuple[str, str]:
    """sam would drop a misspelt name without a word."""
    known = _defaults()
    name, equals, value = argument.partition("=")
    if not equals or name not in known:
        raise argparse.ArgumentTypeError(f"{argument!r} sets none of these: {', '.join(known)}")
    return name, value


def main(command_line: Sequence[str]) -> None:
    parser = argparse.ArgumentParser("scripts/deploy", description=__doc__)
    parser.add_argument(
        "parameters",
        nargs="*",
        type=_parameter,
        metavar="NAME=VALUE",
        help="a parameter of template.yaml, such as MemorySize=3538; the others keep their values",
    )
    parser.add_argument("--stack", default="aspectlite", help="the stack's name (default: aspectlite)")
    parser.add_argument(
        "--model",
        help='a model folder, or "default" for the package\'s; without it, a model of your own is kept',
    )
    parser.add_argument("--region", help="default: your AWS configuration's")
    parser.add_argument("--profile", help="an AWS profile")
    arguments = parser.parse_intermixed_args(command_line)
    if arguments.profile:
        os.environ["AWS_PROFILE"] = arguments.profile
    try:
        region = arguments.region or os.environ.get("AWS_REGION") or boto3.Session().region_name
        if not region:
            parser.error("no AWS region is configured. Give one with --region.")
        os.environ.update(AWS_DEFAULT_REGION=region, AWS_REGION=region)
        folder = DEFAULT_MODEL if arguments.model == "default" else arguments.model
        stack = deploy(arguments.stack, folder and ModelFolder.open(folder), dict(arguments.parameters))
        try_function(stack)
    except (BotoCoreError, ClientError) as error:
        raise SystemExit(f"{error}. Check your AWS credentials, or give --profile.") from None
    except AspectliteError as error:
        raise SystemExit(str(error)) from None
    print(instructions(arguments.stack, stack, region))


if __name__ == "__main__":
    main(sys.argv[1:])
