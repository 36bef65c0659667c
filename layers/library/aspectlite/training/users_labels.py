"""Checks that a user's labels can teach something, and holds some of them out."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from aspectlite.errors import InputError
from aspectlite.evaluation.labels import CONFLICT, Labelled
from aspectlite.text.words import fold

MIN_REVIEWS = 20
_MAX_CONTRADICTED = 0.1

Question = str | tuple[int, int]  # an aspect's name, or a term's place


class Split(NamedTuple):
    training: list[Labelled]
    held_out: list[Labelled]
    contradictions: list[str]  # a message for each question that was left out


def split_labels(rows: Sequence[Labelled], held_out_share: float, seed: int) -> Split:
    """All the rows of one text land on the same side, so the held-out figures are about unseen texts."""
    answers: dict[tuple[str, Question], dict[str, int]] = {}
    for row in rows:
        for question, label in _labels(row):
            answers.setdefault((row.text, question), {}).setdefault(label, row.row)
    contradicted = {key: _told(key[1], labels) for key, labels in answers.items() if len(labels) > 1}
    if len(contradicted) > _MAX_CONTRADICTED * len(answers):
        raise InputError(
            "contradictory_labels",
            f"{len(contradicted):,} of the {len(answers):,} labels are contradicted. The first: "
            f"{next(iter(contradicted.values()))}",
        )

    reviews: dict[str, Labelled] = {}
    for row in rows:
        aspects = {
            name: label for name, label in row.aspects.items() if (row.text, _key(name)) not in contradicted
        }
        terms = [term for term in row.terms or () if (row.text, (term.start, term.end)) not in contradicted]
        earlier = reviews.get(row.text, Labelled(row.text))
        all_terms = tuple(dict.fromkeys([*(earlier.terms or ()), *terms]))
        is_marked = row.terms is not None or earlier.terms is not None
        reviews[row.text] = replace(
            earlier,
            aspects={**earlier.aspects, **aspects},
            terms=all_terms if is_marked else None,
            evidence={**earlier.evidence, **row.evidence},
        )
    _check_enough(list(reviews.values()))

    alike: dict[str, list[Labelled]] = {}
    for review in reviews.values():
        alike.setdefault(_key(review.text), []).append(review)
    groups = random.Random(seed).sample(list(alike.values()), len(alike))
    held = max(1, round(held_out_share * len(groups)))
    training, held_out = (
        [review for group in side for review in group] for side in (groups[held:], groups[:held])
    )
    return Split(training, held_out, list(contradicted.values()))


def _check_enough(reviews: Sequence[Labelled]) -> None:
    taught = [
        (_key(review.text), label) for review in reviews for _, label in _labels(review) if label != CONFLICT
    ]
    texts, labels = {text for text, _ in taught}, {label for _, label in taught}
    if len(texts) < MIN_REVIEWS:
        raise InputError(
            "too_few_labels",
            f"Too few labels: training needs at least {MIN_REVIEWS} different labelled reviews, "
            f"and there are {len(texts)}. A few hundred work well.",
        )
    if len(labels) == 1:
        raise InputError(
            "too_few_labels",
            f"Every label is {labels.pop()}, so the model would learn to say nothing else. Add other labels.",
        )


def _labels(review: Labelled) -> Iterator[tuple[Question, str]]:
    yield from ((_key(name), label) for name, label in review.aspects.items())
    yield from (((term.start, term.end), term.label) for term in review.terms or ())


def _key(text: str) -> str:
    return " ".join(fold(text).split())


def _told(question: Question, rows_by_label: dict[str, int]) -> str:
    subject = f'"{question}"' if isinstance(question, str) else f"the term at {question[0]} to {question[1]}"
    sides = " but ".join(f"{label} in row {row}" for label, row in rows_by_label.items())
    return f"for the same text, {subject} is {sides}. Keep one of them, or label it mixed."
