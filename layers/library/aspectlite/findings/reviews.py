"""Holds scored reviews in memory, for counting again and again.

They stand in a random order that follows from their words alone. So the file's order changes nothing, the
first few of any list of places are a fair sample of it, and next week's sample starts from this week's.
"""

import hashlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectlite.errors import InputError
from aspectlite.files.facets import Candidates, Choices, Column, Grouping
from aspectlite.files.ratings import as_text
from aspectlite.files.records import ScoredRow
from aspectlite.files.scored import ScoredFile
from aspectlite.files.table import plain
from aspectlite.findings.periods import Periods, split_into_periods
from aspectlite.findings.terms import join_spellings
from aspectlite.request import Part
from aspectlite.results import Label, ReviewId, Span, Verdict
from aspectlite.text.language import OTHER_LANGUAGE
from aspectlite.text.masking import masked
from aspectlite.text.words import fold

LABELS: tuple[Label, ...] = ("negative", "mixed", "neutral", "positive")
COMPLAINTS: tuple[Label, ...] = ("negative", "mixed")

_VERSION_WORDS = ("version", "release", "build")
_CHARACTERS_IN_KEY = 10_000  # a worksheet cuts longer texts

Places = NDArray[np.intp]  # into `Reviews.all`, ascending
Flags = NDArray[np.bool_]  # one for each review


class Review(NamedTuple):
    key: str  # the same for the same words, in any file
    row: int
    id: ReviewId | None
    text: str  # fit to pass around; a verdict's offsets index it
    parts: tuple[Part, ...]  # as they were scored

    def shown_parts(self) -> Iterator[tuple[int, Part]]:
        """Each as it stands in `text`, and where."""
        start = 0
        for part in self.parts:
            yield start, part._replace(text=self.text[start : start + len(part.text)])
            start += len(part.text) + 1


@dataclass(frozen=True)
class Answers:
    """What the reviews say about one aspect."""

    name: str
    asked: Flags
    verdicts: dict[int, Verdict]  # by place, ascending, of the reviews that mention it
    unsure: NDArray[np.intp]  # the places of all its verdicts, the least confident first

    def labelled(self, labels: Sequence[Label]) -> Places:
        return np.array([place for place, one in self.verdicts.items() if one.label in labels], np.intp)


@dataclass
class LeftOut:
    rejected: Counter[str] = field(default_factory=Counter)  # by the error's code
    other_language: int = 0
    wordless: int = 0


@dataclass(frozen=True)
class Reviews:
    all: list[Review]
    aspects: dict[str, Answers]
    dates: Column[date] | None
    periods: Periods | None
    ratings: Column[float] | None
    groupings: list[Grouping]
    versions: list[Grouping]  # the columns that may hold them
    left_out: LeftOut
    passed_over: list[str]  # why a likely column was not read

    @property
    def stars(self) -> NDArray[np.float64]:
        """NaN where there is no rating."""
        return np.array(self.ratings.values if self.ratings else [None] * len(self.all), float)


def with_headings(parts: Sequence[Part]) -> str:
    return "\n".join(f"{part.heading}: {part.text}" if part.heading else part.text for part in parts)


def key_of(text: str) -> str:
    """Begins with a letter, or a spreadsheet might take it for a number."""
    words = " ".join(fold(text[:_CHARACTERS_IN_KEY]).split())
    return "k" + hashlib.blake2b(words.encode(errors="replace"), digest_size=8).hexdigest()


