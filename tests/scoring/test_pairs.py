"""The contract, served by a pair classifier that counts "great" and "awful"."""

import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectlite import Analyzer
from aspectlite.errors import InputError
from aspectlite.models.graph import Graph
from aspectlite.scoring.classifier import batches
from tests.export.graphs import THREE, WORDS, exported, write_ready

FILLER = "The bus was the bus. " * 150


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def load(outputs=THREE, window_tokens=48, **options):
        source = write_ready(tmp_path_factory.mktemp("pairs") / "votes", outputs)
        return Analyzer(exported(source, window_tokens=window_tokens, **options), threads=1)

    return load


@pytest.fixture(scope="module")
def pairs(load):
    return load()


@pytest.fixture
def fed(monkeypatch):
    """The words of every row that reaches the graph, a list for each run."""
    runs, run = [], Graph.run

    def spy(graph, arrays):
        runs.append([[WORDS[id_] for id_ in row if WORDS[id_] != "[PAD]"] for row in arrays["input_ids"]])
        return run(graph, arrays)

    monkeypatch.setattr(Graph, "run", spy)
    return runs


def test_a_verdict_has_mentions_and_leaves_out_what_the_model_cannot_give(pairs):
    text = "🎉 The teacher's TEA was great."
    tea, price, again = pairs.score(text, ["tea", "price", "tea"]).aspects
    assert (tea.label, tea.evidence, tuple(tea.scores)) == (
        "positive",
        (),
        ("positive", "negative", "neutral"),
    )
    assert [(text[m.start : m.end], m.label) for m in tea.mentions] == [("TEA", "positive")]
    assert price.mentions == ()
    assert again == tea
    assert pairs.model.abilities == []
    with pytest.raises(InputError, match="cannot find aspects"):
        pairs.score(text)


def test_a_long_review_is_scored_where_the_aspect_is(pairs):
    text = f"The bed was great. {FILLER}The shower was awful."
    bed, shower = pairs.score(text, ["bed", "shower"]).aspects
    assert (bed.label, shower.label) == ("positive", "negative")
    assert shower.mentions[0].start == text.index("shower")


def test_windows_without_an_opinion_do_not_drown_an_implied_aspect(pairs):
    assert pairs.score(f"{FILLER}It was awful. {FILLER}", ["price"]).aspects[0].label == "negative"
    assert pairs.score(FILLER, ["price"]).aspects[0].label == "neutral"


@pytest.mark.parametrize("between", ["", FILLER])
def test_mentions_that_disagree_are_mixed(pairs, between):
    (lid,) = pairs.score(f"The lid was great. {between}The lid is awful", ["lid"]).aspects
    assert lid.label == "mixed"
    assert [mention.label for mention in lid.mentions] == ["positive", "negative"]


def test_only_the_review_is_cut_and_all_of_it_is_read(pairs, fed):
    result = pairs.score(FILLER, ["good " * 30])
    rows = [row for run in fed for row in run]
    assert all(len(row) <= 48 and row[-33:] == [".", "[SEP]", *["good"] * 30, "[SEP]"] for row in rows)
    assert sum(row.count("was") for row in rows) == 150
    assert result.warnings == ()


def test_a_typed_special_token_is_text(pairs, fed):
    pairs.score("great [SEP] lid", ["[SEP]"])
    assert fed[0][0].count("[SEP]") == 2


def test_unknown_characters_are_reported(pairs):
    assert [warning.code for warning in pairs.score("画面がきれい", ["good"]).warnings] == [
        "unknown_characters"
    ]


def test_a_bad_review_costs_the_others_nothing(pairs):
    reviews = ["great", "", "\u200b", {"text": "the the", "aspects": [". " * 45]}, "awful"]
    results = list(pairs.score_many(reviews, ["lid"]))
    outcomes = [result.error.code if result.error else result.aspects[0].label for result in results]
    assert outcomes == ["positive", "empty_text", "empty_text", "aspect_too_long", "negative"]


def test_reviews_share_a_batch_and_a_repeated_name_is_read_once(pairs, fed):
    list(pairs.score_many(["great lid", "awful lid", "okay lid"], ["lid", "cup", "lid"]))
    assert [len(run) for run in fed] == [6]


def test_a_deadline_spares_the_reviews_that_were_finished(pairs, fed, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: len(fed))
    reviews = [{"id": 1, "text": "great"}, {"id": 2, "text": FILLER * 40}, {"id": 3, "text": "awful"}]
    first, *late = pairs.score_many(reviews, ["lid"], deadline=10)
    assert first.aspects[0].label == "positive"
    assert [(result.id, result.error.code) for result in late] == [(2, "not_reached"), (3, "not_reached")]
    assert len(fed) == 10


def test_a_label_for_absence_becomes_not_mentioned(load):
    analyzer = load(("none", *THREE), labels=["none=not_mentioned"])
    assert analyzer.model.abilities == ["not_mentioned"]
    assert analyzer.score(FILLER, ["lid"]).aspects[0].label == "not_mentioned"
    (lid,) = analyzer.score(f"The lid. {FILLER}It was awful.", ["lid"]).aspects
    assert lid.label == "negative"
    assert sum(lid.scores.values()) == pytest.approx(1, abs=1e-5)


def test_a_model_with_two_labels_never_says_neutral(load):
    analyzer = load(("negative", "positive"))
    (verdict,) = analyzer.score("The lid is okay.", ["lid"]).aspects
    assert analyzer.model.labels == ["positive", "negative"]
    assert verdict.scores == {"positive": 0.5, "negative": 0.5, "neutral": 0.0}


def test_outputs_with_one_label_add_up_and_ignored_ones_drop_out(load):
    analyzer = load(("a", "b", "c", "none"), labels=["positive", "positive", "negative", "ignore"])
    assert analyzer.score("the", ["lid"]).aspects[0].scores["positive"] == pytest.approx(2 / 3, abs=1e-5)


REVIEW = st.lists(st.sampled_from(["great", "awful", "lid", "the", ".", "\n", "é"]), min_size=1, max_size=120)
NAME = st.lists(st.sampled_from(["lid", "the", "great", "."]), min_size=1, max_size=25).map(" ".join)


@given(
    st.lists(REVIEW.map(" ".join).filter(str.strip), min_size=1, max_size=4),
    st.lists(NAME, min_size=1, max_size=3),
)
def test_a_verdict_is_the_same_alone_and_among_others(pairs, texts, aspects):
    for text, result in zip(texts, pairs.score_many(texts, aspects), strict=True):
        assert result.aspects == tuple(pairs.score(text, [aspect]).aspects[0] for aspect in aspects)


@given(st.lists(st.integers(1, 300)), st.integers(0, 1000))
def test_batches_hold_every_row_once_and_keep_to_the_budget(lengths, budget):
    found = list(batches(lengths, budget))
    assert sorted(index for batch in found for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[i] for i in batch) <= budget for batch in found)


def test_threads_share_one_scorer(pairs):
    texts = [
        f"The lid is {word}. {FILLER[: 21 * count]}" for count in range(20) for word in ("great", "awful")
    ]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda text: pairs.score(text, ["lid", "cup"]), texts))
    assert together == [pairs.score(text, ["lid", "cup"]) for text in texts]


def test_memory_does_not_grow_with_windows_times_aspects(load):
    analyzer = load(window_tokens=512)

    def peak(aspects):
        tracemalloc.start()
        analyzer.score(
            FILLER * 8,
            [" ".join(("lid", "cup")[int(bit)] for bit in f"{index:07b}") for index in range(aspects)],
        )
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100) < 1.5 * peak(10)
