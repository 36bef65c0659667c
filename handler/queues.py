"""SQS batches. A message is a request to score, or a step of a bulk job."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from aspectlite.errors import AspectliteError, InputError
from aspectlite.service.answers import Context, collect, deadline_of, describe_crash, prepared, score_each
from aspectlite.service.messages import Message, read_message, result_key
from handler import aws, model, telemetry

# Keeps a result file, which is built in memory, well below the function's smallest size.
_MAX_RESULT_BYTES = 48 * 1024 * 1024


class _Batch:
    """Remembers what succeeded, so that whatever is not reached counts as failed."""

    def __init__(self, records: list[dict[str, Any]]) -> None:
        self.records = records
        self.done: set[str] = set()
        # A standard queue's messages can have a group too, so only the queue's name tells.
        self.is_ordered = str(records[0].get("eventSourceARN")).endswith(".fifo")

    def fail(self, message_id: str, error: Exception) -> bool:
        """Logs the reason, and tells whether the messages after this one must wait."""
        if isinstance(error, InputError):  # its message may quote the caller's keys, and so a review
            telemetry.logger.warning(
                "A message failed", extra={"message_id": message_id, "error": {"code": error.code}}
            )
        else:
            reason = (
                {"error": error.to_dict()} if isinstance(error, AspectliteError) else describe_crash(error)
            )
            telemetry.logger.error("A message failed", extra={"message_id": message_id, **reason})
        return self.is_ordered

    def failures(self) -> list[dict[str, str]]:
        ids = [record["messageId"] for record in self.records]
        return [{"itemIdentifier": id_} for id_ in ids if id_ not in self.done]


def handle(event: dict[str, Any], context: Context) -> dict[str, Any]:
    deadline = deadline_of(context)
    batch = _Batch(event["Records"])
    _score_together(batch, list(_requests(batch, deadline)), deadline)
    failures = batch.failures()
    telemetry.count("FailedMessages", len(failures))
    return {"batchItemFailures": failures}


def _requests(batch: _Batch, deadline: float | None) -> Iterator[Message]:
    """The messages that are requests. Those that belong to jobs are dealt with on the way."""
    for record in batch.records:
        try:
            message = read_message(record)
            if message.request is None:
                from handler import jobs

                jobs.handle_message(message, deadline)
                batch.done.add(message.sqs_id)
            else:
                yield message
        except Exception as error:
            if batch.fail(record["messageId"], error):
                return


def _score_together(batch: _Batch, messages: list[Message], deadline: float | None) -> None:
    """One stream of reviews keeps every thread busy, however they are shared out among the messages."""
    requests = [message.request for message in messages if message.request]
    if not requests:
        return
    try:
        analyzer = model.analyzer()
    except AspectliteError as error:
        telemetry.logger.error("The model is unavailable", extra={"error": error.to_dict()})
        return
    reviews = [
        prepared(review, request.aspects, request.language)
        for request in requests
        for review in request.reviews
    ]
    with closing(score_each(analyzer, reviews, deadline)) as stream:
        for message, request in zip(messages, requests, strict=True):
            results = islice(stream, len(request.reviews))
            try:
                answer = collect(analyzer, request, results, _MAX_RESULT_BYTES)
                # The first had the whole call, and another try would get no further. The rest go back.
                if answer.ran_out_of_time and message is not messages[0]:
                    return
                aws.s3().put_object(
                    Bucket=aws.data_bucket(),
                    Key=result_key(message.id if request.id is None else request.id),
                    Body=answer.body.encode(),
                    ContentType="application/json",
                )
                batch.done.add(message.sqs_id)
                telemetry.count_answer(answer)
            except Exception as error:
                if batch.fail(message.sqs_id, error):
                    return
            for _ in results:  # those that found no room must not be taken for the next message's
                pass
