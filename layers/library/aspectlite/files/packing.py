"""Rows as lines of JSON from which they come back whole, dates and all: for work that is sent on."""

import json
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from aspectlite.errors import InputError
from aspectlite.files.records import result_from_dict
from aspectlite.files.reviews import ReviewRow
from aspectlite.results import Result

# The cells that JSON has no form for, each with its way to text and back. A datetime is a date too.
_KINDS: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    datetime: (datetime.isoformat, datetime.fromisoformat),
    date: (date.isoformat, date.fromisoformat),
    time: (time.isoformat, time.fromisoformat),
    timedelta: (timedelta.total_seconds, lambda seconds: timedelta(seconds=seconds)),
    Decimal: (str, Decimal),
    bytes: (bytes.hex, bytes.fromhex),
}
_BY_TAG = {f"\0{kind.__name__}": back for kind, (_, back) in _KINDS.items()}


def pack(value: object) -> bytes:
    """JSON on one line, with its newline, in which any cell keeps its type."""
    return json.dumps(value, default=_tagged).encode() + b"\n"


def unpack(line: bytes) -> Any:
    return json.loads(line, object_hook=_untagged)


def pack_review(row: ReviewRow) -> bytes:
    match row.review:
        case InputError(code=code, message=message):
            return pack([row.number, row.values, [code, message], row.id])
        case Result() as result:
            return pack([row.number, row.values, [result.to_dict()], row.id])
    return pack(row)


def unpack_review(line: bytes) -> ReviewRow:
    row = ReviewRow(*(fields := unpack(line)))
    match fields[2]:
        case [code, message]:
            return row._replace(review=InputError(code, message))
        case [result]:
            return row._replace(review=result_from_dict(result))
    return row


def _tagged(cell: object) -> object:
    for kind, (written, _) in _KINDS.items():
        if isinstance(cell, kind):
            return {f"\0{kind.__name__}": written(cell)}
    return str(cell)


def _untagged(fields: dict[str, Any]) -> object:
    if len(fields) == 1 and (back := _BY_TAG.get(tag := next(iter(fields)))):
        return back(fields[tag])
    return fields
