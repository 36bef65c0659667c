"""The stack on moto, with the function in this process. It plays Lambda's part at the job queue."""

import json
import time
import uuid
from collections import deque
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import boto3
from botocore.exceptions import ClientError

from aspectlite.cloud.bucket import Bucket
from aspectlite.jobs import control
from aspectlite.models.folder import ModelFolder
from aspectlite.models.s3 import publish
from aspectlite.scoring.scorer import check_deadline
from handler import app, aws, model
from tests import template
from tests.template import DATA_BUCKET, JOB_QUEUE, MODEL_BUCKET

EVENTS = Path(__file__).with_name("events")
DELIVERIES = template.RESOURCES["JobQueue"]["Properties"]["RedrivePolicy"]["maxReceiveCount"]


class Killed(BaseException):
    """Ends a call as a timeout does: no handler of the function's sees it."""


class Context:
    aws_request_id = "request-1"

    def __init__(self, seconds):
        self._ends = time.monotonic() + seconds

    def get_remaining_time_in_millis(self):
        return int((self._ends - time.monotonic()) * 1000)


def sample_event(name):
    return json.loads((EVENTS / f"{name}.json").read_bytes())


def queue_event(*bodies, queue="reviews", attempt=1, groups=None):
    """The messages' ids are a, b, c and so on."""
    return {
        "Records": [
            {
                "messageId": chr(ord("a") + index),
                "receiptHandle": "none",
                "body": body if isinstance(body, str) else json.dumps(body),
                "attributes": {"ApproximateReceiveCount": str(attempt)}
                | ({"MessageGroupId": groups[index]} if groups else {}),
                "eventSource": "aws:sqs",
                "eventSourceARN": f"arn:aws:sqs:us-east-1:123456789012:{queue}",
            }
            for index, body in enumerate(bodies)
        ]
    }


def failures(response):
    return [failure["itemIdentifier"] for failure in response["batchItemFailures"]]


def aws_error(code="InternalError"):
    return ClientError({"Error": {"Code": code}}, "a call")


