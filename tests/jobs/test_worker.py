import json
import random
from collections import Counter

import pytest
from botocore.exceptions import ClientError

from aspectlite.errors import AspectliteError, InputError
from aspectlite.jobs import client
from handler import aws, model
from tests.stack import Killed, queue_event

POISON = [
    '{"text": ""}',
    '{"text": 7}',
    '{"text": "cut \\ud83d"}',
    '{"text": "no end',
    '{"text": "Fine.", "aspects": "lid"}',
    '{"text": "Fine.", "id": NaN}',
    "[" * 5_000,
    json.dumps({"text": "long " * 50_000}),
]


def table(rows):
    return "id,text\n" + "".join(f"r{number},The lid is number {number}.\n" for number in range(rows))


def outputs(stack, job):
    return stack.lines(job.key("results.jsonl")), stack.lines(job.key("rejected.jsonl"))


def refuse(stack, part):
    def failing(call, arguments):
        if call == "PutObject" and arguments["Key"].endswith(f"done/{part:06}"):
            raise ClientError({"Error": {"Code": "InternalError"}}, call)

    stack.before_call = failing


def test_every_row_appears_once_whatever_goes_wrong(stack):
    chance = random.Random(0)
    poisoned = dict(zip(chance.sample(range(2, 20_001), 3 * len(POISON)), POISON * 3, strict=True))
    lines = [poisoned.get(row) or json.dumps({"id": row, "text": f"Lid {row}."}) for row in range(1, 20_001)]
    job = stack.upload("\n".join(lines), "reviews.jsonl", aspects=["lid"])
    mishaps, calls = Counter(), Counter()

    def misbehave(call, arguments):
        # Drawn from the call itself, so that the order of threads makes no difference.
        name = (call, arguments.get("Key", "").removeprefix(job.key("")))
        calls[name] += 1
        if name[1].startswith(("incoming", "models")):
            return
        draw = random.Random(f"{name} {calls[name]}").random() * (1 if name[1].startswith("done") else 3)
        if call == "GetObject" and name[1].startswith("done"):  # merging reads them all in each try
            draw *= 10
        if draw < 0.04:
            mishaps["killed"] += 1
            raise Killed
        if draw < 0.08:
            mishaps["throttled"] += 1
            raise ClientError({"Error": {"Code": "SlowDown"}}, call)

    stack.before_call = misbehave
    stack.work(chance)

    assert min(mishaps["killed"], mishaps["throttled"]) >= 5
    status = job.status()
    assert (status.state, status.rows, status.rejected) == ("complete", 20_000, len(poisoned))
    results, rejections = outputs(stack, job)
    sound = [row for row in range(1, 20_001) if row not in poisoned]
    assert [(line["row"], line["id"], line["text"]) for line in results] == [
        (n, n, f"Lid {n}.") for n in sound
    ]
    assert [line["row"] for line in rejections] == sorted(poisoned)
    assert all(line["error"]["message"] for line in rejections)
    assert {(one["job"], one["state"], one["scored"]) for one in stack.announcements()} == {
        (job.id, "complete", len(sound))
    }


def test_aspects_come_from_a_column_or_else_from_the_settings(stack):
    job = stack.upload(
        "\ufeffExport\r\n\r\nBody;Ask;Stars\r\nCafé lid;lid, price;4\r\nA C:\\fan;;2\r\n",
        "My reviews+é.CSV",
        aspects={"noise": ["sound"]},
        text_column="body",
        aspects_column="ask",
    )
    stack.work()
    results, _ = outputs(stack, job)
    assert [(line["row"], line["text"], line["Stars"]) for line in results] == [
        (4, "Café lid", "4"),
        (5, "A C:\\fan", "2"),
    ]
    assert [[one["aspect"] for one in line["aspects"]] for line in results] == [["lid", "price"], ["noise"]]


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("reviews.xlsx", {}, "job submit"),
        ("reviews.csv", {"aspect": ["lid"]}, "'aspect' is no setting"),
        ("reviews.csv", {"aspects": 7}, "settings.json"),
        ("reviews.csv", {"text_column": "comment"}, "comment"),
        ("reviews.csv", {"encoding": "runes"}, "runes"),
    ],
)
def test_a_fault_in_the_whole_file_fails_the_job_and_says_why(stack, name, settings, cause):
    job = stack.upload(table(2), name, **settings)
    stack.work()
    assert job.status().state == "failed"
    assert cause in job.status().error["message"]
    assert [one["error"] for one in stack.announcements()] == [job.status().error]


def test_a_file_without_rows_completes(stack):
    job = stack.upload(table(0))
    stack.work()
    assert (job.status().state, outputs(stack, job)) == ("complete", ([], []))


