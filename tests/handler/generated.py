"""Strategies for what callers may send: sound requests, near misses and nonsense."""

import json

from hypothesis import strategies as st

from aspectlite.request import parse_request
from tests.stack import failures, queue_event

_CALLERS_FAULTS = {
    *("invalid_json", "wrong_type", "missing_field", "unknown_field", "invalid_unicode"),
    *("missing_text", "empty_text", "empty_aspect", "unreadable_aspect", "aspect_too_long", "other_language"),
}
_GOOD = {"text": "Good lid.", "aspects": ["lid"]}
_TEXTS = st.text(max_size=30) | st.sampled_from(["Good lid.", "\ud800", "[SEP]", "\x00", "", "🎉" * 40, "%s"])
_KEYS = st.sampled_from(["reviews", "aspects", "text", "id", "Text", "aspect", "detail", "source"]) | _TEXTS
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | _TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=8,
)
_EXTRAS = {"id": _VALUES, "aspects": st.lists(_TEXTS, max_size=3) | _VALUES}
_REVIEWS = st.just(_GOOD) | st.fixed_dictionaries({"text": _TEXTS}, optional=_EXTRAS) | _VALUES
REQUESTS = st.fixed_dictionaries({"reviews": st.lists(_REVIEWS, max_size=4)}, optional=_EXTRAS) | _REVIEWS
BODIES = REQUESTS.map(json.dumps) | _TEXTS | st.sampled_from(['{"text": "a", "id": NaN}', "1" * 5_000])

_METHODS = st.sampled_from(["POST", "POST", "POST", "GET", "DELETE"])
_PATHS = st.sampled_from(["/score", "/score", "/tokenize", "/info", "/score/", ""]) | _TEXTS
_BODY = {"body": BODIES | st.none(), "isBase64Encoded": st.sampled_from([False, False, False, True])}
HTTP_EVENTS = st.fixed_dictionaries(
    {"httpMethod": _METHODS, "path": _PATHS, "requestContext": st.just({}), **_BODY}
) | st.fixed_dictionaries(
    {
        "version": st.just("2.0"),
        "rawPath": _PATHS,
        "requestContext": _METHODS.map(lambda method: {"stage": "$default", "http": {"method": method}}),
        **_BODY,
    }
)
QUEUE_EVENTS = st.lists(BODIES, min_size=1, max_size=3).map(lambda bodies: queue_event(*bodies))
EVENTS = REQUESTS | HTTP_EVENTS | QUEUE_EVENTS


def assert_is_the_answer(event, response):
    """Each review of a sound request gets its verdicts or its own fault, and nothing blames the service."""
    match event:
        case {"Records": [*records]}:
            unsound = [one["messageId"] for one in records if _reviews_in(one["body"]) is None]
            assert set(unsound) <= set(failures(response))
            for record in records:
                assert record["messageId"] not in failures(response) or not _is_plain(record["body"])
        case {"isBase64Encoded": is_encoded, "body": body, "requestContext": gateway}:
            route = (
                event.get("httpMethod") or gateway["http"]["method"],
                event.get("path", event.get("rawPath")),
            )
            answer = json.loads(response["body"])
            assert response["statusCode"] in ((400, 404, 405, 413) if "error" in answer else (200,))
            if route == ("POST", "/score") and not is_encoded:
                _assert_answers(body, answer)
        case _:
            _assert_answers(json.dumps(event), response)


def _assert_answers(body, answer):
    if "error" in answer:
        assert answer["error"]["code"] in _CALLERS_FAULTS
        assert not _is_plain(body)
        return
    for review, result in zip(_reviews_in(body), answer["results"], strict=True):
        assert "aspects" in result or result["error"]["code"] in _CALLERS_FAULTS
        assert "aspects" in result or review != _GOOD


def _reviews_in(body):
    try:
        return parse_request(json.loads(body)).reviews
    except (ValueError, TypeError):
        return None


def _is_plain(body):
    """Sound, and with no list of aspects that the model might refuse."""
    return _reviews_in(body) is not None and not parse_request(json.loads(body)).aspects
