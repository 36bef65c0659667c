"""Joins the labels that several rows give to one text, and sets aside those that contradict each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aspectlite.errors import InputError
from aspectlite.evaluation.labels import Labelled
from aspectlite.text.words import name_key

_MAX_CONTRADICTED = 0.1

Question = str | tuple[int, int]  # an aspect's name, or a term's place


def one_for_each_text(rows: Sequence[Labelled]) -> tuple[list[Labelled], list[str]]:
    """The reviews, and a message for each question that was left out."""
    answers: dict[tuple[object, Question], dict[str, int]] = {}
    for row in rows:
        for question, label in questions(row):
            answers.setdefault((row.content, question), {}).setdefault(label, row.row)
    contradicted = {key: _told(key[1], labels) for key, labels in answers.items() if len(labels) > 1}
    if len(contradicted) > _MAX_CONTRADICTED * len(answers):
        raise InputError(
            "contradictory_labels",
            f"{len(contradicted):,} of the {len(answers):,} labels are contradicted. The first: "
            f"{next(iter(contradicted.values()))}",
        )

    reviews: dict[object, Labelled] = {}
    for row in rows:
        text = row.content
        aspects = {
            name: label for name, label in row.aspects.items() if (text, name_key(name)) not in contradicted
        }
        terms = [term for term in row.terms or () if (text, (term.start, term.end)) not in contradicted]
        earlier = reviews.get(text, Labelled(row.text, parts=row.parts))
        all_terms = tuple(dict.fromkeys([*(earlier.terms or ()), *terms]))
        is_marked = row.terms is not None or earlier.terms is not None
        reviews[text] = replace(
            earlier,
            aspects={**earlier.aspects, **aspects},
            terms=all_terms if is_marked else None,
            evidence={**earlier.evidence, **row.evidence},
            meanings={**earlier.meanings, **row.meanings},
            is_random=earlier.is_random or row.is_random,
        )
    return list(reviews.values()), list(contradicted.values())


def questions(review: Labelled) -> Iterator[tuple[Question, str]]:
    """Each with its label."""
    yield from ((name_key(name), label) for name, label in review.aspects.items())
    yield from (((term.start, term.end), term.label) for term in review.terms or ())


def _told(question: Question, rows_by_label: dict[str, int]) -> str:
    subject = f'"{question}"' if isinstance(question, str) else f"the term at {question[0]} to {question[1]}"
    sides = " but ".join(f"{label} in row {row}" for label, row in rows_by_label.items())
    return f"for the same text, {subject} is {sides}. Keep one of them, or label it mixed."
