"""A review with its result, and the line of JSON Lines that holds them."""

import json
import math
import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, time
from itertools import accumulate, chain, repeat
from typing import Any, NamedTuple, TypeVar

from aspectlite.files.columns import Columns
from aspectlite.files.nesting import flattened, is_field
from aspectlite.files.rows import NO_WORDS, ReviewRow, parts_of
from aspectlite.files.stamps import KEY, SETTINGS, Stamp
from aspectlite.files.table import is_blank, plain
from aspectlite.request import Part
from aspectlite.results import Mention, Notice, Result, Span, Verdict

TEXT_COLUMN = "text_column"  # names the review's column, or lists those of its parts

_Place = TypeVar("_Place", bound=Span)
_RESULT_KEYS = ("aspects", "error", "warnings")
# JSON leaves these as they are, but terminals obey them, and some tools break lines at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class ScoredRow(NamedTuple):
    number: int  # the review's row in the input
    text: str  # empty if the row had none
    values: dict[str, Any]  # all of the user's own columns, the text's too
    result: Result
    parts: tuple[Part, ...] = ()  # of a review in several columns; `text` is then theirs, a line apart
    scored_with: str = ""  # when read back: the key of the stamp under which it was scored

    @property
    def review(self) -> dict[str, Any]:
        """As it was scored, to give to `Analyzer.score_many` again."""
        return {"text": [part._asdict() for part in self.parts] or self.text}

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
        result = Result(row.id, result.aspects, result.warnings, result.error)
        if columns.headings:
            parts = parts_of(row.values, columns)
            return cls(row.number, "\n".join(part.text for part in parts), row.values, result, parts)
        text = row.values.get(columns.text)
        return cls(row.number, "" if text is None else str(text), row.values, result)


def to_lines(rows: Iterable[ScoredRow], columns: Columns, stamp: Stamp | None = None) -> Iterator[str]:
    """A file of JSON Lines."""
    for row, record in zip(rows, records_of(stamp, columns), strict=False):
        yield to_line(row, columns, numbered=True, record=record)


def records_of(stamp: Stamp | None, columns: Columns) -> Iterator[dict[str, Any]]:
    """What the first row records of how it was scored, and then every other."""
    if stamp is None:
        return repeat({})
    first = {KEY: stamp.key, SETTINGS: stamp.to_json() | {"columns": columns.to_json()}}
    return chain([first], repeat({KEY: stamp.key}))


def to_line(
    row: ScoredRow, columns: Columns, *, numbered: bool = False, record: Mapping[str, Any] | None = None
) -> str:
    """The result as the library gives it, then "text" and the user's other fields. Ends in a newline."""
    line: dict[str, Any] = ({"row": row.number} if numbered else {}) | row.result.to_dict()
    ours = dict(record or {})
    # Offsets index a column, so among several "text" stays that column where there is one.
    in_parts = columns.headings or row.parts
    main = columns.text if columns.text in row.values and not in_parts else "text"
    is_cell = main in row.values and (row.result.error or in_parts)
    line["text"] = row.values[main] if is_cell else row.text
    if row.parts:
        ours = {TEXT_COLUMN: [part.column for part in row.parts], **ours}
    told = {main} | (set() if columns.aspects_give_way else {columns.aspects})
    id_column = columns.id if columns.id in row.values and plain(columns.id) == "id" else "id"
    if is_blank(cell := row.values.get(id_column)) or str(cell) == str(row.result.id):
        told.add(id_column)
    # An object's fields stand in the object itself.
    own = [name for name in row.values if name not in told and not is_field(name, row.values)]
    reserved = (*_RESULT_KEYS, *line, "id", *ours, *([SETTINGS, TEXT_COLUMN] if record else []))
    for name, key in free_names(own, reserved).items():
        line[key] = row.values[name]
    return to_json(line | ours) + "\n"


def from_line(number: int, line: Mapping[str, Any], columns: Columns | None = None) -> ScoredRow:
    """Undoes `to_line`, given the parsed line. A line of another shape raises KeyError or TypeError."""
    ours = {*_RESULT_KEYS, KEY, SETTINGS}
    # In the first release's lines, a "row" that does not come first is the user's own.
    if isinstance(line.get("row"), int) and (KEY in line or next(iter(line)) == "row"):
        number, ours = line["row"], ours | {"row"}
    text, parts = line.get("text"), tuple[Part, ...]()
    if isinstance(line.get(TEXT_COLUMN), list):
        parts = read_parts(line[TEXT_COLUMN], dict(line) | flattened(line), columns or Columns())
        text, ours = "\n".join(part.text for part in parts), ours | {TEXT_COLUMN}
    values = {key: value for key, value in line.items() if key not in ours}
    text = text if isinstance(text, str) else ""
    return ScoredRow(number, text, values, result_from_dict(line), parts, line.get(KEY, ""))


def read_parts(names: Iterable[str], cells: Mapping[str, Any], columns: Columns) -> tuple[Part, ...]:
    """Raises KeyError for a column that is gone."""

    def text(name: str) -> str:
        cell = (
            cells[f"input_{name}"]
            if f"input_{name}" in cells and f"input_{name}" not in columns.names
            else cells[name]
        )
        return "" if cell is None else str(cell)

    return tuple(Part(name, text(name), columns.heading(name, cells)) for name in names)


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
