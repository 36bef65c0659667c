"""Learns one aspect's lesson from its examples."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from aspectlite.results import SENTIMENTS, Verdict
from aspectlite.scoring.lessons import CHOICES, Array, Lesson
from aspectlite.teaching.choices import FOLDS, Cases, Flags, learn
from aspectlite.teaching.listening import Example
from aspectlite.teaching.trust import look_picked, mention_weights

MIN_LABELS = 10
_MIN_MENTIONS = 2
_MIN_OF_A_KIND = 5

Outcome = Literal["taught", "no_gain", "too_few", "one_sided", "only_mistakes", "literal"]


class Learnt(NamedTuple):
    outcome: Outcome
    lesson: Lesson | None
    # Each label, with the verdict before, and that of a lesson which did not see the label.
    trials: list[tuple[str, Verdict, Verdict]]


def learn_aspect(examples: Sequence[Example]) -> Learnt:
    """An example with no label stands in for the reviews that the model gets right."""
    # Dealt out in the order of their labels, so that each fold gets its share of a rare one.
    examples = sorted(examples, key=lambda example: (example.label or "", example.loudest.key))
    states = np.array([example.loudest.state for example in examples], float)
    folds = np.arange(len(examples)) % FOLDS
    readings = [example.loudest.reading for example in examples]
    presence = np.array([reading.presence for reading in readings])
    positive, negative, neutral = np.array([reading.sentiment for reading in readings]).T
    found = presence > 0.5
    best = np.array(SENTIMENTS)[np.argmax([positive, negative, neutral], axis=0)]
    given = np.array([example.label or "" for example in examples])
    labels = np.where(given == "", np.where(found, best, "not_mentioned"), given)
    could_be_picked = found & ~np.array([example.is_random for example in examples])

    def cases(yes: Array, no: Array, truth: Flags, rows: Flags) -> Cases:
        log_odds = np.log((yes + 1e-9) / (no + 1e-9))
        return Cases(states[rows], log_odds[rows], truth[rows], np.ones(rows.sum()), folds[rows])

    def sentiment(yes: Array, no: Array, label: str, among: Sequence[str], least: int) -> Array | None:
        rows, truth = np.isin(labels, among), labels == label
        is_enough = truth.sum() >= least and (rows & ~truth).sum() >= _MIN_OF_A_KIND
        shown = rows & could_be_picked
        if is_enough and not look_picked((yes > no)[shown], truth[shown]):
            return learn(cases(yes, no, truth, rows))
        return None

    mentioned = labels != "not_mentioned"
    outcome = _obstacle(found, mentioned)
    corrections: list[Array | None] = [None] * len(CHOICES)
    if outcome is None:
        everything = cases(presence, 1 - presence, mentioned, np.full(len(examples), True))
        corrections[0] = learn(everything._replace(weights=mention_weights(found, mentioned)), lift=True)
    corrections[1] = sentiment(neutral, positive + negative, "neutral", SENTIMENTS, least=0)
    corrections[2] = sentiment(negative, positive, "negative", ("positive", "negative"), _MIN_OF_A_KIND)

    nothing = np.zeros((FOLDS + 1, states.shape[1] + 1))
    *by_fold, weights = np.stack([nothing if one is None else one for one in corrections], axis=1)
    trials = [
        (example.label, example.verdict(weights * 0), example.verdict(by_fold[fold]))
        for example, fold in zip(examples, folds, strict=True)
        if example.label
    ]
    if not weights.any():
        return Learnt(outcome or "no_gain", None, trials)
    held_out = {
        window.key: window.shifts(by_fold[fold] - weights)
        for example, fold in zip(examples, folds, strict=True)
        if example.is_random
        for window in example.windows
    }
    return Learnt("taught", Lesson(examples[0].wording, weights, held_out), trials)


def _obstacle(found: Flags, mentioned: Flags) -> Outcome | None:
    if look_picked(found, mentioned):
        return "only_mistakes"
    if mentioned.sum() < _MIN_MENTIONS or (~mentioned).sum() < _MIN_OF_A_KIND:
        return "one_sided"
    return None