class Stack:
    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self.s3, self.sqs, events = (boto3.client(name) for name in ("s3", "sqs", "events"))
        self.bucket = Bucket(self.s3, DATA_BUCKET)
        for name in (DATA_BUCKET, MODEL_BUCKET):
            self.s3.create_bucket(Bucket=name)
        self.queue = self.sqs.create_queue(QueueName=JOB_QUEUE)["QueueUrl"]
        self._notify_of_uploads()
        self._announcements = self.sqs.create_queue(QueueName="announcements")["QueueUrl"]
        events.put_rule(Name="ended", EventPattern='{"source": ["aspectlite"]}')
        events.put_targets(
            Rule="ended", Targets=[{"Id": "1", "Arn": "arn:aws:sqs:us-east-1:123456789012:announcements"}]
        )
        monkeypatch.setenv("ASPECTLITE_BUCKET", DATA_BUCKET)
        monkeypatch.setenv("ASPECTLITE_JOB_QUEUE", self.queue)

        self.permissions = set()  # that the function has used
        self.before_call = lambda call, arguments: None  # may raise, as AWS would
        aws.client.cache_clear()
        for made in (aws.s3(), aws.sqs(), aws.events()):
            made.meta.events.register("provide-client-params", self._record)

    def _notify_of_uploads(self):
        configured = template.RESOURCES["DataBucket"]["Properties"]["NotificationConfiguration"]
        (rule,) = configured["QueueConfigurations"]
        notification = {
            "QueueArn": rule["Queue"],
            "Events": [rule["Event"]],
            "Filter": {"Key": {"FilterRules": rule["Filter"]["S3Key"]["Rules"]}},
        }
        self.s3.put_bucket_notification_configuration(
            Bucket=DATA_BUCKET, NotificationConfiguration={"QueueConfigurations": [notification]}
        )

    def _record(self, params, model, **_):
        self.permissions.add(template.permission(model.service_model.service_name, model.name, params))
        self.before_call(model.name, params)

    def publish(self, path):
        """Deploys this model, so the next call is a cold start."""
        folder = ModelFolder.open(path)
        self.model_prefix = f"models/{folder.manifest.version}"
        publish(folder, f"s3://{MODEL_BUCKET}/{self.model_prefix}", self.s3)
        self._monkeypatch.setenv("ASPECTLITE_MODEL", f"s3://{MODEL_BUCKET}/{self.model_prefix}")
        self._monkeypatch.setenv("ASPECTLITE_MODEL_VERSION", folder.manifest.version)
        model.analyzer.cache_clear()

    def call(self, event, seconds=300):
        response = app.handle(event, Context(seconds))
        # As Lambda's runtime writes it, which fails on a lone surrogate.
        return json.loads(json.dumps(response, allow_nan=False, ensure_ascii=False).encode())

    def before_scoring(self, hook):
        """Calls `hook` with each review's text. It may raise, or give the seconds that the review takes."""
        scorer, clock, passed = model.analyzer()._reviews, time.monotonic, [0]
        score = partial(type(scorer).score, scorer)

        def hooked(reviews, deadline):
            seconds = sum(hook(review.text) or 0 for review in reviews)
            passed[0] += min(seconds, max(deadline - time.monotonic(), 0))
            check_deadline(deadline)
            return score(reviews, deadline)

        self._monkeypatch.setattr(time, "monotonic", lambda: clock() + passed[0])
        self._monkeypatch.setattr(scorer, "score", hooked)

    def deliver(self, task, attempt=1):
        """Tells whether the function was done with this message of the job queue."""
        return not failures(self.call(queue_event(task, queue=JOB_QUEUE, attempt=attempt)))

    @contextmanager
    def gateway(self, refusals=()):
        """The URL of the API, on loopback. It first answers with each status in `refusals`."""
        refusals, stack = iter(refusals), self

        class Gateway(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                stack.posted.append(json.loads(body))
                if status := next(refusals, None):
                    response = {"statusCode": status, "body": '{"message": "Refused"}'}
                else:
                    response = stack.call(
                        {"httpMethod": "POST", "path": self.path, "requestContext": {}, "body": body}
                    )
                self.send_response(response["statusCode"])
                self.end_headers()
                self.wfile.write(response["body"].encode())

        self.posted = []
        with HTTPServer(("127.0.0.1", 0), Gateway) as server:
            Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()

    def lines(self, key):
        return [json.loads(line) for line in self.bucket.read(key).splitlines()]

    def upload(self, content, name="reviews.csv", **settings):
        folder = f"incoming/{uuid.uuid4()}"
        if settings:
            self.bucket.write(f"{folder}/settings.json", json.dumps(settings).encode())
        self.bucket.write(f"{folder}/{name}", content.encode() if isinstance(content, str) else content)
        return control.find(self.bucket, f"{folder}/{name}")

    def work(self, chance=None, seconds=300, calls=None):
        """Delivers the job queue's messages until none is left. With `chance`: shuffled, and some twice."""
        waiting = deque()
        while calls != 0 and (waiting := waiting + deque((body, 1) for body in self.receive(self.queue))):
            if chance:
                waiting.rotate(chance.randrange(len(waiting)))
            body, attempt = waiting.popleft()
            if chance and chance.random() < 0.15:
                waiting.append((body, attempt))
            try:
                failed = self.call(queue_event(body, queue=JOB_QUEUE, attempt=attempt), seconds)
            except Killed:
                failed = None
            if failed != {"batchItemFailures": []}:
                assert attempt < DELIVERIES, f"{body} went to the dead-letter queue"
                waiting.append((body, attempt + 1))
            calls = calls and calls - 1
        for body, _ in waiting:
            self.sqs.send_message(QueueUrl=self.queue, MessageBody=body)

    def receive(self, queue):
        while messages := self.sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10).get("Messages"):
            for message in messages:
                self.sqs.delete_message(QueueUrl=queue, ReceiptHandle=message["ReceiptHandle"])
                yield message["Body"]

    def announcements(self):
        events = map(json.loads, self.receive(self._announcements))
        return [event["detail"] | {"type": event["detail-type"]} for event in events]
