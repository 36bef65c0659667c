"""The order of a deployment's steps. moto cannot run SAM's transform, so a plain stack stands in."""

import io
import json
import re
from dataclasses import replace
from pathlib import Path

import boto3
import pytest
from moto.cloudformation.models import cloudformation_backends

from aspectlite.models.folder import DEFAULT_MODEL, ModelFolder
from scripts.support import deployment
from tests.jobs.test_first_release import restore
from tests.template import ACCOUNT, DATA_BUCKET, REGION

FIRST_RELEASE = {
    "ModelVersion": deployment._FIRST_PACKAGE_MODEL,
    "ModelBucketName": "",
    "DataRetentionDays": "30",
}
TEMPLATE = {
    "Resources": {"Models": {"Type": "AWS::S3::Bucket", "Properties": {"BucketName": "models"}}},
    "Outputs": {
        "ModelBucket": {"Value": "models"},
        "DataBucket": {"Value": DATA_BUCKET},
        "ApiUrl": {"Value": "https://api.example"},
        "FunctionArn": {"Value": "function:live"},
    },
}


class Account:
    """Plays `sam deploy`, and Lambda."""

    def __init__(self):
        self.steps = []  # for each `sam deploy`: the architecture, SnapStart, and whether the model was there
        self.limit, self.answer = 1000, {"results": []}
        self.publishes, self.live = True, "old"

    def sam(self, *arguments):
        values = dict(re.findall(r'(\w+)="(.*?)"', " ".join(map(str, arguments))))
        s3 = boto3.client("s3")
        buckets = [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]]
        prefix = f"{values['ModelPrefix']}/{values['ModelVersion']}/manifest.json"
        is_there = any(s3.list_objects_v2(Bucket=name, Prefix=prefix)["KeyCount"] for name in buckets)
        self.steps.append((arguments[4].parent.name, values["SnapStart"], is_there))
        self.set_stack(values)
        if self.publishes:
            self.live = values["Release"]

    def set_stack(self, values):
        formation = boto3.client("cloudformation")
        (formation.update_stack if formation.list_stacks()["StackSummaries"] else formation.create_stack)(
            StackName="aspectlite",
            # moto refuses an update that changes nothing, which sam lets pass.
            TemplateBody=json.dumps(
                TEMPLATE
                | {"Description": str(len(self.steps))}
                | {"Parameters": {name: {"Type": "String"} for name in values}}
            ),
            Parameters=[{"ParameterKey": key, "ParameterValue": value} for key, value in values.items()],
        )

    def get_account_settings(self):
        return {"AccountLimit": {"UnreservedConcurrentExecutions": self.limit}}

    def get_function_configuration(self, FunctionName):
        assert FunctionName == "function:live"
        return {"Environment": {"Variables": {"ASPECTLITE_RELEASE": self.live}}}

    def invoke(self, **_):
        return {"Payload": io.StringIO(json.dumps(self.answer))}


@pytest.fixture
def account(moto, monkeypatch, tmp_path, tiny_model):
    played, real = Account(), boto3.client
    monkeypatch.setattr(deployment, "sam", played.sam)
    monkeypatch.setattr(deployment, "build", Path)
    monkeypatch.setattr(deployment, "DEFAULT_MODEL", tiny_model)  # quicker to publish
    monkeypatch.setattr(
        boto3, "client", lambda name, **more: played if name == "lambda" else real(name, **more)
    )
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("AWS_REGION", REGION)
    return played


def deploy(*arguments):
    deployment.main(list(map(str, arguments)))
    return deployment.describe("aspectlite").parameters


def version(folder):
    return ModelFolder.open(folder).manifest.version


def test_a_new_stack_makes_the_bucket_and_a_new_model_is_published_first(account):
    deploy("Architecture=arm64")
    assert deploy("--model", DEFAULT_MODEL)["ModelVersion"] == version(DEFAULT_MODEL)
    assert account.steps == [("arm64", "false", False), ("arm64", "false", True)]