def gather(file: ScoredFile, choices: Choices | None = None, *, mask: bool = True) -> Reviews:
    """Reads the file to its end. With `mask`, e-mail addresses and phone numbers are hidden."""
    choices, hide = choices or Choices(), masked if mask else str
    likely = tuple(name for name in file.columns.names if any(word in plain(name) for word in _VERSION_WORDS))
    candidates = Candidates(file.columns, choices)
    versions = Candidates(file.columns, Choices(by=(*likely, *choices.by)))
    cells: dict[str, list[str]] = {name: [] for name in candidates.names | versions.names}
    reviews: list[Review] = []
    heard: defaultdict[str, _Heard] = defaultdict(_Heard)
    left_out, discovered = LeftOut(), True
    for row in _counted(file, left_out):
        for name, column in cells.items():
            column.append(as_text(row.values.get(name)))
        shown = hide(row.text)
        for verdict in row.result.aspects:
            heard[verdict.aspect].add(len(reviews), verdict, shown)
            # The model finds only what a review spells out and speaks of.
            discovered = (
                discovered and verdict.label != "not_mentioned" and fold(verdict.aspect) in fold(row.text)
            )
        parts = row.parts or (Part("", row.text),)
        reviews.append(
            Review(key_of(with_headings(parts)), row.number, _hidden_id(row.result.id, hide), shown, parts)
        )
    if not reviews:
        raise InputError(
            "nothing_to_report",
            f"The file has no review to report on: {left_out.rejected.total():,} were rejected, "
            f"{left_out.other_language:,} are in another language and {left_out.wordless:,} have no words.",
        )

    order = _shuffled(reviews)
    cells = {name: [column[read] for read in order] for name, column in cells.items()}
    dates = candidates.dates(cells)
    return Reviews(
        [reviews[read] for read in order],
        _answers(heard, np.argsort(order), discovered, hide),
        dates,
        split_into_periods(dates.values) if dates else None,
        candidates.ratings(cells),
        [one._replace(labels=_hidden(one.labels, hide)) for one in candidates.groupings(cells)],
        versions.groupings(cells),
        left_out,
        candidates.passed_over,
    )


class _Heard:
    """The verdicts under one spelling of a name, by the order of reading. Kept small: most say nothing."""

    def __init__(self) -> None:
        self.asked, self.confidences = array("q"), array("f")
        self.verdicts: dict[int, Verdict] = {}

    def add(self, read: int, verdict: Verdict, shown: str) -> None:
        self.asked.append(read)
        self.confidences.append(verdict.confidence)
        if verdict.label != "not_mentioned":
            evidence = tuple(Span(shown[at.start : at.end], at.start, at.end) for at in verdict.evidence)
            self.verdicts[read] = replace(verdict, scores={}, evidence=evidence)


def _counted(file: ScoredFile, left_out: LeftOut) -> Iterator[ScoredRow]:
    for row in file:
        # Results stored by the first release hold it as a warning.
        if any(one and one.code == OTHER_LANGUAGE for one in (row.result.error, *row.result.warnings)):
            left_out.other_language += 1
        elif row.result.error:
            left_out.rejected[row.result.error.code] += 1
        elif row.is_wordless:
            left_out.wordless += 1
        else:
            yield row.in_one_text()


def _shuffled(reviews: Sequence[Review]) -> list[int]:
    """Each copy of a repeated text draws its own lot, or all would stand together."""
    copies: Counter[str] = Counter()
    lots = {}
    for read in sorted(range(len(reviews)), key=lambda read: reviews[read].row):
        copies[key := reviews[read].key] += 1
        lots[read] = key_of(f"{key} {copies[key]}")
    return sorted(lots, key=lots.__getitem__)


def _answers(
    heard: dict[str, _Heard], place_of: Places, discovered: bool, hide: Callable[[str], str]
) -> dict[str, Answers]:
    counts = Counter({name: len(one.asked) for name, one in heard.items()})
    everyone = np.ones(len(place_of), bool)
    aspects = {}
    for names in join_spellings(counts, loosely=discovered):
        places = place_of[np.concatenate([heard[name].asked for name in names])]
        confidences = np.concatenate([heard[name].confidences for name in names])
        verdicts: dict[int, Verdict] = {}
        for name in names:
            for read, verdict in heard[name].verdicts.items():
                place = int(place_of[read])
                verdicts[place] = _joined(verdicts.get(place), verdict)
        asked = everyone if discovered else np.bincount(places, minlength=len(place_of)) > 0
        name = hide(names[0]) if discovered else names[0]
        aspects[name] = Answers(
            name, asked, dict(sorted(verdicts.items())), places[np.lexsort((places, confidences))]
        )
    return aspects


def _joined(one: Verdict | None, other: Verdict) -> Verdict:
    """One verdict for a review that speaks of both "battery" and "batteries"."""
    if one is None or one.label == "neutral":
        return other
    if other.label in ("neutral", one.label):
        return one
    return replace(one if one.label in COMPLAINTS else other, label="mixed")


def _hidden_id(id: ReviewId | None, hide: Callable[[str], str]) -> ReviewId | None:
    return hide(id) if isinstance(id, str) and "@" in id else id


def _hidden(labels: list[str], hide: Callable[[str], str]) -> list[str]:
    """A cell of digits alone is a product's code. Masked labels are numbered, to stay apart."""
    return [
        label if label.isdecimal() or hide(label) == label else f"{hide(label)} ({number})"
        for number, label in enumerate(labels, start=1)
    ]
