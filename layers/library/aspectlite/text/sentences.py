"""Where sentences end. Scoring's windows depend on it, so a change here changes answers."""

import re
from collections.abc import Iterator
from itertools import pairwise

_SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]?(?=\s)|[。！？\n]")


def sentence_ends(text: str) -> list[int]:
    return [match.end() for match in _SENTENCE_END.finditer(text)]


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each, without the space around it."""
    for start, end in pairwise([0, *sentence_ends(text), len(text)]):
        if words := text[start:end].strip():
            start = text.index(words, start)
            yield start, start + len(words)
