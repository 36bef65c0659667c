"""Draws an epoch's rows from a set, and varies them."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from aspectlite.evaluation.labels import Labelled, Term
from aspectlite.text.sentences import sentences
from aspectlite.training.examples import UNLABELLED

_CUT_INTO_SENTENCES = 0.3
_JOIN_TWO = 0.2
_ASK_A_STRANGER = 0.5
_SHORT = 200  # characters; a longer review may well imply a stranger's term


def draw(rows: Sequence[Labelled], times: float, chance: random.Random) -> Iterator[Labelled]:
    """Each row about `times` times. Rows with terms may be cut, joined or asked about an absent term."""
    drawn = [row for _ in range(math.ceil(times)) for row in chance.sample(rows, len(rows))]
    del drawn[round(times * len(rows)) :]
    strangers = [row.text[term.start : term.end] for row in rows for term in row.terms or ()]
    while drawn:
        row = drawn.pop()
        if row.terms is None:
            yield row
        elif any(term.opinions for term in row.terms) and chance.random() < _CUT_INTO_SENTENCES:
            yield from _sentences(row)
        elif drawn and not row.aspects and chance.random() < _JOIN_TWO:
            yield _joined(row, drawn.pop())
        elif strangers and len(row.text) < _SHORT and chance.random() < _ASK_A_STRANGER:
            yield _asked_about(row, chance.choice(strangers))
        else:
            yield row


def _sentences(row: Labelled) -> Iterator[Labelled]:
    """The sentences that hold a term together with its opinions."""
    for first, last in sentences(row.text):
        terms = tuple(
            _shifted(term, -first)
            for term in row.terms or ()
            if all(first <= start and end <= last for start, end in [(term.start, term.end), *term.opinions])
        )
        if terms:
            yield Labelled(row.text[first:last], terms=terms)


def _joined(first: Labelled, second: Labelled) -> Labelled:
    later = (_shifted(term, len(first.text) + 1) for term in second.terms or ())
    return Labelled(f"{first.text} {second.text}", terms=(*(first.terms or ()), *later))


def echoes(text: str, name: str) -> bool:
    """Whether the text holds the start of any of the name's words, and so may well mention it."""
    return any(word[:4] in text.lower() for word in name.lower().split())


def _asked_about(row: Labelled, stranger: str) -> Labelled:
    if echoes(row.text, stranger):
        return row
    # No label: the text may imply the term without spelling it, and a teacher can tell.
    return replace(row, aspects={stranger: UNLABELLED, **row.aspects})


def _shifted(term: Term, by: int) -> Term:
    opinions = tuple((start + by, end + by) for start, end in term.opinions)
    return Term(term.start + by, term.end + by, term.label, opinions)
