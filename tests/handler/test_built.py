"""What `sam build` made, under AWS's runtime emulator, with only the layers on its path."""

import json
import subprocess
import sys

import boto3
import pytest
from hypothesis import given, settings

from aspectlite.cloud.bucket import Bucket
from scripts.support.build import build
from scripts.support.local import ARCHITECTURE, local_aws, local_function, runtime_python
from scripts.support.tools import ROOT, environment
from tests.handler import generated
from tests.stack import EVENTS, queue_event, sample_event

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the layers and the emulator are for Linux")

REQUEST = {"text": "The lid is wonderful.", "aspects": ["lid"]}


@pytest.fixture(scope="module")
def variables():
    with local_aws() as started:
        yield started


@pytest.fixture(scope="module")
def call(variables):
    with local_function(variables, subprocess.DEVNULL) as function:
        yield lambda event: json.loads(function.invoke(json.dumps(event).encode()))


@pytest.fixture(scope="module")
def bucket(variables):
    s3 = boto3.client("s3", endpoint_url=variables["AWS_ENDPOINT_URL"])
    return Bucket(s3, variables["ASPECTLITE_BUCKET"])


def generate(*arguments):
    command = [environment("sam") / "bin/sam", "local", "generate-event", *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def label(answer):
    return answer["results"][0]["aspects"][0]["label"]


def test_the_runtime_layer_is_small_and_precompiled():
    layer = build(ARCHITECTURE) / "RuntimeLayer"
    assert sum(file.stat().st_size for file in layer.rglob("*") if file.is_file()) < 110e6
    assert len(list(layer.rglob("*.cpython-312.pyc"))) == len(list(layer.rglob("*.py")))


def test_the_function_imports_without_torch_or_the_command_line(variables):
    modules = "handler.app, handler.gateway, handler.direct, handler.queues, aspectlite.analyzer"
    code = f"import {modules}, sys; print(*sys.modules)"
    found = subprocess.run(
        [runtime_python(), "-P", "-c", code], env=variables, capture_output=True, check=True
    )
    assert {b"torch", b"transformers", b"click", b"rich", b"pyarrow"}.isdisjoint(found.stdout.split())


def test_a_cold_start_needs_boto3_only_to_tell_why_the_model_is_not_there(variables, tmp_path):
    def load(**changed):
        code = "import sys, handler.model; handler.model.analyzer(); print('boto3' in sys.modules)"
        settings = variables | {"TMPDIR": str(tmp_path)} | changed
        return subprocess.run([runtime_python(), "-P", "-c", code], env=settings, capture_output=True)

    assert load().stdout == b"False\n"
    assert b"manifest.json is missing" in load(ASPECTLITE_MODEL="s3://aspectlite-models/none").stderr


@pytest.mark.parametrize("kind", ["aws-proxy", "http-api-proxy"])
def test_gateway_events(call, kind):
    response = call(
        generate("apigateway", kind, "--method", "POST", "--path", "score", "--body", json.dumps(REQUEST))
    )
    assert (response["statusCode"], label(json.loads(response["body"]))) == (200, "positive")
    assert call(generate("apigateway", kind))["statusCode"] == 404


def test_queue_events(call, bucket):
    event = generate("sqs", "receive-message")
    (record,) = event["Records"]
    assert call(event) == {"batchItemFailures": [{"itemIdentifier": record["messageId"]}]}
    record["body"] = json.dumps(REQUEST)
    assert call(event) == {"batchItemFailures": []}
    assert label(json.loads(bucket.read(f"results/{record['messageId']}.json"))) == "positive"


def test_an_upload_event_starts_a_job_that_runs_to_its_end(call, bucket, variables):
    bucket.write("incoming/my reviews.settings.json", b'{"aspects": ["lid"]}')
    bucket.write("incoming/my reviews.csv", "Shop;Review\nA;The lid is wonderful.\nCafé;\n".encode("cp1252"))
    (job,) = call(generate("s3", "put", "--bucket", bucket.name, "--key", "incoming/my reviews.csv"))["jobs"]
    sqs, queue = (
        boto3.client("sqs", endpoint_url=variables["AWS_ENDPOINT_URL"]),
        variables["ASPECTLITE_JOB_QUEUE"],
    )
    while messages := sqs.receive_message(QueueUrl=queue, VisibilityTimeout=600).get("Messages"):
        assert call(queue_event(messages[0]["Body"])) == {"batchItemFailures": []}
    status = json.loads(bucket.read(f"jobs/{job}/status.json"))
    assert (status["state"], status["scored"], status["rejected"]) == ("complete", 1, 1)
    assert label({"results": [json.loads(bucket.read(f"jobs/{job}/results.jsonl"))]}) == "positive"
    assert call(generate("s3", "delete", "--bucket", bucket.name)) == {"jobs": []}
    assert call({"Service": "Amazon S3", "Event": "s3:TestEvent"}) == {"jobs": []}


def test_the_layer_tells_another_language(call):
    french = {"text": "La livraison était très en retard et personne ne répond au téléphone."}
    assert call(french)["results"][0]["error"]["code"] == "other_language"


def test_the_sample_events(call):
    assert label(call(sample_event("direct"))) == "positive"
    for name in ("rest-api", "http-api"):
        assert label(json.loads(call(sample_event(name))["body"])) == "positive"
    assert call(sample_event("sqs")) == {"batchItemFailures": []}
    assert call(sample_event("s3")) == {"jobs": []}  # its file is not there


@settings(max_examples=80)
@given(generated.EVENTS)
def test_no_event_ends_the_runtime(call, event):
    generated.assert_is_the_answer(event, call(event))


def test_the_invoke_script_prints_the_response_alone():
    done = subprocess.run([ROOT / "scripts/invoke", EVENTS / "direct.json"], capture_output=True, check=True)
    assert label(json.loads(done.stdout)) == "positive"
