"""What the columns of a table were taken for, and the choice of its rating and its date."""

import re
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from aspectlite.errors import InputError
from aspectlite.files import headers
from aspectlite.files.dates import is_date
from aspectlite.files.ratings import are_ratings, as_text
from aspectlite.files.table import Row, Table, is_blank
from aspectlite.request import MAX_HEADING_CHARACTERS

TEXT_NAMES = (
    *("text", "review text", "review body", "review content", "comment text", "feedback text", "full text"),
    *("review", "reviews", "comment", "comments", "feedback", "body", "content", "message", "verbatim"),
    *("customer review", "customer feedback", "customer comment", "sentence", "tweet"),
)
ID_NAMES = ("id", "review id")
ASPECTS_NAMES = ("aspects", "aspect")
ROLES = ("id", "aspects", "question", "rating", "date")  # the fields of Columns that name one
SOURCE = "source_file"  # the column that is added when rows come from several files or sheets

# A year in full, before or after its day and month. Versions and counts would pass for dates too.
_DAY = re.compile(r"20\d\d\W\d\d?\W\d|\w{1,9}\W\w{1,9},?\W20\d\d\b")


class Columns(NamedTuple):
    """A file's columns in order (for JSON, the first rows' keys), and what each was taken for."""

    names: tuple[str, ...] = ()
    text: str = "text"  # the main one of `texts`
    id: str | None = "id"
    aspects: str | None = "aspects"
    # For a review in several columns or under a heading: each column, and its heading or "".
    headings: Mapping[str, str] = MappingProxyType({})
    question: str | None = None  # a column that gives each row its own heading
    rating: str | None = None
    date: str | None = None
    top: int = 5  # of the scale of ratings, as far as the first rows show
    aspects_give_way: bool = False  # a table's own aspects, unless the user chose them, yield to those asked
    file: str = ""  # the input's name, if there is just one

    @property
    def texts(self) -> Mapping[str, str]:
        """Each column that is read as the review, and its heading."""
        return self.headings or {self.text: ""}

    def heading(self, column: str, values: Mapping[str, Any]) -> str:
        """Under which a row's cell in this column is read."""
        asked = as_text(values.get(self.question))[:MAX_HEADING_CHARACTERS] if self.question else ""
        return asked or (self.headings[column] if column in self.headings else headers.heading_of(column))

    def reading(self, texts: Mapping[str, str]) -> "Columns":
        main = next((name for name in texts if headers.role(name) == "body"), next(iter(texts)))
        return self._replace(
            text=main, headings={} if texts == {main: ""} and not self.question else dict(texts)
        )

    def lent(self, values: dict[str, Any], joint: "Columns") -> dict[str, Any]:
        """A row's cells, with its id, date and rating also under the names that `joint` has for them."""
        roles = ("id", "date", "rating") if self.top == joint.top else ("id", "date")
        pairs = ((getattr(joint, role), getattr(self, role)) for role in roles)
        return values | {
            name: values[own] for name, own in pairs if name and own in values and is_blank(values.get(name))
        }

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"names": list(self.names), "headings": dict(self.headings)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Columns":
        known = {name: stored[name] for name in cls._fields if name in stored}
        return cls(**known)._replace(names=tuple(stored.get("names", ())))


class UnclearColumns(InputError):
    """A person would be unsure too. `samples` holds a few cells of each column."""

    holds_reviews = False  # whether some column surely does
    samples: Mapping[str, list[str]] = MappingProxyType({})


def find_question(table: Table, sample: Sequence[Row]) -> str | None:
    """Some surveys give each answer a row, with its question beside it."""
    column = table.find("question", "question text", "prompt")
    asked = filled_cells(sample, column) if column else []
    return column if 2 * sum(map(headers.is_question, asked)) > len(asked) else None


def find_rating(table: Table, sample: Sequence[Row]) -> str | None:
    candidates = headers.rating_names({column: table.label(column) for column in table.columns})
    return next((one for one in candidates if are_ratings(table.label(one), filled_cells(sample, one))), None)


def find_date(table: Table, sample: Sequence[Row]) -> str | None:
    """By its name, or as the only column that spells out dates."""

    def holds(column: str, test: Callable[[str], object]) -> bool:
        filled = filled_cells(sample, column)[:20]
        return 2 * sum(bool(test(cell)) for cell in filled) > len(filled)

    labels = {column: table.label(column) for column in table.columns}
    if named := next((one for one in headers.date_names(labels) if holds(one, is_date)), None):
        return named
    spelt = [one for one in headers.possible_dates(labels) if holds(one, _DAY.match) and holds(one, is_date)]
    return spelt[0] if len(spelt) == 1 else None


def filled_cells(sample: Sequence[Row], column: str) -> list[str]:
    return [text for row in sample if (text := as_text(row.values.get(column)))]
