import gzip
import json
import random
from collections import Counter
from datetime import timedelta

import pytest

from aspectlite.errors import AspectliteError, InputError
from aspectlite.jobs import control
from aspectlite.jobs.fetching import Results
from handler import aws
from tests.stack import DELIVERIES, Killed, aws_error, queue_event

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
            raise aws_error()

    stack.before_call = failing


def test_every_row_appears_once_whatever_goes_wrong(stack):
    chance = random.Random(0)
    poisoned = dict(zip(chance.sample(range(2, 20_001), 3 * len(POISON)), POISON * 3, strict=True))
    lines = [poisoned.get(row) or json.dumps({"id": row, "text": f"Lid {row}."}) for row in range(1, 20_001)]
    job = stack.upload("\n".join(lines), "reviews.jsonl", aspects=["lid"])
    mishaps, calls = Counter(), Counter()

    def misbehave(call, arguments):
        # Drawn from the call itself, so that the order of threads makes no difference.
        name = (call, arguments.get("Key", "").removeprefix(job.key("")).removeprefix(f"work/{job.id}/"))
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
            raise aws_error("SlowDown")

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
        ("reviews.csv", {"text_column": ["text", 7]}, "or a list of them"),
        ("reviews.csv", {"aspects": ["ᚠᚢᚦ"]}, "cannot spell"),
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
    control.retry(job)
    stack.work()
    assert [key for key in written if "/done/" in key] == [job.work_key("done", 1)]
    results, rejections = outputs(stack, job)
    assert ([line["id"] for line in results], rejections) == ([f"r{n}" for n in range(1_100)], [])
    assert [one["state"] for one in stack.announcements()] == ["failed", "complete"]


def test_a_part_that_is_killed_every_time_is_given_up(stack):
    def kill(text):
        raise Killed

    job = stack.upload(table(3), aspects=["lid"])
    stack.before_scoring(kill)
    stack.work()
    assert "ran out of time or memory" in job.status().error["message"]


def test_a_cancelled_job_stops_and_can_go_on(stack):
    job = stack.upload(table(1_100), aspects=["lid"])
    stack.work(calls=4)  # the test event, the settings, the split and one part
    control.cancel(job)
    stack.work()
    assert (job.status().state, job.parts_in("done")) == ("cancelled", {0})
    control.retry(job)
    stack.work()
    assert (job.status().state, job.status().scored) == ("complete", 1_100)
    with pytest.raises(InputError, match="ended already"):
        control.cancel(job)


def test_a_part_too_long_for_one_call_goes_on_in_the_next_past_a_review_that_outlasts_any(stack):
    stack.before_scoring(lambda text: 999 if "12" in text else 40)
    job = stack.upload(table(30), aspects=["lid"])
    stack.work()
    results, rejections = outputs(stack, job)
    assert [line["id"] for line in results] == [f"r{n}" for n in range(30) if n != 12]
    assert [line["error"]["code"] for line in rejections] == ["too_slow"]


def test_a_scorer_that_fails_for_a_while_is_tried_again(stack):
    tries = iter(range(8))

    def exhausted(text):
        if next(tries, None) is not None:
            raise MemoryError

    stack.before_scoring(exhausted)
    job = stack.upload(table(3), aspects=["lid"])
    stack.work()
    assert (job.status().state, job.status().scored) == ("complete", 3)


def crash_on(stack, *numbers):
    def crash(text):
        if int(text.split()[-1][:-1]) in numbers:
            raise MemoryError

    stack.before_scoring(crash)


def test_a_part_that_is_given_up_keeps_the_rows_that_it_scored(stack):
    crash_on(stack, 1, 3)
    job = stack.upload(table(5), aspects=["lid"])
    stack.work()
    results, rejections = outputs(stack, job)
    assert (job.status().state, [line["id"] for line in results]) == ("failed", ["r0", "r2", "r4"])
    assert [line["error"]["code"] for line in rejections] == ["part_failed"] * 2

    crash_on(stack, 0, 1, 2)  # a worse retry takes nothing away
    control.retry(job)
    stack.work()
    assert [row.result.id for row in Results(job) if row.result.error] == ["r1"]


