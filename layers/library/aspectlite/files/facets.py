"""Finds the columns of dates and ratings, and reads them and the columns to compare."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from aspectlite.errors import InputError
from aspectlite.files import headers
from aspectlite.files.columns import Columns
from aspectlite.files.dates import DateOrder, read_dates
from aspectlite.files.ratings import are_ratings, read_ratings, top_of
from aspectlite.files.table import Table
from aspectlite.text.words import fold

Value = TypeVar("Value")

BLANK = "(blank)"

_FROM_ZERO = {"nps", "likely", "recommend"}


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
    top: int = 5  # of a scale of ratings; thumbs are 0 and 1
    set_aside: int = 0  # ratings of 0 on a scale that starts at 1, which mean that none was given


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
        labels = {name: name for name in names}
        self._known = columns
        self._dates = _likely(table, choices.date, columns.date, headers.date_names(labels))
        self._ratings = _likely(table, choices.rating, columns.rating, headers.rating_names(labels))
        self._groups = list(dict.fromkeys(map(table.require, choices.by)))
        self.names = {*self._dates, *self._ratings, *self._groups}
        self.passed_over: list[str] = []

    def dates(self, cells: Mapping[str, list[str]]) -> Column[date] | None:
        read = partial(read_dates, order=self._choices.date_order)
        return self._first_readable(self._dates, cells, read, "date", chosen=bool(self._choices.date))

    def ratings(self, cells: Mapping[str, list[str]]) -> Column[float] | None:
        def is_own(name: str) -> bool:
            filled = list(filter(None, cells[name]))
            # A column that holds no ratings at all stays, to be told of.
            return name == self._known.rating or not read_ratings(set(filled)) or are_ratings(name, filled)

        chosen = bool(self._choices.rating)
        names = [name for name in self._ratings if chosen or is_own(name)]
        column = self._first_readable(
            names, cells, lambda _, found: read_ratings(found), "rating", chosen=chosen
        )
        return column and _on_its_scale(column, cells[column.name])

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


def _likely(table: Table, chosen: str | None, recorded: str | None, named: list[str]) -> list[str]:
    """`recorded` is the column that scoring took, which saw more of the header than results keep."""
    if chosen:
        return [table.require(chosen)]
    if recorded == "":  # the user said that there is none
        return []
    return list(dict.fromkeys([recorded, *named] if recorded and recorded in table.columns else named))


def _on_its_scale(column: Column[float], cells: list[str]) -> Column[float]:
    top = top_of({value for value in column.values if value is not None})
    # How likely one is to recommend runs from 0, and "0/5" is meant. Otherwise scales start at 1.
    said = set(headers.words(column.name))
    if (
        top == 1
        or (top > 5 and not said & {"rating", "star", "stars"} and 1 in column.values)
        or said & _FROM_ZERO
    ):
        return replace(column, top=top)
    is_none = [
        value == 0 and not re.search("/|of", cell) for value, cell in zip(column.values, cells, strict=True)
    ]
    values = [None if none else value for value, none in zip(column.values, is_none, strict=True)]
    return replace(column, values=values, top=top, set_aside=sum(is_none))


def _grouping(name: str, cells: list[str]) -> Grouping:
    """Cells that differ only in letter case are one group. Version 2.10 follows 2.9."""
    spelling = {fold(cell): cell for cell, _ in reversed(Counter(cells).most_common())}
    keys = sorted(spelling, key=lambda key: (not key, re.sub(r"\d+", lambda n: n[0].zfill(20), key)))
    index = {key: position for position, key in enumerate(keys)}
    return Grouping(name, [spelling[key] or BLANK for key in keys], [index[fold(cell)] for cell in cells])
