"""One aspect, on made-up states in which the blind spot and the false alarm each have a place."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectlite.evaluation import metrics
from aspectlite.scoring.lessons import corrected
from aspectlite.scoring.verdicts import Reading
from aspectlite.teaching.aspect import learn_aspect
from aspectlite.teaching.listening import Example, Window
from aspectlite.teaching.regression import fit, sigmoid
from aspectlite.teaching.trust import stand_ins_wanted

# For each kind of review: its share, its label, and the model's log odds of a mention.
KINDS = [
    (0.15, "negative", 2),
    (0.07, "negative", -1.5),
    (0.05, "not_mentioned", 1),
    (0.73, "not_mentioned", -3),
]


def population(size, seed):
    chance = np.random.default_rng(seed)
    examples = []
    for number, kind in enumerate(chance.choice(len(KINDS), size, p=[share for share, *_ in KINDS])):
        _, label, log_odds = KINDS[kind]
        state = (chance.normal(size=24) + 4 * np.eye(24)[kind]).astype(np.float32)
        reading = Reading((0.1, 0.8, 0.1), float(sigmoid(log_odds + chance.normal())))
        examples.append(Example(label, False, "lid", [Window(str(number), state, reading)], []))
    return examples


POOL, UNSEEN = population(600, seed=1), population(1500, seed=2)


def is_wrong(example):
    return (example.loudest.reading.presence > 0.5) == (example.label == "not_mentioned")


def gain(examples):
    lesson = learn_aspect(examples).lesson
    weights = lesson.weights if lesson else np.zeros((3, 25))
    gold = {row for row, one in enumerate(UNSEEN) if one.label != "not_mentioned"}
    before, after = (
        metrics.f1(
            {row for row, one in enumerate(UNSEEN) if one.verdict(trial).label != "not_mentioned"}, gold
        )
        for trial in (weights * 0, weights)
    )
    return after - before


def test_a_random_sample_mends_both_kinds_of_mistake():
    assert gain(POOL[:200]) > 0.15


@pytest.mark.parametrize(
    "is_labelled",
    [
        lambda row, one: row < 10,
        lambda row, one: row < 25,
        lambda row, one: one.label == "negative",
        lambda row, one: one.label == "not_mentioned",
        lambda row, one: one.label == "negative" or row < 10,
        lambda row, one: one.loudest.reading.presence > 0.5,
        lambda row, one: is_wrong(one),
        lambda row, one: is_wrong(one) or row < 20,
    ],
    ids=["ten", "few", "mentions", "silences", "mostly mentions", "found", "mistakes", "mostly mistakes"],
)
def test_labels_that_are_few_one_sided_or_picked_wreck_nothing(is_labelled):
    assert gain([one for row, one in enumerate(POOL) if is_labelled(row, one)]) > -0.02


def test_mistakes_alone_teach_when_other_reviews_stand_in_for_the_right_answers():
    mistakes = list(filter(is_wrong, POOL))
    assert learn_aspect(mistakes).outcome == "only_mistakes"
    others = [Example(None, False, "lid", one.windows, []) for one in POOL if not is_wrong(one)]
    assert gain(mistakes + others[: stand_ins_wanted(mistakes)]) > 0.1
    assert stand_ins_wanted(POOL) == 0


def test_labels_that_the_states_cannot_explain_give_no_lesson():
    right = [one for one in POOL if not is_wrong(one)][:200]
    assert learn_aspect(right)[:2] == ("no_gain", None)


def test_the_fit_finds_the_optimum_where_the_model_is_sure_and_wrong():
    chance = np.random.default_rng(0)
    for rows in (10, 200):
        features, targets = 5 * chance.normal(size=(rows, 20)), chance.integers(2, size=rows).astype(float)
        offsets = 20 * (1 - 2 * targets)
        found = fit(features, offsets, targets, np.ones(rows))
        gradient = features.T @ (sigmoid(offsets + features @ found) - targets) + found
        assert np.abs(gradient).max() < 0.2


@given(
    st.lists(st.floats(0, 1), min_size=3, max_size=3).filter(lambda shares: sum(shares) > 0.01),
    st.floats(0, 1),
    st.lists(st.floats(-1e4, 1e4), min_size=3, max_size=3),
)
def test_a_corrected_reading_is_still_probabilities(shares, presence, shifts):
    reading = Reading(tuple(share / sum(shares) for share in shares), presence)
    sentiment, presence = corrected(reading, shifts)
    assert sum(sentiment) == pytest.approx(1)
    assert all(0 <= share <= 1 for share in (*sentiment, presence))
    assert corrected(reading, [0, 0, 0]).sentiment == pytest.approx(reading.sentiment, abs=1e-9)
