"""Reads a column of ratings, however people spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_NUMBER = r"(\d{1,3}(?:[.,]\d+)?(?:e[+-]?0?\d)?)"
# A spreadsheet's errors begin with #, and #DIV/0! holds a number.
_RATING = re.compile(rf"[^\d\-−#]*{_NUMBER}(?:[a-z ]*?(?:/|of) *{_NUMBER})?\D*")
_STARS = re.compile(r"([★⭐*]+)(½?)☆*")
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WORD = re.compile(rf"\b({'|'.join(_WORDS)})\b")
_LONGEST = 60


def read_ratings(cells: Iterable[str]) -> dict[str, float]:
    """The rating in each cell that holds one. Among 4/5 and 3/5, an 8/10 counts as 4."""
    read = {cell: rating for cell in cells if len(cell) <= _LONGEST and (rating := _rating(cell))}
    scales = Counter(scale for _, scale in read.values() if scale)
    usual = max(scales, key=lambda scale: (scales[scale], -scale), default=1)
    return {cell: value * usual / scale if scale else value for cell, (value, scale) in read.items()}


def _rating(cell: str) -> tuple[float, float | None] | None:
    """The value, and the top of its scale if the cell gives it."""
    if stars := _STARS.fullmatch(re.sub("[ \ufe0f]", "", cell)):
        return len(stars[1]) + len(stars[2]) / 2, None
    text = unicodedata.normalize("NFKC", cell.replace("½", ".5")).lower().replace("_", " ")
    found = _RATING.fullmatch(_WORD.sub(lambda word: str(_WORDS.index(word[0])), text))
    if not found:
        return None
    value, scale = (float(number.replace(",", ".")) for number in found.groups("0"))
    return None if 0 < scale < value else (value, scale or None)
