"""Rows under named columns, as every format gives them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NamedTuple

from aspectlite.errors import InputError

SAMPLE_ROWS = 100
MAX_COLUMNS = 16_384  # as in a worksheet


class Row(NamedTuple):
    """`number` is the row that a spreadsheet shows, the line of JSON Lines or text, or the place in a list.

    A row with an `error` holds as much as could be read of it.
    """

    number: int
    values: dict[str, Any]
    error: InputError | None = None


@dataclass(frozen=True)
class Table:
    """Iterate once for the rows. Empty rows are left out."""

    columns: tuple[str, ...]
    rows: Iterator[Row]
    is_json: bool = False  # then `columns` are the keys of the first rows, and later rows may have others
    nests: bool = False  # whether a cell may hold an object
    sheet: str | None = None  # the one that was read, if the workbook has several
    title: str | None = None  # of the sheet, even if it is the only one
    encoding: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)  # what further header rows spell out
    header_rows: tuple[int, ...] = ()  # the rows of a grid that were taken for its header
    notes: tuple[str, ...] = ()  # on what was left out

    def __iter__(self) -> Iterator[Row]:
        return self.rows

    def label(self, column: str) -> str:
        return self.labels.get(column, column)

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, whatever its case, spacing and punctuation."""
        for name in names:
            if name in self.columns:
                return name
            for column in self.columns:
                if plain(column) == plain(name):
                    return column
        return None

    def require(self, name: str) -> str:
        """As `find`, but raises an error that lists the columns."""
        if column := self.find(name):
            return column
        close = get_close_matches(name, self.columns, n=1)
        hint = f' Did you mean "{close[0]}"?' if close else ""
        raise InputError("unknown_column", f'There is no column "{name}".{hint} {self.listing()}')

    def listing(self) -> str:
        names = ", ".join(f'"{column[:60]}"' for column in self.columns[:50])
        return f"The columns are: {names}{', ...' if len(self.columns) > 50 else ''}."


def plain(name: str) -> str:
    """One spelling for "Review Text", "review_text" and "reviewText"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled(cells: Iterable[object]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def has_name(cells: Iterable[object], names: Collection[str]) -> bool:
    wanted = set(map(plain, names))
    return any(isinstance(cell, str) and len(cell) < 500 and plain(cell) in wanted for cell in cells)


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            "too_many_columns", f"The table has over {MAX_COLUMNS:,} columns. Keep those that you need."
        )
