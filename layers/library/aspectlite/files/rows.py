"""Makes a review of a table's row, given what its columns were taken for."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from aspectlite.checks import closest
from aspectlite.errors import InputError
from aspectlite.files.cells import is_placeholder, is_typed
from aspectlite.files.columns import Columns
from aspectlite.files.table import Row, is_blank
from aspectlite.request import Part, sound_id
from aspectlite.results import Notice, Result, ReviewId

NO_WORDS = Notice("no_words", "The row has a rating, but no words to score.")


class ReviewRow(NamedTuple):
    number: int  # the row that a spreadsheet shows, or the line of JSON Lines
    values: dict[str, Any]  # all of the user's own columns, the text's too
    review: dict[str, Any] | InputError | Result  # a Result where there is nothing to score
    id: ReviewId | None = None  # known even when `review` is an error


def read_row(row: Row, columns: Columns, *, is_json: bool = False) -> ReviewRow:
    review = _json_fields(row.values, columns) if is_json else _table_fields(row.values, columns)
    id_ = sound_id(review)
    if row.error:
        return ReviewRow(row.number, row.values, row.error, id_)
    cells = {name: row.values.get(name) for name in columns.texts}
    if any(isinstance(cell, bytes) for cell in cells.values()):
        fault = InputError("wrong_encoding", "The review's bytes are not UTF-8. Store it as a string.")
        return ReviewRow(row.number, row.values, fault, id_)
    parts = parts_of(row.values, columns)
    has_rating = columns.rating and not is_blank(row.values.get(columns.rating))
    says_so = any(isinstance(cell, str) and cell.strip() for cell in cells.values())  # in a placeholder
    is_misspelt = is_json and "text" not in review and closest(row.values, ["text"])
    if not parts and (has_rating or says_so) and not is_misspelt:
        return ReviewRow(row.number, row.values, Result(id_, warnings=(NO_WORDS,)), id_)
    # In JSON, a text that is no string is the caller's to hear about.
    if columns.headings and not (is_json and isinstance(cells.get("text"), list | dict)):
        review["text"] = [part._asdict() for part in parts] or ""
    return ReviewRow(row.number, row.values, review, id_)


def parts_of(values: Mapping[str, Any], columns: Columns) -> tuple[Part, ...]:
    """The cells in which something is said. Beside others, a bare number says nothing."""
    parts = []
    for column, heading in columns.texts.items():
        if is_blank(cell := values.get(column)) or (len(columns.texts) > 1 and is_typed(cell)):
            continue
        if not is_placeholder(str(cell), heading or column):
            parts.append(Part(column, str(cell), columns.heading(column, values) if columns.headings else ""))
    return tuple(parts)


def _json_fields(values: Mapping[str, Any], columns: Columns) -> dict[str, Any]:
    """JSON with a "text" keeps the rules of a request, so a key that may be a slip goes along too."""
    review = {key: values[key] for key in _slips(tuple(values))} if columns.text == "text" else {}
    if columns.text in values or columns.text != "text":
        review["text"] = values.get(columns.text)
    if columns.id and columns.id in values:
        review["id"] = values[columns.id]
    if columns.aspects and columns.aspects in values:
        review["aspects"] = (
            values["aspects"] if columns.aspects == "aspects" else _aspects(values[columns.aspects])
        )
    return review


@lru_cache(256)
def _slips(keys: tuple[str, ...]) -> list[str]:
    wanted = [field for field in ("text", "aspects") if field not in keys]
    return [key for key in keys if closest([key], wanted)]


def _table_fields(values: Mapping[str, Any], columns: Columns) -> dict[str, Any]:
    text = values.get(columns.text)
    review: dict[str, Any] = {"text": "" if text is None else str(text)}
    if columns.id and not is_blank(value := values.get(columns.id)):
        review["id"] = value if isinstance(value, int) else str(value)
    if columns.aspects and (aspects := _aspects(values.get(columns.aspects))):
        review["aspects"] = aspects
    return review


def _aspects(cell: object) -> object:
    """The names in a cell: "price, fit", or a list as JSON or pandas writes one."""
    if cell is None or isinstance(cell, list):
        return cell
    text = str(cell).strip()
    if text.startswith("[") and text.endswith("]"):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            text = re.sub(r"^\['?|'?\]$|'(?=,)|(?<=, )'", "", text)
    return [name.strip() for name in re.split(r"[,;|\n]", text) if name.strip()] or None
