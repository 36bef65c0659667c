"""The guards in conftest.py. Even without them, these tests would reach only their own socket."""

import socket
import subprocess
import sys

import boto3
import pytest
from botocore.config import Config


def test_a_request_that_moto_does_not_answer_is_refused_unless_it_is_for_127_0_0_1():
    with socket.create_server(("127.0.0.1", 0)) as server:
        settings = Config(read_timeout=1, retries={"total_max_attempts": 1}, proxies={})
        s3 = boto3.client("s3", endpoint_url=f"http://localhost:{server.getsockname()[1]}", config=settings)
        with pytest.raises(pytest.fail.Exception, match="got past moto"):
            s3.list_buckets()


def test_a_child_process_is_given_no_address_of_aws():
    code = "import boto3; print(boto3.client('sqs').meta.endpoint_url)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).startswith("refused://")
