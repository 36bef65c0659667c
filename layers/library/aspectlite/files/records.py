"""A review with its result, and the line of JSON Lines that holds them. Needs the standard library alone."""

import json
import math
import re
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import replace
from datetime import date, time
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from aspectlite.files.reviews import Columns, ReviewRow
from aspectlite.files.table import is_blank, plain
from aspectlite.request import Part
from aspectlite.results import Mention, Notice, Result, Span, Verdict

NO_WORDS = Notice("no_words", "The row has a rating, but no words to score.")

_Place = TypeVar("_Place", bound=Span)
_RESULT_KEYS = ("aspects", "error", "warnings")
# JSON leaves these as they are, but terminals obey them, and some tools break lines at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class ScoredRow(NamedTuple):
    number: int  # the review's row in the input; when read back from JSON Lines, its line
    text: str  # empty if the row had none
    values: dict[str, Any]  # all of the user's own columns, the text's too
    result: Result
    parts: tuple[Part, ...] = ()  # of a review in several columns; `text` is then theirs, a line apart

    @property
    def is_wordless(self) -> bool:
        """A rating with no words: neither a review nor a fault."""
        return any(warning.code == NO_WORDS.code for warning in self.result.warnings)

    def cell(self, column: str | None) -> str:
        """The string that a span's offsets index, given its `column`."""
        return next((part.text for part in self.parts if part.column == column), self.text)

    def in_one_text(self) -> "ScoredRow":
        """The row with offsets that all index `text`, for code that does not care about columns."""
        if not self.parts:
            return self
        ends = accumulate((len(part.text) + 1 for part in self.parts), initial=0)
        starts: dict[str | None, int] = dict(zip((part.column for part in self.parts), ends, strict=False))

        def moved(spans: Iterable[_Place]) -> tuple[_Place, ...]:
            shifts = ((span, starts.get(span.column, 0)) for span in spans)
            return tuple(replace(at, start=at.start + by, end=at.end + by, column=None) for at, by in shifts)

        verdicts = tuple(
            replace(one, mentions=moved(one.mentions), evidence=moved(one.evidence))
            for one in self.result.aspects
        )
        return self._replace(result=replace(self.result, aspects=verdicts))

    @classmethod
    def of(cls, row: ReviewRow, result: Result, columns: Columns) -> "ScoredRow":
        text = row.values.get(columns.text)
        result = Result(row.id, result.aspects, result.warnings, result.error)
        return cls(row.number, "" if text is None else str(text), row.values, result)


def to_line(row: ScoredRow, columns: Columns, *, numbered: bool = False) -> str:
    """The result as the library gives it, then "text" and the user's other fields. Ends in a newline."""
    place: dict[str, Any] = {"row": row.number} if numbered else {}
    line = place | row.result.to_dict()
    if columns.text in row.values:
        line["text"] = row.text if row.result.error is None else row.values[columns.text]
    told = {columns.text, columns.aspects}
    if columns.id and plain(columns.id) == "id" and ("id" in line or is_blank(row.values.get(columns.id))):
        told.add(columns.id)
    own = [name for name in row.values if name not in told]
    for name, key in free_names(own, (*_RESULT_KEYS, *place, "id", "text")).items():
        line[key] = row.values[name]
    return to_json(line) + "\n"


def from_line(number: int, line: Mapping[str, Any]) -> ScoredRow:
    """Undoes `to_line`, given the parsed line. A line of another shape raises KeyError or TypeError."""
    text = line.get("text")
    values = {key: value for key, value in line.items() if key not in _RESULT_KEYS}
    return ScoredRow(number, text if isinstance(text, str) else "", values, result_from_dict(line))


def under_own_names(row: ScoredRow, columns: Columns) -> ScoredRow:
    """Gives a row from a numbered line the columns that `to_line` renamed or told in the result."""
    keys = {columns.text: "text"}
    if columns.id and plain(columns.id) == "id":
        keys[columns.id] = "id"
    own = [name for name in columns.names if name not in keys and name != columns.aspects]
    keys |= free_names(own, (*_RESULT_KEYS, "row", "id", "text"))
    rest = dict(row.values)
    values = {name: rest.pop(keys[name]) for name in columns.names if keys.get(name) in rest}
    if columns.id in values:
        rest.pop("id", None)
    return row._replace(values=values | rest)


def result_from_dict(fields: Mapping[str, Any]) -> Result:
    """Undoes `Result.to_dict`, and ignores the fields that later releases add."""
    warnings = tuple(Notice(one["code"], one["message"]) for one in fields.get("warnings", ()))
    if error := fields.get("error"):
        return Result(fields.get("id"), (), warnings, Notice(error["code"], error["message"]))
    verdicts = tuple(
        Verdict(
            one["aspect"],
            one["label"],
            one["confidence"],
            one["scores"],
            tuple(
                Mention(at["text"], at["start"], at["end"], at["label"], column=at.get("column"))
                for at in one["mentions"]
            ),
            tuple(
                Span(at["text"], at["start"], at["end"], column=at.get("column")) for at in one["evidence"]
            ),
        )
        for one in fields["aspects"]
    )
    return Result(fields.get("id"), verdicts, warnings)


def free_names(own: Collection[str], taken: Container[str]) -> dict[str, str]:
    """The name to write for each of the user's columns: one that a result needs gets "input_" before it."""
    names: dict[str, str] = {}
    for name in own:
        free = name
        while free in taken or (free != name and (free in own or free in names.values())):
            free = f"input_{free}"
        names[name] = free
    return names


def to_json(value: object) -> str:
    """Strict JSON on one line, safe to print, for whatever a cell may hold."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_as_text)
    except ValueError:  # NaN and infinity, which Python's reader lets in, become null
        loose = json.loads(json.dumps(value, default=_as_text), parse_constant=lambda _: None)
        text = json.dumps(loose, ensure_ascii=False)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _as_text(value: object) -> str:
    return value.isoformat() if isinstance(value, date | time) else str(value)


def is_missing(value: object) -> bool:
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))
