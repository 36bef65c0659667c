"""The figures by which answers are compared with labels."""

from collections.abc import Hashable, Sequence
from collections.abc import Set as AbstractSet
from statistics import fmean
from typing import NamedTuple

CALIBRATION_BINS = 10


class Answer(NamedTuple):
    gold: str
    label: str
    confidence: float


class Bin(NamedTuple):
    size: int
    confidence: float
    accuracy: float


def f1(found: AbstractSet[Hashable], gold: AbstractSet[Hashable]) -> float:
    return 2 * len(found & gold) / (len(found) + len(gold)) if found or gold else 1.0


def retrieval(found: AbstractSet[Hashable], gold: AbstractSet[Hashable]) -> dict[str, float]:
    """A share of nothing is 0."""
    hits = len(found & gold)
    return {"precision": hits / max(len(found), 1), "recall": hits / max(len(gold), 1), "f1": f1(found, gold)}


def accuracy(answers: Sequence[Answer]) -> float:
    return fmean(answer.label == answer.gold for answer in answers)


def label_f1(answers: Sequence[Answer], labels: AbstractSet[str]) -> float:
    """The F1 of telling these labels, taken as one, from all others."""
    return f1(
        {index for index, answer in enumerate(answers) if answer.label in labels},
        {index for index, answer in enumerate(answers) if answer.gold in labels},
    )


def macro_f1(answers: Sequence[Answer]) -> float:
    return fmean(label_f1(answers, {label}) for label in {answer.gold for answer in answers})


def reliability(answers: Sequence[Answer]) -> list[Bin]:
    """How often the answers are right, in equal bands of confidence."""
    bands: dict[int, list[Answer]] = {}
    for answer in answers:
        bands.setdefault(min(int(answer.confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1), []).append(
            answer
        )
    return [
        Bin(len(band), fmean(answer.confidence for answer in band), accuracy(band))
        for _, band in sorted(bands.items())
    ]


def calibration_error(answers: Sequence[Answer]) -> float:
    return sum(band.size * abs(band.accuracy - band.confidence) for band in reliability(answers)) / len(
        answers
    )
