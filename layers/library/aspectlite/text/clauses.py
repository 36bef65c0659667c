"""Cuts a text into clauses, each of which tends to make one point."""

import re
from collections.abc import Iterator
from itertools import pairwise

from aspectlite.text.sentences import sentences

_SUBJECT = r"(?:i|it|its|they|we|you|he|she|the|my|there|now|then|also|when|no)\b"
# "And" parts clauses only before a new subject. Reviewers often leave out the space after a full stop.
_BREAK = re.compile(
    rf"[,;:](?!\d)|\s[-–—]+\s|[—()]|\.{{2,}}|(?<=[a-z]{{2}})[.!?]+(?=[a-z]+\s)"
    rf"|\s(?=(?:but|however|although|though|yet|because|whereas|plus)\s|(?:and|so)\s+{_SUBJECT})",
    re.IGNORECASE,
)
_OPENING = re.compile(r"(?:\W+|(?:and|but|so|however|also|plus|because|yet|though|although)\b)*", re.I)
_FEWEST_WORDS = 3
_NEAR = 200  # characters in which to count them


def clauses(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each, without the conjunction before it and the punctuation after."""
    for start, end in sentences(text):
        cuts = [start]
        for found in _BREAK.finditer(text, start, end):
            # A word or two, as in "Sadly, ..." or a list, stay with their neighbour.
            sides = (
                text[max(cuts[-1], found.start() - _NEAR) : found.start()],
                text[found.end() : min(end, found.end() + _NEAR)],
            )
            if all(len(side.split(maxsplit=_FEWEST_WORDS)) >= _FEWEST_WORDS for side in sides):
                cuts.append(found.end())
        for first, last in pairwise([*cuts, end]):
            opening = _OPENING.match(text, first, last)
            first = opening.end() if opening else first
            if words := text[first:last].rstrip(" \t\r.,;:!?…-–—()"):
                yield first, first + len(words)
