import json
import re
import shlex

import pytest

from aspectlite.service import queued
from scripts.support.tools import ROOT
from tests.stack import aws_error, failures, queue_event

REQUEST = {"text": "The lid leaks.", "aspects": ["lid"]}


def many(count, **fields):
    return {"aspects": ["lid"], "reviews": [f"Lid {number}." for number in range(count)], **fields}


def results(stack):
    return {name: stack.lines(f"results/{name}")[0] for name, _ in stack.bucket.files("results/")}


def codes(stack, name="a.json"):
    return [result.get("error", {}).get("code") for result in results(stack)[name]["results"]]


def without_reviews(response):
    bare = [{key: value for key, value in one.items() if key != "review"} for one in response["results"]]
    return response | {"results": bare}


def crash_on(stack, *texts):
    def crash(text):
        if text in texts:
            raise MemoryError

    stack.before_scoring(crash)


def test_one_bad_message_fails_alone_as_the_callers_fault(stack, logs):
    unreadable = {"reviews": ["Fine."], "aspects": ["ᚠᚢᚦ"]}
    assert failures(stack.call(queue_event(REQUEST, '{"text": ', REQUEST, unreadable))) == ["b", "d"]
    assert results(stack).keys() == {"a.json", "c.json"}
    told = [(line["level"], line["error"]) for line in logs() if "message_id" in line]
    assert told == [("WARNING", {"code": "invalid_json"}), ("WARNING", {"code": "unreadable_aspect"})]


def test_in_a_fifo_batch_only_the_group_of_a_failure_waits(stack):
    event = queue_event(REQUEST, "[]", REQUEST, REQUEST, queue="reviews.fifo", groups="xxyx")
    assert failures(stack.call(event)) == ["b", "d"]
    assert results(stack).keys() == {"a.json", "c.json"}
    assert failures(stack.call(queue_event("[]", REQUEST, groups="xx"))) == ["a"]


def test_each_message_gets_its_own_answer_under_its_id_and_redelivery_adds_nothing(stack):
    requests = {
        "order%2F7.json": {"id": "order/7", "aspects": ["lid"], "reviews": ["Bad lid.", "", "Good lid."]},
        "b.json": {"reviews": []},
        "c.json": {"reviews": ["Nice fan.", {"text": "Loud fan.", "aspects": ["noise"]}]},
        "12.json": REQUEST | {"id": 12},
    }
    for _ in range(2):
        assert failures(stack.call(queue_event(*requests.values()))) == []
        stored = {name: without_reviews(response) for name, response in results(stack).items()}
        assert stored == {name: stack.call(request) for name, request in requests.items()}


def test_envelopes_are_opened_and_lend_their_ids(stack):
    bridged = {"id": "from-bridge", "detail-type": "Review", "source": "shop", "detail": REQUEST}
    notified = {"Type": "Notification", "MessageId": "from-sns", "Message": json.dumps(REQUEST)}
    both = notified | {"Message": json.dumps(bridged | {"id": "from-both"})}
    assert failures(stack.call(queue_event(bridged, notified, both))) == []
    assert results(stack).keys() == {"from-bridge.json", "from-sns.json", "from-both.json"}
    assert codes(stack, "from-both.json") == [None]


def test_a_result_keeps_its_review_and_is_announced(stack):
    review = {"id": 1, "text": "Good lid.", "stars": 5, "error": "none"}
    stack.call(queue_event({"id": "r", "reviews": [review, ""]}))
    assert [one["review"] for one in results(stack)["r.json"]["results"]] == [review, {"text": ""}]
    told = {"type": "Request Done", "id": "r", "bucket": stack.bucket.name, "result": "results/r.json"}
    assert stack.announcements() == [told | {"scored": 1, "rejected": 1}]


@pytest.mark.parametrize("call", ["PutObject", "PutEvents"])
def test_a_result_that_cannot_be_stored_or_announced_fails_its_message(stack, call):
    def throttle(made, arguments):
        if made == call and "results/b.json" in str(arguments):
            raise aws_error("SlowDown")

    stack.before_call = throttle
    assert failures(stack.call(queue_event(REQUEST, REQUEST, REQUEST))) == ["b"]
    stack.before_call = lambda *_: None
    stack.call(queue_event(REQUEST, REQUEST, attempt=2))
    assert {one["id"] for one in stack.announcements()} == {"a", "b", "c"}


def test_the_rest_of_a_message_that_runs_out_of_time_is_scored_later(stack):
    scored = []
    stack.before_scoring(lambda text: scored.append(text) or (999 if text == "Lid 40." else 13))
    assert failures(stack.call(queue_event(many(60)))) == []
    assert (results(stack), stack.announcements()) == ({}, [])
    stack.work()
    assert codes(stack) == [None] * 40 + ["too_slow"] + [None] * 19
    assert len(scored) <= 64  # each call is cut off in one review
    assert [one["scored"] for one in stack.announcements()] == [59]