def test_a_retry_after_the_working_files_expired_cannot_make_the_results_worse(stack):
    crash_on(stack, 1)
    job = stack.upload(table(3), aspects=["lid"])
    stack.work()
    before = outputs(stack, job)
    for name, _ in list(stack.bucket.files("work/")):
        stack.s3.delete_object(Bucket=stack.bucket.name, Key=f"work/{name}")
    crash_on(stack, 0, 1, 2)
    control.retry(job)
    stack.work()
    assert (outputs(stack, job), job.status().state, job.status().scored) == (before, "failed", 2)


@pytest.mark.parametrize("notes", [1, 1_800_000], ids=["whole", "in parts"])
def test_a_late_merge_leaves_the_results_of_a_retry(stack, notes):
    crash_on(stack, *range(5, 10))
    rows = (json.dumps({"text": f"Lid {n}.", "notes": "n" * (notes if n < 5 else 1)}) for n in range(10))
    job = stack.upload("\n".join(rows), "reviews.jsonl", aspects=["lid"])

    def overtake(call, arguments):
        if call in ("PutObject", "CompleteMultipartUpload") and arguments["Key"] == job.key("results.jsonl"):
            stack.before_call = lambda *_: None
            assert stack.deliver({"aspectlite_task": [job.id, None, 0, 0]})
            assert job.status().scored == 5
            crash_on(stack)
            control.retry(job)
            stack.work()

    stack.before_call = overtake
    stack.work()
    assert (job.status().state, job.status().scored, job.status().retries) == ("complete", 10, 1)
    assert list(map(len, outputs(stack, job))) == [10, 0]


def test_a_message_from_before_a_retry_uses_up_none_of_its_tries(stack):
    job = stack.upload(table(3), aspects=["lid"])
    *_, uploaded = stack.receive(stack.queue)
    stack.deliver(uploaded)
    (task,) = stack.receive(stack.queue)
    control.cancel(job)
    control.retry(job)
    for attempt in range(5, DELIVERIES + 1):
        assert stack.deliver(task, attempt) and stack.deliver(uploaded, attempt)
    assert list(stack.bucket.files("work/")) == []
    stack.work()
    assert (job.status().state, job.status().scored) == ("complete", 3)


def test_a_second_splitter_does_not_fail_a_job_whose_input_is_no_longer_needed(stack):
    job = stack.upload(table(3), aspects=["lid"])
    *_, uploaded = stack.receive(stack.queue)

    def overtake(call, arguments):
        if call == "GetObject" and arguments["Key"] == job.status().input:
            stack.before_call = lambda *_: None
            stack.deliver(uploaded)
            stack.s3.delete_object(Bucket=stack.bucket.name, Key=job.status().input)

    stack.before_call = overtake
    assert stack.deliver(uploaded) and stack.deliver(uploaded)
    stack.work()
    assert [(one.state, one.scored) for one in control.all_jobs(stack.bucket)] == [("complete", 3)]


def test_a_file_that_is_replaced_before_it_is_read_gets_a_job_that_says_so(stack):
    stack.bucket.write("incoming/settings.json", b'{"aspects": ["lid"]}')
    for rows in (2, 3):
        stack.bucket.write("incoming/daily.csv", table(rows).encode())
    stack.work()
    lost, scored = sorted(stack.announcements(), key=lambda one: one["state"], reverse=True)
    assert (lost["state"], lost["error"]["code"], scored["scored"]) == ("failed", "input_gone", 3)
    assert len(control.all_jobs(stack.bucket)) == 2


def test_a_file_without_aspects_fails_until_its_settings_come(stack):
    job = stack.upload(table(2))
    stack.work()
    assert job.status().error["code"] == "no_aspects"
    key = job.status().input.replace(".csv", ".settings.json")
    assert key in job.status().error["message"]
    stack.bucket.write(key, b'{"aspects": []}')
    control.retry(job)
    stack.work()
    assert (job.status().state, job.status().scored) == ("complete", 2)


