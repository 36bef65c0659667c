"""The template is safe by default. The `stack` fixture checks each of the function's calls against it."""

from aspectlite.cloud.host import MAX_ATTEMPTS
from aspectlite.jobs.worker import MAX_KILLS
from tests.template import DATA_BUCKET, MODEL_BUCKET, RESOURCES, STATEMENTS, allows, listed


def properties(kind):
    return [resource["Properties"] for resource in RESOURCES.values() if resource["Type"] == kind]


def test_the_policy_refuses_what_the_function_has_no_need_of():
    assert allows("s3:PutObject", f"arn:aws:s3:::{DATA_BUCKET}/results/a.json")
    assert not allows("s3:PutObject", f"arn:aws:s3:::{DATA_BUCKET}/incoming/a.csv")  # it would start itself
    assert not allows("s3:PutObject", f"arn:aws:s3:::{MODEL_BUCKET}/models/a/model.onnx")
    assert not allows("s3:DeleteObject", f"arn:aws:s3:::{DATA_BUCKET}/jobs/a")
    for statement in STATEMENTS:
        assert "*" not in "".join(listed(statement["Action"]))
        assert "*" not in listed(statement["Resource"])


def test_the_api_and_the_buckets_are_private():
    assert RESOURCES["Api"]["Properties"]["Auth"]["DefaultAuthorizer"] == "AWS_IAM"
    for bucket in properties("AWS::S3::Bucket"):
        assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
        assert bucket["BucketEncryption"]


def test_by_default_only_working_files_expire():
    rules = RESOURCES["DataBucket"]["Properties"]["LifecycleConfiguration"]["Rules"]
    assert {rule.get("Prefix") for rule in rules if "ExpirationInDays" in rule} == {"work/"}


def test_every_queue_keeps_a_message_as_long_as_sqs_can():
    assert {one.get("MessageRetentionPeriod") for one in properties("AWS::SQS::Queue")} == {14 * 24 * 3600}


def test_an_old_message_on_either_queue_raises_an_alarm():
    ages = [one for one in properties("AWS::CloudWatch::Alarm") if "Oldest" in one.get("MetricName", "")]
    assert {one["Dimensions"][0]["Value"] for one in ages} == {"ReviewQueue.QueueName", "JobQueue.QueueName"}


def test_the_function_may_decrypt_its_model_through_s3_and_nothing_else():
    (statement,) = (one for one in STATEMENTS if one["Action"] == "kms:Decrypt")
    assert statement["Condition"]["StringLike"] == {
        "kms:ViaService": "s3.*",
        "kms:EncryptionContext:aws:s3:arn": [
            "arn:aws:s3:::ModelBucketName",
            "arn:aws:s3:::ModelBucketName/models/*",
        ],
    }


def test_the_queues_leave_the_function_its_time_and_its_tries():
    function = RESOURCES["Function"]["Properties"]
    for name in ("ReviewQueue", "JobQueue"):
        assert RESOURCES[name]["Properties"]["VisibilityTimeout"] >= 6 * function["Timeout"]
    assert RESOURCES["JobQueue"]["Properties"]["RedrivePolicy"]["maxReceiveCount"] > MAX_ATTEMPTS + MAX_KILLS
    assert RESOURCES["ReviewQueue"]["Properties"]["RedrivePolicy"]["maxReceiveCount"] == MAX_ATTEMPTS
    for name in ("Reviews", "Jobs"):
        assert function["Events"][name]["Properties"]["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
