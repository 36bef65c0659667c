"""Cuts a review down to the part that matters, and marks its evidence."""

from itertools import groupby
from typing import Literal, NamedTuple

from aspectlite.findings.find import Opinion
from aspectlite.findings.reviews import Review
from aspectlite.results import Verdict
from aspectlite.text.sentences import sentences
from aspectlite.text.words import NameFinder

Mark = Literal["", "mention", "evidence", "heading"]

_LONGEST_HEADING = 60
_SILENCE = Verdict("", "not_mentioned", 1.0, {})


class Piece(NamedTuple):
    text: str
    mark: Mark = ""


def excerpt(opinion: Opinion, length: int) -> list[Piece]:
    """The whole review if it is within `length`, or else that much around the verdict's words."""
    text, verdict = opinion.review.text, opinion.verdict or _SILENCE
    return _marked(opinion.review, verdict, *_around(text, _anchor(text, verdict), 0, len(text), length))


def sentence(opinion: Opinion, length: int) -> list[Piece]:
    """The sentence that holds the verdict's words, cut to `length`."""
    text, verdict = opinion.review.text, opinion.verdict or _SILENCE
    anchor = _anchor(text, verdict)
    start, end = next((one for one in sentences(text) if anchor < one[1]), (0, len(text)))
    return _marked(opinion.review, verdict, *_around(text, anchor, start, end, length))


def _mentions(text: str, verdict: Verdict) -> list[tuple[int, int]]:
    """A file with a column per aspect keeps no mentions, so they are found again."""
    kept = [(one.start, one.end) for one in verdict.mentions]
    return kept if kept or not verdict.aspect else NameFinder(text).find(verdict.aspect)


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


def _marked(review: Review, verdict: Verdict, start: int, end: int) -> list[Piece]:
    # A mark for each character, since mentions and evidence may overlap.
    text = review.text
    marks: dict[int, Mark] = {}
    for first, last in _mentions(text, verdict):
        marks |= dict.fromkeys(range(max(first, start), min(last, end)), "mention")
    for span in verdict.evidence:
        marks |= dict.fromkeys(range(max(span.start, start), min(span.end, end)), "evidence")

    pieces = [Piece("… ")] if text[:start].strip() else []
    for offset, part in review.shown_parts():
        shown = range(max(start, offset), min(end, offset + len(part.text) + 1))
        if shown and part.heading:  # without "Cons", a bare "parking" is no complaint
            pieces.append(Piece(f"{part.heading[:_LONGEST_HEADING].rstrip(':')}: ", "heading"))
        for mark, places in groupby(shown, lambda place: marks.get(place, "")):
            pieces.append(Piece("".join(text[place] for place in places), mark))
    return [*pieces, Piece(" …")] if text[end:].strip() else pieces
