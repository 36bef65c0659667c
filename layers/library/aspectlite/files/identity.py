"""Tells when rows of different files are one review."""

import re
from collections.abc import Mapping
from datetime import date
from hashlib import blake2b
from typing import Any

from aspectlite.files.columns import SOURCE, Columns
from aspectlite.files.ratings import as_text
from aspectlite.files.records import to_json
from aspectlite.files.table import is_blank, plain

_CHARACTERS_COMPARED = 16_000  # a worksheet may have cut the rest
_NUMBER = re.compile(r"-?\d{1,9}[.,]\d+")
_TIME = re.compile(r"(?<=^\d{4}-\d\d-\d\d)(?:[T ]00:00:00$|T)")


def identity(values: Mapping[str, Any], id_: object, columns: Columns) -> bytes:
    """Alike for rows whose id and text match or, with no id, whose every cell does, in any format."""
    if id_ is None:
        cells = {(plain(name), _spelt(values.get(name))) for name in columns.names if _counts(name, columns)}
    else:
        cells = {("", _spelt(values.get(name))) for name in columns.texts}
    filled = sorted(cell for cell in cells if cell[1])
    return blake2b(ascii((_spelt(id_), filled)).encode(), digest_size=12).digest()


def is_distinctive(values: Mapping[str, Any], id_: object, columns: Columns) -> bool:
    """Without an id or a date, two people may well have written the very same row."""
    return id_ is not None or (columns.date is not None and not is_blank(values.get(columns.date)))


def _counts(name: str, columns: Columns) -> bool:
    """Not what results may lack: their source, the aspects, or an object's fields beside the object."""
    outer, dot, _ = name.partition(".")
    return name not in (SOURCE, columns.aspects) and not (dot and outer in columns.names)


def _spelt(cell: object) -> str:
    cell = to_json(cell) if isinstance(cell, dict | list) else cell
    text = cell.isoformat() if isinstance(cell, date) else as_text(cell)[:_CHARACTERS_COMPARED]
    if _NUMBER.fullmatch(text):
        return as_text(float(text.replace(",", ".")))
    return _TIME.sub(lambda found: " " if found[0] == "T" else "", text).casefold()
