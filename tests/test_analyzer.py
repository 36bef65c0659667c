import dataclasses
import json
import time
from itertools import count, islice
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectlite import Analyzer, InputError
from aspectlite.aspects import MAX_ASPECTS
from aspectlite.request import MAX_TEXT_CHARACTERS

REVIEW = "Sharp screen, but the battery is terrible and the courier left the box in the rain."
NAMES = ["screen", "battery", "battery life", "delivery", "price", "value for money", "box", "Wi-Fi range"]


@pytest.fixture(scope="module")
def tiny(tiny_model):
    return Analyzer(tiny_model)


def test_a_result_has_the_contracts_shape(analyzer):
    [result] = analyzer.score_many([{"id": "r1", "text": REVIEW, "stars": 2}], ["screen"])
    shown = json.loads(json.dumps(result.to_dict()))
    [verdict] = shown.pop("aspects")
    scores = verdict.pop("scores")
    assert shown == {"id": "r1"}
    assert list(scores) == ["positive", "negative", "neutral", "not_mentioned"]
    assert verdict == {
        "aspect": "screen",
        "label": "positive",
        "confidence": scores["positive"],
        "mentions": [{"text": "screen", "start": 6, "end": 12, "label": "positive"}],
        "evidence": [{"text": "Sharp", "start": 0, "end": 5}],
    }
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.id = "r2"


@pytest.mark.parametrize("aspects", [None, []])
def test_aspects_are_discovered_in_the_order_of_the_text(analyzer, aspects):
    result = analyzer.score("The pizza was delicious but the waiter was rude.", aspects)
    assert [(one.aspect, one.label) for one in result.aspects] == [
        ("pizza", "positive"),
        ("waiter", "negative"),
    ]


def test_mentions_that_disagree_are_mixed(analyzer):
    text = "The food at lunch was absolutely delicious. At dinner the food was cold and disgusting."
    [verdict] = analyzer.score(text, ["food"]).aspects
    assert [mention.label for mention in verdict.mentions] == ["positive", "negative"]
    assert verdict.label == "mixed"
    assert verdict.confidence >= analyzer.model.mixed_threshold


def test_windows_that_disagree_are_mixed(analyzer):
    text = "The staff were wonderful. " + "We took the bus into town. " * 60 + "The staff were horribly rude."
    assert analyzer.score(text, ["staff"]).aspects[0].label == "mixed"


def test_mentions_are_whole_words_in_any_case(tiny):
    [verdict] = tiny.score(
        "BATTERY LIFE, battery-life and battery  life; battery lifetime.", ["Battery life"]
    ).aspects
    assert [mention.text for mention in verdict.mentions] == ["BATTERY LIFE", "battery-life", "battery  life"]


def test_a_reviews_own_aspects_replace_the_requests_and_a_repeat_is_answered_twice(tiny):
    own, inherited = tiny.score_many([{"text": REVIEW, "aspects": ["box", "box"]}, REVIEW], ["price"])
    assert [verdict.aspect for verdict in own.aspects] == ["box", "box"]
    assert [verdict.aspect for verdict in inherited.aspects] == ["price"]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(NAMES), min_size=1, max_size=8), st.integers(1, 14))
def test_an_aspect_scores_the_same_alone_or_among_others(analyzer, names, repeats):
    text = f"{REVIEW} " * (repeats if repeats > 12 else 1)
    assert analyzer.score(text, names).aspects[-1] == analyzer.score(text, names[-1:]).aspects[0]


def test_the_most_aspects_allowed_score_as_each_does_alone(analyzer):
    names = [f"{NAMES[n % len(NAMES)]} {n}" for n in range(MAX_ASPECTS)]
    verdicts = analyzer.score(REVIEW, names).aspects
    for index in (0, 99, MAX_ASPECTS - 1):
        assert verdicts[index] == analyzer.score(REVIEW, [names[index]]).aspects[0]


def test_the_longest_text_allowed_is_read_to_its_end(tiny):
    text = ("word " * MAX_TEXT_CHARACTERS)[: MAX_TEXT_CHARACTERS - 4] + " lid"
    assert tiny.score(text, ["lid"]).aspects[0].mentions[0].end == MAX_TEXT_CHARACTERS


def test_a_typed_special_token_is_text(tiny):
    [verdict] = tiny.score("Good [SEP] key [CLS]", ["[SEP]"]).aspects
    assert [mention.text for mention in verdict.mentions] == ["[SEP]"]
    assert verdict.scores != tiny.score("Good [PAD] key [CLS]", ["[SEP]"]).aspects[0].scores


def test_a_text_that_the_vocabulary_cannot_spell_has_a_warning(tiny):
    result = tiny.score("배송이 빠르고 품질도 좋아요", ["price"], language="any")
    assert [warning.code for warning in result.warnings] == ["unknown_characters"]


