"""SQS batches. A message is a request to score, the rest of one, or a step of a bulk job."""

from contextlib import suppress
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from aspectlite.cloud.faults import judge
from aspectlite.cloud.guard import Budget, Context
from aspectlite.jobs.job import Task
from aspectlite.jobs.worker import Worker
from aspectlite.service.messages import Message, read_message
from aspectlite.service.queued import Queued
from handler import telemetry, uploads
from handler.host import host


def handle(event: dict[str, Any], context: Context) -> dict[str, Any]:
    budget, failures, held_up = Budget.of(context), [], set()
    for record in event["Records"]:
        group = (
            record.get("attributes", {}).get("MessageGroupId") if _is_fifo(record) else record["messageId"]
        )
        # One that has waited for its turn must not pay for that with a delivery.
        keeps_place = _is_fifo(record) and record is event["Records"][0]
        if group in held_up or not _succeeds(record, budget, keeps_place):
            failures.append({"itemIdentifier": record["messageId"]})
            held_up.add(group)
    telemetry.count("FailedMessages", len(failures))
    return {"batchItemFailures": failures}


def _is_fifo(record: dict[str, Any]) -> bool:
    """A standard queue's messages can name a group too, so the queue's name tells."""
    return str(record.get("eventSourceARN")).endswith(".fifo")


def _succeeds(record: dict[str, Any], budget: Budget, keeps_place: bool) -> bool:
    try:
        message = read_message(record)
        if not message.is_request:
            _run_task(message, budget)
        elif not Queued(host(), message.id, message.body).answer(
            message.attempt, budget, keeps_place=keeps_place
        ):
            _deliver_again(message)
            return False
    except Exception as error:
        judge(error, "A message failed", message_id=record["messageId"])
        return False
    return True


def _run_task(message: Message, budget: Budget) -> None:
    try:
        match message.body:
            case {"aspectlite_request": [str(digest), int(leg)]}:
                Queued.handed_on(host(), digest).answer(message.attempt, budget, leg)
            case {"aspectlite_task": list(fields)}:
                telemetry.logger.append_keys(job=(task := Task(*fields)).job)
                Worker(host()).run(task, message.attempt, budget)
            case _:
                uploads.start_jobs(message.body, message.attempt)
    except Exception:
        _deliver_again(message)
        raise


def _deliver_again(message: Message) -> None:
    with suppress(BotoCoreError, ClientError):
        host().deliver_again(message.queue, message.receipt, message.attempt)
