import hashlib
import json
import shutil
import tempfile
from pathlib import Path

import pytest

from aspectlite.models.folder import DEFAULT_MODEL
from handler import model
from tests.stack import sample_event
from tests.template import MODEL_BUCKET

REQUEST = {"text": "Crisp screen.", "aspects": ["screen"]}


def test_the_function_answers_as_the_library_does(stack, analyzer):
    stack.publish(DEFAULT_MODEL)
    event = sample_event("direct")
    response = stack.call(event)
    assert response == {
        "model": {"name": analyzer.model.name, "version": analyzer.model.version},
        "results": [result.to_dict() for result in analyzer.score_many(event["reviews"], event["aspects"])],
    }
    labels = [verdict["label"] for verdict in response["results"][0]["aspects"]]
    assert labels == ["positive", "negative", "not_mentioned"]


def test_a_warm_call_fetches_nothing(stack):
    first = stack.call(REQUEST)
    assert stack.permissions
    stack.permissions.clear()
    assert stack.call(REQUEST) == first
    assert not stack.permissions


@pytest.mark.parametrize("name", ["manifest.json", "model.onnx", "tokenizer.json"])
@pytest.mark.parametrize("damage", ["missing", "partial", "altered"])
def test_a_damaged_file_is_named_and_the_next_call_tries_again(stack, name, damage):
    address = {"Bucket": MODEL_BUCKET, "Key": f"{stack.model_prefix}/{name}"}
    whole = stack.s3.get_object(**address)["Body"].read()
    stack.s3.delete_object(**address)
    if damage != "missing":
        stack.s3.put_object(**address, Body=whole[:99] if damage == "partial" else whole.replace(b"e", b"a"))

    # A function error, so that Lambda tries an asynchronous call again.
    with pytest.raises(RuntimeError, match=rf"^model_\w+: .*{name}"):
        stack.call(REQUEST)
    assert list(Path(tempfile.gettempdir()).iterdir()) == []

    stack.s3.put_object(**address, Body=whole)
    assert stack.call(REQUEST)["results"][0]["aspects"][0]["aspect"] == "screen"


def test_every_file_that_the_manifest_lists_is_published_and_fetched(stack, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "notes.txt").write_bytes(b"more")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["files"]["notes.txt"] = hashlib.sha256(b"more").hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    stack.publish(folder)
    assert (model.analyzer().folder.path / "notes.txt").read_bytes() == b"more"


def test_another_version_than_the_pinned_one_is_refused(stack, monkeypatch):
    monkeypatch.setenv("ASPECTLITE_MODEL_VERSION", "0123456789ab")
    with pytest.raises(RuntimeError, match="0123456789ab is pinned"):
        stack.call(REQUEST)


def test_a_faulty_request_is_an_answer_not_a_crash(stack):
    assert stack.call({"reveiws": []})["error"]["message"].endswith('Did you mean "reviews"?')
    assert stack.call(None)["error"]["code"] == "wrong_type"
    assert stack.call({"reviews": ["Fine."], "aspects": ["ᚠᚢᚦ"]})["error"]["code"] == "unreadable_aspect"


def codes(response):
    return [result.get("error", {}).get("code") for result in response["results"]]


def test_reviews_past_the_deadline_are_to_be_sent_again(stack):
    stack.before_scoring(lambda text: 100)
    response = stack.call({"reviews": [{"id": n, "text": "Fine."} for n in range(4)], "aspects": ["lid"]})
    assert [result["id"] for result in response["results"]] == list(range(4))
    assert codes(response) == [None, None, "not_reached", "not_reached"]


def test_a_review_that_crashes_the_scorer_costs_no_other(stack, logs):
    def fragile(text):
        if "secret" in text:
            raise MemoryError(text)

    stack.before_scoring(fragile)
    with pytest.raises(RuntimeError, match="internal_error"):
        stack.call({"text": "A secret."})
    results = stack.call({"reviews": ["Fine.", "A secret.", "Fine."], "aspects": ["lid"]})["results"]
    assert [result.get("error", {}).get("code") for result in results] == [None, "internal_error", None]
    assert "MemoryError" in json.dumps(logs())
    assert "secret" not in json.dumps(logs())


def test_logs_carry_the_request_id_and_metrics_count_the_reviews(stack, logs, capsys):
    stack.call({"reviews": ["A secret opinion.", ""], "aspects": ["lid"]})
    assert {line["request_id"] for line in logs()} == {"request-1"}
    printed = capsys.readouterr().out
    metrics = json.loads(printed.splitlines()[-1])
    assert (metrics["Reviews"], metrics["RejectedReviews"]) == ([1], [1])
    assert {"ColdStarts", "Latency"} <= metrics.keys()
    assert "secret" not in printed + json.dumps(logs())


def test_a_missing_model_counts_as_a_failure(stack, monkeypatch, capsys):
    monkeypatch.setenv("ASPECTLITE_MODEL", f"s3://{MODEL_BUCKET}/models/none")
    with pytest.raises(RuntimeError):
        stack.call(REQUEST)
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["Failures"] == [1]


@pytest.mark.parametrize(("megabytes", "threads"), [(128, 1), (1769, 1), (3538, 2), (10240, 6)])
def test_threads_follow_the_memory_size(monkeypatch, megabytes, threads):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", str(megabytes))
    assert model.threads() == threads
