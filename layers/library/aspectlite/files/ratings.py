"""Reads a column of ratings, however people spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from aspectlite.files import headers
from aspectlite.files.table import is_blank

_NUMBER = r"(\d{1,3}(?:[.,]\d+)?(?:e[+-]?0?\d)?)"
# A spreadsheet's errors begin with #, and #DIV/0! holds a number.
_RATING = re.compile(rf"[^\d\-−#]*{_NUMBER}(?:[a-z ]*?(?:/|of) *{_NUMBER})?\D*")
_STARS = re.compile(r"([★⭐*]+)(½?)☆*")
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WORD = re.compile(rf"\b({'|'.join(_WORDS)})\b")
_LONGEST = 60
# The steps of the scales in words that surveys use. "Very" makes a 2 a 1, and a 4 a 5.
_STEPS = {
    1: "terrible|awful|horrible|not at all \\w+",
    2: "poor|bad|dissatisfied|unsatisfied|unhappy|unlikely|disagree|negative|below average"
    "|not (?:so |very )?(?:good|satisfied|happy|likely)",
    3: "average|fair|ok|okay|neutral|neither \\w+ nor \\w+",
    4: "good|satisfied|happy|likely|agree|positive|above average",
    5: "excellent|great|outstanding|exceptional|amazing",
}
_STRONGLY = r"(?:(very|extremely|strongly|highly|completely) |somewhat |fairly |quite |slightly )?"
_THUMBS = {
    0: re.compile(r"false|no?|(thumbs? ?)?down|not recommended|disliked?|👎.?"),
    1: re.compile(r"true|y(es)?|(thumbs? ?)?up|recommended|liked?|👍.?"),
}


def read_ratings(cells: Iterable[str]) -> dict[str, float]:
    """The rating in each cell that holds one. Among 4/5 and 3/5, an 8/10 counts as 4."""
    read = {cell: rating for cell in cells if len(cell) <= _LONGEST and (rating := _rating(cell))}
    scales = Counter(scale for _, scale in read.values() if scale)
    usual = max(scales, key=lambda scale: (scales[scale], -scale), default=1)
    return {cell: value * usual / scale if scale else value for cell, (value, scale) in read.items()}


def are_ratings(name: str, cells: Sequence[str]) -> bool:
    """Whether a column with a likely name holds each reviewer's own rating. `cells` are its filled ones."""
    read = read_ratings(dict.fromkeys(cells))
    values = [read[cell] for cell in cells if cell in read]
    if 2 * len(values) <= len(cells) or max(values) > 100:
        return False
    if headers.is_thumb(name):  # "thumbs up" may count those who found the review helpful
        return set(values) <= {0, 1} or ("recommend" in name.lower() and max(values) <= 10)
    # Reviewers give whole and half stars. A 4.3 that stands in row after row is everyone's average.
    is_fine = 2 * sum(2 * value != round(2 * value) for value in values) > len(values)
    is_average = is_fine and (headers.is_of_a_thing(name) or len(set(values)) <= min(3, len(values) / 2))
    return headers.is_reviewers(name) or not is_average


def top_of(ratings: Collection[float]) -> int:
    """The top of the scale that they are on: 1 for thumbs."""
    highest = max(ratings, default=5)
    return 1 if set(ratings) == {0, 1} else next((top for top in (5, 10) if highest <= top), 100)


def as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():  # a spreadsheet's 2.0 is the 2 that was typed
        cell = int(cell)
    return "" if is_blank(cell) or cell != cell else " ".join(str(cell).split())


def _rating(cell: str) -> tuple[float, float | None] | None:
    """The value, and the top of its scale if the cell gives it."""
    if stars := _STARS.fullmatch(re.sub("[ \ufe0f]", "", cell)):
        return len(stars[1]) + len(stars[2]) / 2, None
    text = unicodedata.normalize("NFKC", cell.replace("½", ".5")).lower().replace("_", " ")
    found = _RATING.fullmatch(_WORD.sub(lambda word: str(_WORDS.index(word[0])), text))
    if not found:
        return _in_words(text.strip(" ."))
    value, scale = (float(number.replace(",", ".")) for number in found.groups("0"))
    return None if 0 < scale < value else (value, scale or None)


def _in_words(text: str) -> tuple[float, None] | None:
    for step, spellings in _STEPS.items():
        if found := re.fullmatch(rf"{_STRONGLY}(?:{spellings})", text):
            return step + {2: -1, 4: 1}.get(step, 0) * bool(found[1]), None
    return next(((thumb, None) for thumb, spelling in _THUMBS.items() if spelling.fullmatch(text)), None)
