import json
import time
from datetime import date
from types import SimpleNamespace

import boto3
import pytest
from botocore.httpsession import URLLib3Session

from aspectlite import Analyzer, AspectliteError, Client, InputError, ModelError


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("aspectlite.client.api.time", SimpleNamespace(sleep=waited.append))
    return waited


def test_it_gives_an_analyzers_results_in_batches_and_sends_no_other_field(stack, tiny_model):
    reviews = [{"id": number, "text": f"Lid {number}.", "day": date.today()} for number in range(230)]
    reviews[1:1] = ["", {"id": "cut", "text": "\ud83d"}, 7, {"text": "Loud fan.", "aspects": []}]
    reviews.append({"text": [{"column": "Cons", "text": "lid", "heading": "Cons"}], "aspects": ["cap"]})
    local = Analyzer(tiny_model, threads=1)
    with stack.gateway() as url:
        assert list(Client(url).score_many(iter(reviews), ["lid"])) == list(
            local.score_many(reviews, ["lid"])
        )
        assert Client(url).score("Good lid.") == local.score("Good lid.")
    assert len(stack.posted) == 4
    assert "day" not in json.dumps(stack.posted)


def test_it_backs_off_when_throttled_and_sends_again_what_was_not_reached(stack, waits):
    stack.before_scoring(lambda text: 99 if text == "Slow." else 10)
    with stack.gateway([429, 429, 502]) as url:
        results = list(Client(url).score_many(["Fine."] * 3 + ["Slow."] + ["Fine."] * 9, ["lid"]))
    assert [result.error and result.error.code for result in results] == [None] * 3 + ["too_slow"] + [
        None
    ] * 9
    assert waits == sorted(waits) and len(waits) == 3


def test_faults_are_raised_as_an_analyzer_raises_them(stack, monkeypatch):
    with stack.gateway([403]) as url:
        client = Client(url)
        with pytest.raises(AspectliteError, match="execute-api:Invoke"):
            client.score("Fine.")
        for text, aspects in ("", ["lid"]), ("Fine.", ["ᚠᚢᚦ"]), ("Fine.", "lid"):
            with pytest.raises(InputError):
                client.score(text, aspects)
        (late,) = client.score_many(["Fine."], deadline=time.monotonic())
        assert (late.error.code, len(stack.posted)) == ("not_reached", 2)
        monkeypatch.setattr("handler.model.analyzer", lambda: Analyzer("nowhere"))
        with pytest.raises(ModelError):
            client.score("Fine.")


def test_it_finds_the_stacks_api_and_signs_for_it(stack, monkeypatch):
    url, sent = "https://abc.execute-api.eu-west-1.amazonaws.com", []
    body = json.dumps({"Resources": {}, "Outputs": {"ApiUrl": {"Value": url}}})
    boto3.client("cloudformation").create_stack(StackName="shop", TemplateBody=body)
    answer = SimpleNamespace(status_code=200, content='{"results": [{"aspects": []}]}')
    monkeypatch.setattr(URLLib3Session, "send", lambda _, request: sent.append(request) or answer)
    Client(stack="shop").score("Fine.")
    assert sent[0].url == f"{url}/score"
    assert "/eu-west-1/execute-api/aws4_request" in sent[0].headers["Authorization"]


def test_it_submits_awaits_and_fetches_a_job(stack, tmp_path):
    (tmp_path / "reviews.csv").write_text("Order,Said\n7,Good lid.\n")
    client = Client()
    job = client.submit(tmp_path / "reviews.csv", ["lid"], text_columns=["Said"], id_column="Order")
    with pytest.raises(AspectliteError, match="goes on"):
        client.wait(job, timeout=0)
    stack.work()
    assert client.wait(job).scored == 1
    assert [result.id for result in client.results(job)] == ["7"]
    client.fetch(job, tmp_path / "results.csv")
    assert "lid_label" in (tmp_path / "results.csv").read_text()