@pytest.mark.parametrize(
    ("review", "code", "named"),
    [
        (7, "wrong_type", "review"),
        ({"text": 7}, "wrong_type", '"text"'),
        ({"text": None}, "missing_text", '"text"'),
        ({"txet": "Fine."}, "missing_text", '"txet"'),
        ({"text": "\u200b\ufeff"}, "empty_text", '"text"'),
        ({"text": "Cut \ud83d"}, "invalid_unicode", "index 4"),
        ({"text": "a" * (MAX_TEXT_CHARACTERS + 1)}, "text_too_long", "200,000"),
        ({"text": "Fine.", "aspcets": ["price"]}, "unknown_field", '"aspects"'),
        ({"text": "Fine.", "aspects": "price"}, "wrong_type", '"aspects"'),
        ({"text": "Fine.", "aspects": ["price", " "]}, "empty_aspect", '"aspects"[1]'),
        ({"text": "Fine.", "aspects": ["a" * 201]}, "aspect_too_long", '"aspects"[0]'),
        ({"text": "Fine.", "aspects": ["a"] * (MAX_ASPECTS + 1)}, "too_many_aspects", "250"),
        ({"text": "a " * 1000, "aspects": ["a"] * 200}, "too_many_mentions", '"text"'),
        ({"text": "Fine.", "aspects": ["배송"]}, "unreadable_aspect", "ubc30"),
        ({"text": "Fine.", "aspects": ["\u200b"]}, "unreadable_aspect", "u200b"),
        ({"text": "Fine.", "aspects": ["so " * 65]}, "aspect_too_long", "65 tokens"),
        ({"text": "Fine.", "aspects": [{"nmae": "a"}]}, "unknown_field", '"name"'),
        ({"text": "Fine.", "aspects": [{"literal": True}]}, "missing_field", '"name"'),
        ({"text": "Fine.", "aspects": [{"name": "a", "literal": "no"}]}, "wrong_type", '"literal"'),
        ({"text": "Fine.", "aspects": [{"name": "a", "other_names": "b"}]}, "wrong_type", '"other_names"'),
        ({"text": ["Fine."]}, "wrong_type", '"text"'),
        ({"text": [{"column": "Cons", "text": " "}]}, "empty_text", '"text"'),
        ({"text": "Livraison très lente et colis abîmé."}, "other_language", '"fr"'),
        ({"text": "Fine.", "id": float("nan")}, "wrong_type", '"id"'),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_review_costs_the_others_nothing(tiny, review, code, named):
    before, bad, after = tiny.score_many([REVIEW, review, REVIEW], ["box"])
    assert before == after == tiny.score(REVIEW, ["box"])
    assert bad.error.code == code
    assert named in bad.error.message
    assert bad.error.message.isascii()


def test_score_raises_what_score_many_returns(tiny):
    with pytest.raises(InputError) as raised:
        tiny.score(" ", ["box"])
    assert raised.value.code == "empty_text"
    with pytest.raises(InputError, match="use score"):
        tiny.score_many("one review")


@pytest.mark.parametrize("threads", [1, 3])
def test_an_endless_source_is_streamed_in_order(tiny_model, threads):
    results = Analyzer(tiny_model, threads=threads).score_many({"id": n, "text": "Fine."} for n in count())
    assert [result.id for result in islice(results, 200)] == list(range(200))


def test_reviews_past_the_deadline_say_so(tiny):
    [result] = tiny.score_many([{"id": 5, "text": REVIEW}], deadline=time.monotonic())
    assert (result.id, result.error.code) == (5, "not_reached")


@settings(max_examples=200)
@given(st.text(max_size=600), st.lists(st.text(min_size=1, max_size=12).filter(str.strip), max_size=3))
def test_any_text_gets_sound_offsets_and_scores(tiny, text, names):
    [result] = tiny.score_many([{"text": text, "aspects": names}], language="any")
    json.dumps(result.to_dict(), allow_nan=False)
    if result.error:
        assert result.error.code in ("empty_text", "unreadable_aspect")
    for verdict in result.aspects:
        assert sum(verdict.scores.values()) == pytest.approx(1, abs=1e-5)
        for span in (*verdict.mentions, *verdict.evidence):
            assert span.text == text[span.start : span.end] != ""


def test_discovery_stops_in_time_between_terms(analyzer, monkeypatch):
    """The clock stands still for the first check and the one pass of the model, and then jumps."""
    clock = iter([0, 0])
    monkeypatch.setattr("aspectlite.scoring.scorer.time", SimpleNamespace(monotonic=lambda: next(clock, 2)))
    analyzer = Analyzer(analyzer.folder, threads=1)
    [result] = analyzer.score_many(["The pizza was delicious but the waiter was rude."], deadline=1)
    assert result.error.code == "not_reached"
