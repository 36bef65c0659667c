"""Finds words and names in the caller's own string, so that no normalising can shift an offset."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache

# `\w` leaves out combining marks, which belong to the letter before them.
_LETTERS = r"[^\W_]+(?:[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff]+[^\W_]*)*"
# An apostrophe joins "don't", but leaves the noun in "screen's" a word of its own.
_APOSTROPHE = r"['’](?![sS]\b)"
_INVISIBLE = {"Cc", "Cf", "Zl", "Zp", "Zs"}

WORD = re.compile(rf"{_LETTERS}(?:(?:-|{_APOSTROPHE}){_LETTERS})*|\S")
_PART = re.compile(rf"({_LETTERS}(?:{_APOSTROPHE}{_LETTERS})*)(?:[-_](?=\w))?|(\S)")


def fold(text: str) -> str:
    """One spelling for a text in any letter case or Unicode form."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def name_key(name: str) -> str:
    """One spelling for a name, however it is cased or spaced."""
    return " ".join(fold(name).split())


def first_visible(text: str) -> int:
    """Where the text begins, after any spaces, control codes and zero-width marks."""
    visible = (at for at, character in enumerate(text) if unicodedata.category(character) not in _INVISIBLE)
    return next(visible, len(text))


class NameFinder:
    """Finds names as whole words. A hyphen or underscore between words counts as a space."""

    def __init__(self, text: str, start: int = 0) -> None:
        self._parts, self._spans = _split(text, start)
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, part in enumerate(self._parts):
            self._places[part].append(index)

    def find(self, name: str) -> list[tuple[int, int]]:
        wanted = _name_parts(name)
        found: list[tuple[int, int]] = []
        free = 0
        for first in self._places.get(wanted[0], ()):
            if first >= free and self._parts[first : first + len(wanted)] == wanted:
                free = first + len(wanted)
                found.append((self._spans[first][0], self._spans[free - 1][1]))
        return found


@lru_cache(8192)  # callers ask one list of every review
def _name_parts(name: str) -> list[str]:
    return _split(name)[0]


def _split(text: str, start: int = 0) -> tuple[list[str], list[tuple[int, int]]]:
    spans = [match.span(match.lastindex or 0) for match in _PART.finditer(text, start)]
    return [fold(text[start:end]) for start, end in spans], spans
