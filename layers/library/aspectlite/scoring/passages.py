"""Lays the parts of a review out as passages for the model, and leads offsets back to the parts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import NamedTuple, TypeVar

from aspectlite.request import Part, Review
from aspectlite.results import Span, Verdict

_Place = TypeVar("_Place", bound=Span)


class Passage(NamedTuple):
    """A text to read. What lies before the first part is a heading: context, but never a mention."""

    text: str
    parts: Sequence[Part] = ()
    starts: Sequence[int] = (0,)

    def in_parts(self, verdict: Verdict) -> Verdict:
        """The verdict with each span's offsets counted from the start of its own part."""
        if not self.parts:
            return verdict
        return replace(verdict, mentions=self._cut(verdict.mentions), evidence=self._cut(verdict.evidence))

    def _cut(self, places: Sequence[_Place]) -> tuple[_Place, ...]:
        cut = []
        for place in places:
            first, last = (bisect_right(self.starts, at) - 1 for at in (place.start, place.end - 1))
            for part, offset in zip(self.parts[first : last + 1], self.starts[first : last + 1], strict=True):
                start, end = max(place.start - offset, 0), min(place.end - offset, len(part.text))
                cut.append(
                    replace(place, text=part.text[start:end], start=start, end=end, column=part.column)
                )
        return tuple(cut)


def passages(review: Review) -> Iterator[Passage]:
    """Neighbours under one heading or none, such as a title and its body, are read together."""
    if not review.parts:
        yield Passage(review.text)
    for heading, group in groupby(review.parts, key=lambda part: part.heading):
        parts = list(group)
        opening = f"{heading} " if heading.endswith(("?", ".", ":", "!")) else heading and f"{heading}: "
        starts = list(accumulate((len(part.text) + 1 for part in parts[:-1]), initial=len(opening)))
        yield Passage(opening + "\n".join(part.text for part in parts), parts, starts)
