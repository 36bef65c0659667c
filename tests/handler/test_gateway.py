import base64
import json

import jsonschema
import pytest
from openapi_spec_validator import validate

from aspectlite.service.answers import MAX_PAYLOAD_BYTES
from tests.template import MODEL_BUCKET

REQUEST = {"aspects": ["lid"], "reviews": [{"id": "é", "text": "Café: the lid leaks."}, {"text": ""}]}


def rest_api(method, path):
    return {"httpMethod": method, "path": path, "headers": None, "requestContext": {"stage": "score"}}


def function_url(method, path, stage="$default"):
    return {"version": "2.0", "rawPath": path, "requestContext": {"stage": stage, "http": {"method": method}}}


def named_stage(method, path):
    return function_url(method, f"/s{path}", stage="s")  # the stage is also how /score begins


@pytest.fixture(params=[rest_api, function_url, named_stage])
def http(request, stack):
    def call(method, path, body=None, **fields):
        body = body if isinstance(body, str | None) else json.dumps(body)
        response = stack.call(request.param(method, path) | {"body": body} | fields)
        assert len(json.dumps(response)) <= MAX_PAYLOAD_BYTES
        return response["statusCode"], json.loads(response["body"])

    return call


def test_score_gives_the_direct_answer_plain_or_in_base64(stack, http):
    encoded = base64.b64encode(json.dumps(REQUEST, ensure_ascii=False).encode()).decode()
    assert http("POST", "/score", REQUEST) == (200, stack.call(REQUEST))
    assert http("POST", "/score", encoded, isBase64Encoded=True) == (200, stack.call(REQUEST))


def test_answers_fit_the_openapi_document(http):
    _, document = http("GET", "/openapi.json")
    validate(document)
    for method, path, body in [
        ("POST", "/score", REQUEST),
        ("POST", "/score", {"reviews": 1}),
        ("POST", "/tokenize", {"text": "Quiet fan."}),
        ("GET", "/info", None),
    ]:
        status, answer = http(method, path, body)
        responses = document["paths"][path][method.lower()]["responses"]
        described = responses.get(str(status)) or responses.get(f"{status // 100}XX") or responses["default"]
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(answer, schema | {"components": document["components"]})


def test_info_and_tokenize(http):
    _, info = http("GET", "/info")
    assert (info["model"]["name"], info["limits"]["aspects"]) == ("tiny", 250)
    _, answer = http("POST", "/tokenize", {"text": "Quiet fan."})
    assert "".join("Quiet fan."[row["start"] : row["end"]] for row in answer["tokens"]).endswith("fan.")


def test_the_callers_faults_are_4xx_in_one_shape(http):
    for method, path, body, expected in [
        ("POST", "/score", '{"text": ', (400, "invalid_json")),
        ("POST", "/score", None, (400, "invalid_json")),
        ("POST", "/score", "[" * 100_000, (400, "invalid_json")),
        ("POST", "/score", {"reviews": [], "aspects": "price"}, (400, "wrong_type")),
        ("POST", "/score", {"reviews": ["a"] * 10_001}, (413, "too_many_reviews")),
        ("POST", "/tokenize", {"text": "\ud800"}, (400, "invalid_unicode")),
        ("GET", "/score", None, (405, "method_not_allowed")),
        ("GET", "/nowhere", None, (404, "not_found")),
    ]:
        status, answer = http(method, path, body)
        assert (status, answer["error"]["code"]) == expected
        assert answer["error"].keys() == {"code", "message"}


def test_a_missing_model_is_503(http, monkeypatch):
    monkeypatch.setenv("ASPECTLITE_MODEL", f"s3://{MODEL_BUCKET}/models/none")
    status, answer = http("POST", "/score", REQUEST)
    assert (status, answer["error"]["code"]) == (503, "model_missing")


def test_a_review_slower_than_a_whole_call_is_not_to_be_sent_again(stack):
    def codes(*reviews):
        response = stack.call(rest_api("POST", "/score") | {"body": json.dumps({"reviews": reviews})})
        return [result.get("error", {}).get("code") for result in json.loads(response["body"])["results"]]

    stack.before_scoring(lambda text: {"Slow.": 40, "Long.": 15}.get(text))
    assert codes("Long.", "Long.", "Slow.") == [None, "not_reached", "not_reached"]
    assert codes("Slow.", "Long.") == ["too_slow", "not_reached"]


def test_an_answer_past_six_megabytes_leaves_reviews_to_be_sent_again(stack):
    request = {"aspects": ['"é' * 30] * 200, "reviews": [{"id": n, "text": "Fine."} for n in range(300)]}
    response = stack.call(rest_api("POST", "/score") | {"body": json.dumps(request)})
    assert 0.95 * MAX_PAYLOAD_BYTES < len(json.dumps(response)) <= MAX_PAYLOAD_BYTES
    results = json.loads(response["body"])["results"]
    assert [result["id"] for result in results] == list(range(300))
    assert len(results[0]["aspects"]) == 200
    assert results[-1]["error"]["code"] == "not_reached"
