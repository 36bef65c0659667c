"""Finds the columns of dates and ratings, and reads them and the columns to compare."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from aspectlite.errors import InputError
from aspectlite.files.dates import DateOrder, read_dates
from aspectlite.files.ratings import read_ratings
from aspectlite.files.reviews import Columns
from aspectlite.files.table import Table
from aspectlite.text.words import fold

Value = TypeVar("Value")

BLANK = "(blank)"

# Words of a header, the surest first.
_DATE_WORDS = ["date", "created", "posted", "submitted", "published", "timestamp", "datetime", "time", "at"]
_DATE_WORDS += ["reviewed", "updated", "day", "month", "when"]
_RATING_WORDS = ("rating", "stars", "star", "ratings", "overall", "score", "rated", "nps", "csat")


@dataclass(frozen=True)
class Choices:
    """What the user said about the columns. Whatever is None is found from the file."""

    date: str | None = None
    date_order: DateOrder | None = None
    rating: str | None = None
    by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Column(Generic[Value]):
    name: str
    values: list[Value | None]  # for each review
    unreadable: list[str]


class Grouping(NamedTuple):
    name: str
    labels: list[str]
    of_review: list[int]  # an index into `labels`


class Candidates:
    """The columns worth keeping while the file streams by; their cells decide among them afterwards."""

    def __init__(self, columns: Columns, choices: Choices) -> None:
        names = columns.names
        table = Table(names, iter(()))
        self._choices = choices
        self._dates = [table.require(choices.date)] if choices.date else _named(names, _DATE_WORDS)
        self._ratings = [table.require(choices.rating)] if choices.rating else _named(names, _RATING_WORDS)
        self._groups = list(dict.fromkeys(map(table.require, choices.by)))
        self.names = {*self._dates, *self._ratings, *self._groups}
        self.passed_over: list[str] = []

    def dates(self, cells: Mapping[str, list[str]]) -> Column[date] | None:
        read = partial(read_dates, order=self._choices.date_order)
        return self._first_readable(self._dates, cells, read, "date", chosen=bool(self._choices.date))

    def ratings(self, cells: Mapping[str, list[str]]) -> Column[float] | None:
        def read(column: str, distinct: Iterable[str]) -> dict[str, float]:
            return read_ratings(distinct)

        return self._first_readable(self._ratings, cells, read, "rating", chosen=bool(self._choices.rating))

    def groupings(self, cells: Mapping[str, list[str]]) -> list[Grouping]:
        return [_grouping(name, cells[name]) for name in self._groups]

    def _first_readable(
        self,
        names: list[str],
        cells: Mapping[str, list[str]],
        read: Callable[[str, Iterable[str]], dict[str, Value]],
        kind: str,
        *,
        chosen: bool,
    ) -> Column[Value] | None:
        faults = []
        for name in names:
            filled = [cell for cell in cells[name] if cell]
            values = read(name, dict.fromkeys(filled))
            unreadable = [cell for cell in filled if cell not in values]
            if values and (chosen or 2 * len(unreadable) < len(filled)):
                return Column(name, [values.get(cell) for cell in cells[name]], unreadable)
            found = f'holds values such as "{unreadable[0][:40]}"' if unreadable else "is empty"
            faults.append(f'No {kind}s were read from the column "{name}", which {found}.')
        if chosen:
            raise InputError("unreadable_column", f"{faults[0]} Give --{kind}-column another.")
        self.passed_over += faults[:1]
        return None


def _named(names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The columns with one of the words in their name. "Date" comes before "Reply date"."""
    ranks = {}
    for name in names:
        words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
        if known := words.intersection(wanted):
            ranks[name] = (bool(words - known - {"review"}), min(map(wanted.index, known)))
    return sorted(ranks, key=ranks.__getitem__)


def _grouping(name: str, cells: list[str]) -> Grouping:
    """Cells that differ only in letter case are one group. Version 2.10 follows 2.9."""
    spelling = {fold(cell): cell for cell, _ in reversed(Counter(cells).most_common())}
    keys = sorted(spelling, key=lambda key: (not key, re.sub(r"\d+", lambda n: n[0].zfill(20), key)))
    index = {key: position for position, key in enumerate(keys)}
    return Grouping(name, [spelling[key] or BLANK for key in keys], [index[fold(cell)] for cell in cells])