def test_a_snapshot_waits_for_its_model(account):
    deploy("SnapStart=true")
    assert account.steps == [("x86_64", "false", False), ("x86_64", "true", True)]


def test_a_bucket_of_ones_own_gets_the_model_first(account):
    boto3.client("s3").create_bucket(Bucket="mine")
    deploy("ModelBucketName=mine")
    assert account.steps == [("x86_64", "false", True)]


def test_a_model_of_ones_own_is_kept_and_moves_with_its_prefix(account, tiny_model):
    deploy("--model", DEFAULT_MODEL)
    assert deploy("ModelPrefix=elsewhere")["ModelVersion"] == version(DEFAULT_MODEL)
    assert account.steps[-1] == ("x86_64", "false", True)
    assert deploy("--model", "default")["ModelVersion"] == version(tiny_model)


def test_the_packages_model_follows_the_package(account, stack, monkeypatch, tiny_model):
    account.set_stack(FIRST_RELEASE)
    assert deploy()["ModelVersion"] == version(tiny_model)
    monkeypatch.setattr(deployment, "DEFAULT_MODEL", DEFAULT_MODEL)
    assert deploy()["ModelVersion"] == version(DEFAULT_MODEL)


@pytest.mark.parametrize(
    ("before", "chosen", "after"), [("30", [], "0"), ("90", [], "90"), ("30", ["DataRetentionDays=30"], "30")]
)
def test_a_stack_of_the_first_release_deletes_data_only_by_choice(account, stack, before, chosen, after):
    account.set_stack(FIRST_RELEASE | {"DataRetentionDays": before})
    assert [deploy(*chosen)["DataRetentionDays"], deploy()["DataRetentionDays"]] == [after, after]


def test_a_job_that_the_first_release_was_running_goes_on(account, stack):
    account.set_stack(FIRST_RELEASE)
    jobs = restore(stack)
    jobs["failed"].update(lambda now: replace(now, state="running", ended=None, error=None))
    deploy()
    stack.work()
    assert [job.status().state for job in jobs.values()] == ["complete", "complete"]


def test_the_release_changes_with_any_parameter_or_source_and_with_nothing_else(account, monkeypatch):
    releases = [deploy()["Release"], deploy()["Release"], deploy("AlarmEmail=ops@example.com")["Release"]]
    fewer = deployment.sources()[1:]
    monkeypatch.setattr(deployment, "sources", lambda: fewer)
    releases.append(deploy()["Release"])
    assert (releases[0], len(set(releases))) == (releases[1], 3)


def test_a_deployment_fails_if_the_alias_stays_on_another_release(account):
    account.publishes = False
    with pytest.raises(SystemExit, match="function:live runs release old"):
        deploy()


def test_a_small_account_leaves_the_api_room(account, capsys):
    account.limit = 10
    assert deploy()["QueueConcurrency"] == "3"
    assert "Service Quotas" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="may take 3, not 5"):
        deploy("QueueConcurrency=5")


def test_a_failed_first_deployment_tells_the_way_out_then_and_later(account, monkeypatch):
    def fail(*arguments):
        account.sam(*arguments)
        (stack,) = cloudformation_backends[ACCOUNT][REGION].stacks.values()
        stack.status = "ROLLBACK_COMPLETE"
        raise SystemExit("sam failed.")

    monkeypatch.setattr(deployment, "sam", fail)
    for _ in range(2):
        with pytest.raises(SystemExit, match="delete-stack --stack-name aspectlite"):
            deploy()
    assert len(account.steps) == 1


def test_the_call_is_printed_only_if_the_function_answers(account, capsys):
    deploy()
    assert "curl https://api.example/score" in capsys.readouterr().out
    account.answer = {"errorMessage": "model_missing: ..."}
    with pytest.raises(SystemExit, match="model_missing"):
        deploy()
    assert not capsys.readouterr().out


def test_a_misspelt_parameter_is_refused(capsys):
    with pytest.raises(SystemExit):
        deploy("Memory=2048")
    assert "MemorySize" in capsys.readouterr().err
