"""Cuts a review down to the part that matters, and marks its evidence."""

import re
from itertools import groupby
from typing import Literal, NamedTuple

from aspectlite.results import Verdict
from aspectlite.text.words import NameFinder

Mark = Literal["", "mention", "evidence"]

SENTENCE_END = re.compile(r"[.!?…]+[\"'”)]*\s+|\n+")


class Piece(NamedTuple):
    text: str
    mark: Mark = ""


def excerpt(text: str, verdict: Verdict, length: int) -> list[Piece]:
    """The whole review if it is within `length`, or else that much around the verdict's words."""
    return _marked(text, verdict, *_around(text, _anchor(text, verdict), 0, len(text), length))


def sentence(text: str, verdict: Verdict, length: int) -> list[Piece]:
    """The sentence that holds the verdict's words, cut to `length`."""
    anchor = _anchor(text, verdict)
    return _marked(text, verdict, *_around(text, anchor, *sentence_around(text, anchor), length))


def sentence_around(text: str, place: int) -> tuple[int, int]:
    breaks = [match.end() for match in SENTENCE_END.finditer(text)]
    start = max((one for one in breaks if one <= place), default=0)
    end = min((one for one in breaks if one > place), default=len(text))
    return start, len(text[:end].rstrip())


def _mentions(text: str, verdict: Verdict) -> list[tuple[int, int]]:
    """A file with a column per aspect keeps no mentions, so they are found again."""
    return [(one.start, one.end) for one in verdict.mentions] or NameFinder(text).find(verdict.aspect)


def _anchor(text: str, verdict: Verdict) -> int:
    """Where the evidence is, which is what a quote is for; of many pieces, the one nearest the name."""
    near = next((start for start, _ in _mentions(text, verdict)), 0)
    return min((span.start for span in verdict.evidence), key=lambda start: abs(start - near), default=near)


def _around(text: str, anchor: int, first: int, last: int, length: int) -> tuple[int, int]:
    start = max(first, min(anchor - length // 2, last - length))
    end = min(last, start + length)
    if start > first:
        start = max(start, text.find(" ", start, anchor) + 1)
    if end < last and (space := text.rfind(" ", anchor + length // 4, end)) > 0:
        end = space
    return start, end


def _marked(text: str, verdict: Verdict, start: int, end: int) -> list[Piece]:
    # A mark for each character, since mentions and evidence may overlap.
    marks: dict[int, Mark] = {}
    for first, last in _mentions(text, verdict):
        marks |= dict.fromkeys(range(max(first, start), min(last, end)), "mention")
    for span in verdict.evidence:
        marks |= dict.fromkeys(range(max(span.start, start), min(span.end, end)), "evidence")
    pieces = [Piece("… ")] if text[:start].strip() else []
    for mark, places in groupby(range(start, end), lambda place: marks.get(place, "")):
        pieces.append(Piece("".join(text[place] for place in places), mark))
    return [*pieces, Piece(" …")] if text[end:].strip() else pieces
