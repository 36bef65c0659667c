"""Spans of a review as a table's cells, and back. A spreadsheet may have edited either side meanwhile."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, repeat
from typing import NamedTuple

from aspectlite.files.table import is_blank
from aspectlite.results import Mention, Span

JOINT = " | "

Texts = Mapping[str | None, str]  # the review's cells by column, or its one text under None


class Place(NamedTuple):
    span: Span
    label: str  # a mention's


def words_cell(spans: Iterable[Span]) -> str | None:
    return JOINT.join(span.text for span in spans) or None


def offsets_cell(spans: Iterable[Span]) -> str | None:
    # Not "3-9", which a spreadsheet would turn into a date.
    return (
        " ".join(f"[{at.start}:{at.end}]{at.label if isinstance(at, Mention) else ''}" for at in spans)
        or None
    )


def columns_cell(spans: Iterable[Span]) -> str | None:
    """The column of each span, or the one that they are all in."""
    columns = [span.column for span in spans if span.column is not None]
    return JOINT.join(columns if len(set(columns)) > 1 else columns[:1]) or None


def read_places(offsets: object, columns: object, texts: Texts) -> list[Place]:
    places = []
    found = re.findall(r"\[(\d+):(\d+)\](\w*)", offsets) if isinstance(offsets, str) else ()
    for (start, end, label), column in zip(found, _columns(columns, texts), strict=False):
        if int(end) <= len(text := texts.get(column, "")):  # a workbook cuts a very long text
            places.append(
                Place(Span(text[int(start) : int(end)], int(start), int(end), column=column), label)
            )
    return places


def read_evidence(words: object, offsets: object, columns: object, texts: Texts) -> tuple[Span, ...]:
    """At its offsets if the words still stand there. Otherwise wherever they alone can stand."""
    if is_blank(words):
        return ()
    spans = tuple(place.span for place in read_places(offsets, columns, texts))
    if words_cell(spans) == str(words):
        return spans
    pieces = list(zip(str(words).split(JOINT), _columns(columns, texts), strict=False))
    return tuple(
        span
        for column, text in texts.items()
        for span in _searched([piece for piece, where in pieces if where == column and piece], text, column)
    )


def _columns(cell: object, texts: Texts) -> Iterable[str | None]:
    if is_blank(cell) or None in texts or len(texts) == 1:
        return repeat(next(iter(texts), None))
    names = sorted(map(str, texts), key=len, reverse=True)  # a name may itself hold the joint
    return cycle(re.findall("|".join(map(re.escape, names)), str(cell)))


def _searched(pieces: Sequence[str], text: str, column: str | None) -> list[Span]:
    """The pieces are in order, so one is sure where the earliest and the latest fit agree."""
    starts = [_starts(text, piece) for piece in pieces]
    earliest, latest, end, start = [], [], 0, len(text)
    for piece, found in zip(pieces, starts, strict=True):
        earliest.append(at := next((at for at in found if at >= end), None))
        end = end if at is None else at + len(piece)
    for piece, found in zip(reversed(pieces), reversed(starts), strict=True):
        latest.append(at := next((at for at in reversed(found) if at + len(piece) <= start), None))
        start = start if at is None else at
    fits = zip(pieces, earliest, reversed(latest), strict=True)
    return [
        Span(piece, at, at + len(piece), column=column)
        for piece, at, last in fits
        if at is not None and at == last
    ]


def _starts(text: str, words: str) -> list[int]:
    """As whole words, if they stand so anywhere."""
    found, start = [], -1
    while (start := text.find(words, start + 1)) >= 0:
        found.append(start)
    whole = [
        at
        for at in found
        if not (text[at - 1 : at].isalnum() or text[at + len(words) : at + len(words) + 1].isalnum())
    ]
    return whole or found
