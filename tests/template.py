"""template.yaml as it stands with its default parameters, and the function's policy in it."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import yaml

ACCOUNT, REGION = "123456789012", "us-east-1"
DATA_BUCKET, MODEL_BUCKET, JOB_QUEUE = "aspectlite-data", "aspectlite-models", "aspectlite-jobs"
_VALUES = {
    "AWS::AccountId": ACCOUNT,
    "AWS::Partition": "aws",
    "AWS::Region": REGION,
    "DataBucket.Arn": f"arn:aws:s3:::{DATA_BUCKET}",
    "JobQueue.Arn": f"arn:aws:sqs:{REGION}:{ACCOUNT}:{JOB_QUEUE}",
    "ReviewQueue.Arn": f"arn:aws:sqs:{REGION}:{ACCOUNT}:reviews.fifo",
    "ModelBucket": MODEL_BUCKET,
    "ModelPrefix": "models",
}
# The permission that a call needs, where it is not the call's own name.
_ACTIONS = {
    "HeadObject": "GetObject",
    "ListObjectsV2": "ListBucket",
    "CreateMultipartUpload": "PutObject",
    "UploadPart": "PutObject",
    "CompleteMultipartUpload": "PutObject",
    "SendMessageBatch": "SendMessage",
}


class _Loader(yaml.SafeLoader):
    def intrinsic(self, function, node):
        is_list = isinstance(node, yaml.SequenceNode)
        argument = self.construct_sequence(node, deep=True) if is_list else node.value
        if function == "Sub":
            text, own = argument if is_list else (argument, {})
            return re.sub(r"\$\{(.+?)\}", lambda name: (_VALUES | own).get(name[1], name[1]), text)
        if function == "If":
            return argument[1 if argument[0] in ("MakesModelBucket", "KeepsData") else 2]
        return argument if is_list else _VALUES.get(argument, argument)


_Loader.add_multi_constructor("!", _Loader.intrinsic)
PATH = Path(__file__).parents[1] / "template.yaml"
RESOURCES = yaml.load(PATH.read_text(), _Loader)["Resources"]
STATEMENTS = RESOURCES["FunctionRole"]["Properties"]["Policies"][0]["PolicyDocument"]["Statement"]


def listed(value):
    return value if isinstance(value, list) else [value]


def permission(service, call, arguments):
    """The action and the resource that IAM would check."""
    if service == "s3":
        resource = "/".join(filter(None, [f"arn:aws:s3:::{arguments['Bucket']}", arguments.get("Key")]))
    elif service == "sqs":
        resource = f"arn:aws:sqs:{REGION}:{ACCOUNT}:{arguments['QueueUrl'].rpartition('/')[2]}"
    else:
        (entry,) = arguments["Entries"]
        assert entry["Source"] == "aspectlite"  # the statement's condition
        resource = f"arn:aws:events:{REGION}:{ACCOUNT}:event-bus/{entry.get('EventBusName', 'default')}"
    return f"{service}:{_ACTIONS.get(call, call)}", resource


def allows(action, resource):
    return any(
        action in listed(statement["Action"])
        and any(fnmatchcase(resource, pattern) for pattern in listed(statement["Resource"]))
        for statement in STATEMENTS
    )
