"""Checks that a user's labels can teach something, and holds some of them out."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from aspectlite.errors import InputError
from aspectlite.evaluation.agreement import one_for_each_text, questions
from aspectlite.evaluation.labels import CONFLICT, Labelled
from aspectlite.request import Review
from aspectlite.scoring.passages import passages
from aspectlite.text.words import name_key

MIN_REVIEWS = 20


class Split(NamedTuple):
    training: list[Labelled]
    held_out: list[Labelled]
    contradictions: list[str]  # a message for each question that was left out


def split_labels(rows: Sequence[Labelled], held_out_share: float, seed: int) -> Split:
    """All the rows of one text land on the same side, so the held-out figures are about unseen texts."""
    reviews, contradictions = one_for_each_text([row for row in rows if row.aspects or row.terms is not None])
    _check_enough(reviews)

    alike: dict[str, list[Labelled]] = {}
    for review in reviews:
        alike.setdefault(name_key(review.text), []).append(review)
    groups = random.Random(seed).sample(list(alike.values()), len(alike))
    held = max(1, round(held_out_share * len(groups)))
    training, held_out = (
        [review for group in side for review in group] for side in (groups[held:], groups[:held])
    )
    return Split(list(map(_as_read, training)), held_out, contradictions)


def _check_enough(reviews: Sequence[Labelled]) -> None:
    taught = [
        (name_key(review.text), label)
        for review in reviews
        for _, label in questions(review)
        if label != CONFLICT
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


def _as_read(review: Labelled) -> Labelled:
    """With the headings and the descriptions that the model will read when it scores."""
    wordings = {name: review.aspect(name).wording for name in review.aspects}
    return replace(
        review,
        text="\n".join(passage.text for passage in passages(Review(review.text, (), parts=review.parts))),
        aspects={wordings[name]: label for name, label in review.aspects.items()},
        evidence={wordings[name]: places for name, places in review.evidence.items() if name in wordings},
    )
