"""Joins the function's settings, clients and model for the work that comes by queue."""

import os

from aspectlite.cloud.bucket import Bucket
from aspectlite.cloud.host import Host
from handler import aws, model, telemetry


def host() -> Host:
    return Host(
        Bucket(aws.s3(), os.environ["ASPECTLITE_BUCKET"]),
        lambda: os.environ["ASPECTLITE_JOB_QUEUE"],
        aws.sqs,
        aws.events,
        model.analyzer,
        telemetry.count_reviews,
    )