@pytest.mark.parametrize("calls_down", [5, 6])
def test_a_step_is_tried_when_s3_comes_back_however_late(stack, calls_down):
    def down(call, arguments):
        if "Bucket" in arguments:
            raise aws_error("ServiceUnavailable")

    job = stack.upload(table(3), aspects=["lid"])
    stack.work(calls=3)
    (task,) = stack.receive(stack.queue)
    stack.before_call = down
    assert not any(stack.deliver(task, attempt) for attempt in range(1, calls_down + 1))
    stack.before_call = lambda *_: None
    assert stack.deliver(task, calls_down + 1)
    stack.work()
    assert job.status().state == "complete"


def test_a_part_that_s3_will_not_store_fails_with_that_cause(stack):
    job = stack.upload(table(3), aspects=["lid"])
    refusals = iter(range(3))

    def failing(call, arguments):
        key = arguments.get("Key", "") if call == "PutObject" else ""
        if "/done/" in key or ("/failed-" in key and next(refusals, None) is not None):
            raise aws_error("ServiceUnavailable")

    stack.before_call = failing
    stack.work()
    assert "ServiceUnavailable" in job.status().error["message"]


def test_a_job_whose_tasks_are_lost_shows_as_stalled_and_can_be_taken_up(stack, monkeypatch):
    job = stack.upload(table(3), aspects=["lid"])
    stack.work(calls=3)
    assert list(stack.receive(stack.queue))
    assert control.progress(job).status.state == "running"
    with monkeypatch.context() as later:
        later.setattr(control, "STALLED_AFTER", timedelta())
        assert control.all_jobs(stack.bucket)[0].state == "stalled"
        with pytest.raises(AspectliteError, match=r"stalled: 0 of 1 parts done.*job retry"):
            control.wait(job)
    control.retry(job)
    stack.work()
    assert control.wait(job).status.state == "complete"


def test_what_is_no_file_of_reviews_is_no_job(stack):
    names = ["settings.json", "_SUCCESS", ".part-0.csv.crc", "_temporary/0/part-0.csv", "", "y_$folder$"]
    for key in (f"incoming/x/{name}" for name in names):
        stack.bucket.write(key, b"{}")
        with pytest.raises(InputError) as raised:
            control.find(stack.bucket, key)
        assert raised.value.code == "unknown_job"
    stack.bucket.write("incoming/.wake/expired/1", b"")
    stack.work()
    assert stack.deliver({"aspectlite_task": ["expired", 0, 0, 0]})
    assert (control.all_jobs(stack.bucket), stack.announcements()) == ([], [])


def test_an_upload_may_be_gzipped_in_any_encoding_and_have_several_text_columns(stack):
    stack.bucket.write("incoming/shop.settings.json", b'{"aspects": ["lid"], "text_column": ["A", "B"]}')
    stack.bucket.write("incoming/shop.tsv.gz", gzip.compress("A\tB\nCafé\tA £5 lid\n".encode("utf-16")))
    stack.work()
    (row,) = Results(control.find(stack.bucket, "incoming/shop.tsv.gz"))
    assert [part.text for part in row.parts] == ["Café", "A £5 lid"]
    assert row.result.aspects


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
            raise aws_error("ConditionalRequestConflict")

    job = stack.upload(table(3), aspects=["lid"])
    stack.before_call = race
    stack.work()
    assert job.status().state == "complete"


def test_eventbridge_can_announce_an_upload_and_other_buckets_are_ignored(stack):
    def created(bucket):
        detail = {"bucket": {"name": bucket}, "object": {"key": "incoming/a+b.csv"}}
        return {"source": "aws.s3", "detail-type": "Object Created", "id": "1", "detail": detail}

    stack.bucket.write("incoming/a+b.csv", table(1).encode())
    assert stack.call(queue_event(created("another"))) == {"batchItemFailures": []}
    assert control.all_jobs(stack.bucket) == []
    assert stack.call(created(stack.bucket.name)) == {"jobs": [control.all_jobs(stack.bucket)[0].job]}


def test_a_record_from_a_later_release_asks_for_an_upgrade(stack):
    job = stack.upload(table(1))
    stack.bucket.write(job.key("status.json"), b'{"format_version": 2}')
    with pytest.raises(AspectliteError, match="Upgrade"):
        job.status()