def test_a_failed_part_costs_no_other_and_can_be_retried(stack):
    job = stack.upload(table(1_100), aspects=["lid"])
    refuse(stack, part=1)
    stack.work()
    status = job.status()
    assert (status.state, status.failed_parts, status.scored, status.rejected) == ("failed", [1], 600, 500)
    assert {line["error"]["code"] for line in outputs(stack, job)[1]} == {"part_failed"}

    written = []
    stack.before_call = lambda call, arguments: call == "PutObject" and written.append(arguments["Key"])
    client.retry(job)
    stack.work()
    assert [key for key in written if "/done/" in key] == [job.part_key("done", 1)]
    results, rejections = outputs(stack, job)
    assert ([line["id"] for line in results], rejections) == ([f"r{n}" for n in range(1_100)], [])
    assert [one["state"] for one in stack.announcements()] == ["failed", "complete"]


def test_a_part_that_is_killed_every_time_is_given_up(stack):
    def kill(call, arguments):
        if call == "GetObject" and "/begun/" in arguments["Key"]:
            raise Killed

    job = stack.upload(table(3))
    stack.before_call = kill
    stack.work()
    assert "ran out of time or memory" in job.status().error["message"]


def test_a_cancelled_job_stops_and_can_go_on(stack):
    job = stack.upload(table(1_100), aspects=["lid"])
    stack.work(calls=4)  # the test event, the settings, the split and one part
    client.cancel(job)
    stack.work()
    assert (job.status().state, job.parts_in("done")) == ("cancelled", {0})
    client.retry(job)
    stack.work()
    assert (job.status().state, job.status().scored) == ("complete", 1_100)
    with pytest.raises(InputError, match="ended already"):
        client.cancel(job)


def test_a_part_too_long_for_one_call_goes_on_in_the_next(stack, monkeypatch):
    scorer, scored = model.analyzer()._reviews, []
    score = scorer.score

    def slow(reviews, deadline):
        scored.append(reviews)
        if len(scored) % 8 == 0:
            raise AspectliteError("not_reached", "Time ran out.")
        return score(reviews, deadline)

    monkeypatch.setattr(scorer, "score", slow)
    job = stack.upload(table(30), aspects=["lid"])
    stack.work()
    assert job.parts_in("begun") == {0}
    assert [line["id"] for line in outputs(stack, job)[0]] == [f"r{n}" for n in range(30)]


def test_large_results_are_merged_in_a_multipart_upload(stack):
    calls = set()
    stack.before_call = lambda call, arguments: calls.add(call)
    job = stack.upload("text,notes\n" + f"Good lid.,{'n' * 100_000}\n" * 100, aspects=["lid"])
    stack.work()
    assert "UploadPart" in calls
    assert [line["row"] for line in outputs(stack, job)[0]] == list(range(2, 102))


def test_entries_that_sqs_failed_are_sent_again(stack, monkeypatch):
    send, tries = aws.sqs().send_message_batch, []

    def drop_the_first(QueueUrl, Entries):
        tries.append(Entries)
        if len(tries) > 1:
            return send(QueueUrl=QueueUrl, Entries=Entries)
        send(QueueUrl=QueueUrl, Entries=Entries[1:])
        return {"Failed": [{"Id": Entries[0]["Id"], "SenderFault": False, "Code": "InternalError"}]}

    monkeypatch.setattr(aws.sqs(), "send_message_batch", drop_the_first)
    job = stack.upload(table(501), aspects=["lid"])
    stack.work()
    assert (tries[1], job.status().state) == (tries[0][:1], "complete")


def test_a_race_for_the_status_is_run_again(stack):
    conflicts = iter([True, True])

    def race(call, arguments):
        if call == "PutObject" and "IfMatch" in arguments and next(conflicts, False):
            raise ClientError({"Error": {"Code": "ConditionalRequestConflict"}}, call)

    job = stack.upload(table(3))
    stack.before_call = race
    stack.work()
    assert job.status().state == "complete"


def test_eventbridge_can_announce_an_upload_and_other_buckets_are_ignored(stack):
    def created(bucket):
        detail = {"bucket": {"name": bucket}, "object": {"key": "incoming/a+b.csv"}}
        return {"source": "aws.s3", "detail-type": "Object Created", "id": "1", "detail": detail}

    stack.bucket.write("incoming/a+b.csv", table(1).encode())
    assert stack.call(queue_event(created("another"))) == {"batchItemFailures": []}
    assert client.all_jobs(stack.bucket) == []
    assert stack.call(created(stack.bucket.name)) == {"jobs": [client.all_jobs(stack.bucket)[0].job]}


def test_a_record_from_a_later_release_asks_for_an_upgrade(stack):
    job = stack.upload(table(1))
    stack.bucket.write(job.key("status.json"), b'{"format_version": 2}')
    with pytest.raises(AspectliteError, match="Upgrade"):
        job.status()