def test_a_finished_message_that_comes_again_keeps_its_answers(stack):
    stack.call(queue_event(many(60)))
    first = results(stack)
    stack.before_scoring(lambda text: 13)
    assert failures(stack.call(queue_event(many(60), attempt=2))) == []
    stack.work()
    assert (results(stack), codes(stack)) == (first, [None] * 60)


def test_two_requests_with_one_id_are_both_kept_even_if_they_race(stack):
    def overtake(call, arguments):
        if call == "PutObject":
            stack.before_call = lambda *_: None
            stack.call(queue_event(many(1, id="same")))

    stack.before_call = overtake
    for _ in range(2):
        assert failures(stack.call(queue_event(many(2, id="same"), many(3, id="same")))) == []
    sizes = {name: len(response["results"]) for name, response in results(stack).items()}
    assert (sizes["same.json"], sorted(sizes.values())) == (1, [1, 2, 3])
    assert {one["result"] for one in stack.announcements()} == {f"results/{name}" for name in sizes}


@pytest.mark.parametrize("queue", ["reviews", "reviews.fifo"])
def test_waiting_behind_slow_messages_costs_no_tries(stack, queue):
    stack.before_scoring(lambda text: 100)
    assert failures(stack.call(queue_event(*[many(2)] * 10, queue=queue))) == []
    stack.work()
    assert [codes(stack, name) for name in results(stack)] == [[None, None]] * 10


def test_a_fifo_request_that_outlasts_a_call_keeps_its_place_while_it_has_deliveries(stack):
    def deliver(count, attempt):
        return failures(stack.call(queue_event(many(count, id=count), queue="reviews.fifo", attempt=attempt)))

    hastened = []
    stack.before_call = lambda call, arguments: (
        "VisibilityTimeout" in arguments and hastened.append(arguments)
    )
    stack.before_scoring(lambda text: 100)
    assert (deliver(3, 1), deliver(3, 2), codes(stack, "3.json")) == (["a"], [], [None] * 3)
    assert [one["QueueUrl"].rpartition("/")[2] for one in hastened] == ["reviews.fifo"]
    assert [deliver(12, attempt) for attempt in range(1, 6)] == [["a"]] * 4 + [[]]
    stack.work()
    assert codes(stack, "12.json") == [None] * 12


def test_a_result_with_open_reviews_is_replaced_only_by_one_that_has_all_its_answers(stack):
    for crashing, still_open in ("123", "123"), ("0", "123"), ("3", "3"):
        for name, _ in list(stack.bucket.files("work/")):  # as when they expire, or the model changes
            stack.s3.delete_object(Bucket=stack.bucket.name, Key=f"work/{name}")
        crash_on(stack, *(f"Lid {number}." for number in crashing))
        stack.call(queue_event(many(4), attempt=5))
        assert "".join(str(at) for at, code in enumerate(codes(stack)) if code) == still_open


def test_a_scorer_that_fails_is_tried_again_and_costs_no_other_review_its_answer(stack):
    def deliver(attempt):
        return failures(stack.call(queue_event(many(3), attempt=attempt)))

    crash_on(stack, "Lid 1.")
    assert (deliver(1), results(stack)) == (["a"], {})
    assert (deliver(5), codes(stack)) == (["a"], [None, "internal_error", None])
    assert stack.announcements() == []
    crash_on(stack, "Lid 0.", "Lid 2.")
    assert (deliver(1), codes(stack)) == ([], [None] * 3)  # as from a redrive of the dead letter


def test_without_a_model_every_message_goes_back(stack, monkeypatch):
    monkeypatch.setenv("ASPECTLITE_MODEL_VERSION", "0123456789ab")
    assert failures(stack.call(queue_event(REQUEST, REQUEST))) == ["a", "b"]


def test_reviews_past_the_size_of_a_result_say_so(stack, monkeypatch):
    monkeypatch.setattr(queued, "_MAX_RESULT_BYTES", 1)
    assert failures(stack.call(queue_event(many(3)))) == []
    assert codes(stack) == [None, "result_too_large", "result_too_large"]


def test_sqs_takes_the_documented_messages(stack):
    page = (ROOT / "docs/queues.md").read_text().replace("\\\n", "")
    commands = re.findall(r"^aws sqs send-message (.*)", page, re.MULTILINE)
    for command, name in zip(commands, ["reviews", "reviews.fifo"], strict=True):
        words = shlex.split(command)
        options = {
            key.title().replace("-", ""): value for key, value in zip(words[::2], words[1::2], strict=True)
        }
        settings = {"FifoQueue": "true"} if name.endswith(".fifo") else {}
        url = stack.sqs.create_queue(QueueName=name, Attributes=settings)["QueueUrl"]
        stack.sqs.send_message(**options | {"QueueUrl": url})
        assert failures(stack.call(queue_event(*stack.receive(url), queue=name))) == []
    assert results(stack).keys() == {"order-7.json"}
