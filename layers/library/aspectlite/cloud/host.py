"""What the function gives to work that comes by queue."""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from aspectlite.cloud.bucket import Bucket
from aspectlite.errors import AspectliteError

if TYPE_CHECKING:
    from mypy_boto3_events import EventBridgeClient
    from mypy_boto3_sqs import SQSClient

    from aspectlite.analyzer import Analyzer

MAX_ATTEMPTS = 5  # deliveries of a message to work on it
# Work that outlasts a call goes on in a further leg. Lambda cuts a chain of messages off at about 16.
_MAX_LEGS = 12
_SEND_TRIES = 5


@dataclass(frozen=True)
class Host:
    """The callables make their thing on first use, since most calls need only some of them."""

    bucket: Bucket
    queue_url: Callable[[], str]  # of the job queue
    sqs: Callable[[], "SQSClient"]
    events: Callable[[], "EventBridgeClient"]
    analyzer: Callable[[], "Analyzer"]
    count_reviews: Callable[[int, int], None]

    def send(self, tasks: Iterable[object]) -> None:
        bodies = map(json.dumps, tasks)
        while batch := list(islice(bodies, 10)):
            self._send([{"Id": str(index), "MessageBody": body} for index, body in enumerate(batch)])

    def hand_on(self, task: object, leg: int) -> None:
        """A new message has all its deliveries before it, so running out of time costs no try."""
        if leg > _MAX_LEGS:
            raise AspectliteError(
                "too_slow", "The model is too slow for this. Give the function more memory."
            )
        self.send([task])

    def deliver_again(self, queue: str, receipt: str, attempt: int) -> None:
        """Left alone, a message would stay hidden for half an hour. `queue` is the name of either queue."""
        url = f"{self.queue_url().rpartition('/')[0]}/{queue}"
        self.sqs().change_message_visibility(
            QueueUrl=url, ReceiptHandle=receipt, VisibilityTimeout=min(15 * 2**attempt, 900)
        )

    def announce(self, kind: str, detail: Mapping[str, object]) -> None:
        told = json.dumps({**detail, "bucket": self.bucket.name})
        sent = self.events().put_events(
            Entries=[{"Source": "aspectlite", "DetailType": kind, "Detail": told}]
        )
        if sent.get("FailedEntryCount"):
            reason = sent["Entries"][0]["ErrorCode"]
            raise AspectliteError("events_unavailable", f"EventBridge refused: {reason}.")

    def _send(self, entries: list[Any]) -> None:
        """A call that succeeds may still have failed for some of its entries."""
        for tried in range(_SEND_TRIES):
            failed = self.sqs().send_message_batch(QueueUrl=self.queue_url(), Entries=entries).get("Failed")
            if not failed:
                return
            if any(failure["SenderFault"] for failure in failed):
                break
            entries = [entry for entry in entries if entry["Id"] in {failure["Id"] for failure in failed}]
            time.sleep(0.05 * 2**tried)
        assert failed
        raise AspectliteError("queue_unavailable", f"SQS refused a task: {failed[0]['Code']}.")
