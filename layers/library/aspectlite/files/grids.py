"""Writes a header and rows of cells as CSV, XLSX or Parquet. What users typed stays text."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, datetime, time, tzinfo
from decimal import Decimal
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType
from typing import Any, NamedTuple

from aspectlite.errors import InputError
from aspectlite.files.records import is_missing, to_json

RESULTS_SHEET = "Results"
XLSX_ROWS = 1_048_575  # below the header
XLSX_CELL_CHARACTERS = 32_767

Kinds = Mapping[str, Set[type | tzinfo]]  # each column's name, in order, and the kinds of its values
Cells = Iterable[Sequence[Any]]

# Apostrophes count as part of the start, so that guarding can be undone exactly.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SIGNED_NUMBER = re.compile(r"-\d+(?:[.,]\d+)?(?:e[-+]\d+)?")
# Only where nothing is lost: "007", "1.10" and a 16-digit order number stay text.
_PLAIN_NUMBER = re.compile(r"-?(?:[1-9][0-9]{0,9}|0(?=\.)|(?<!-)0)(?:\.[0-9]{0,4}[1-9])?")


def guard(text: str) -> str:
    """Puts an apostrophe before a text that a spreadsheet would run."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


def write_csv(path: Path, kinds: Kinds, rows: Cells, separator: str = ",") -> None:
    # Without the byte order mark, Excel reads accents as another encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(guard(_text(name)) for name in kinds)
        for cells in rows:
            writer.writerow(guard(_text(cell)) for cell in cells)


class Sheet(NamedTuple):
    kinds: Kinds
    rows: Cells
    text_column: str = ""  # is made wide
    choices: Mapping[str, Sequence[str]] = MappingProxyType({})  # for the columns that a person is to fill in


def write_workbook(path: Path, sheets: Mapping[str, Sheet]) -> None:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    with (
        TemporaryDirectory() as scratch,
        path.open("wb") as file,
        Workbook(file, options | {"tmpdir": scratch}) as book,
    ):
        for title, sheet in sheets.items():
            _write_sheet(book, book.add_worksheet(title), sheet)


def _write_sheet(book: Any, page: Any, sheet: Sheet) -> None:
    bold = book.add_format({"bold": True})
    wrapped = book.add_format({"text_wrap": True, "valign": "top"}) if sheet.choices else None
    shown = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}
    times = {kind: book.add_format({"num_format": form}) for kind, form in shown.items()}
    for column, name in enumerate(sheet.kinds):
        if name == sheet.text_column:
            page.set_column(column, column, 70, wrapped)
        else:
            page.set_column(column, column, min(max(len(name) + 4, 14), 40))
        page.write_string(0, column, _sheet_text(name), bold)
    number = 0
    for number, cells in enumerate(sheet.rows, start=1):
        if number > XLSX_ROWS:
            raise InputError(
                "output_too_large", f"A worksheet holds {XLSX_ROWS:,} rows. Write CSV or Parquet instead."
            )
        for column, cell in enumerate(cells):
            if is_missing(cell):
                continue
            if isinstance(cell, bool):
                page.write_boolean(number, column, cell)
            elif _fits_as_number(cell):
                page.write_number(number, column, float(cell))
            elif type(cell) in times and getattr(cell, "year", 1900) >= 1900:
                page.write_datetime(number, column, cell, times[type(cell)])
            else:  # never write(), which makes formulas and links of text
                page.write_string(number, column, _sheet_text(cell))
    for column, name in enumerate(sheet.kinds):
        if name in sheet.choices and number:
            page.data_validation(
                1, column, number, column, {"validate": "list", "source": list(sheet.choices[name])}
            )
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, number, len(sheet.kinds) - 1)


def is_cut(cell: object) -> bool:
    """Whether a worksheet cannot hold all of it."""
    return isinstance(cell, str | list | dict) and _cut(text := _text(cell)) != text


def _cut(text: str, limit: int = XLSX_CELL_CHARACTERS) -> str:
    """A worksheet counts an emoji as two characters."""
    return (
        text
        if 2 * len(text) <= limit
        else text.encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")
    )


def _sheet_text(cell: object) -> str:
    text = _cut(_text(cell))
    # XlsxWriter takes a string within these tags for its own markup and writes it unescaped.
    is_markup = text.startswith("<r>") and text.endswith("</r>")
    return f"{_cut(text, XLSX_CELL_CHARACTERS - 1)} " if is_markup else text


def _fits_as_number(cell: object) -> bool:
    if isinstance(cell, str):  # a CSV file's ratings should add up in the workbook
        return bool(_PLAIN_NUMBER.fullmatch(cell))
    return isinstance(cell, int | float | Decimal) and -(10**15) < cell < 10**15


def write_parquet(path: Path, kinds: Kinds, rows: Cells) -> None:
    import pyarrow
    from pyarrow import parquet

    stored: dict[frozenset[type | tzinfo], Any] = {
        frozenset({bool}): pyarrow.bool_(),
        frozenset({int}): pyarrow.int64(),
        frozenset({float}): pyarrow.float64(),
        frozenset({int, float}): pyarrow.float64(),
        frozenset({date}): pyarrow.date32(),
        frozenset({datetime}): pyarrow.timestamp("us"),
        frozenset({date, datetime}): pyarrow.timestamp("us"),
        frozenset({time}): pyarrow.time64("us"),
        frozenset({bytes}): pyarrow.binary(),
        frozenset({bytes, str}): pyarrow.binary(),
    }
    # Each keeps its zone, and so its own day.
    zones = {kind for found in kinds.values() for kind in found if isinstance(kind, tzinfo)}
    stored |= {frozenset({zone}): pyarrow.scalar(datetime.now(zone)).type for zone in zones}
    schema = pyarrow.schema(
        (_text(name), stored.get(frozenset(found), pyarrow.string())) for name, found in kinds.items()
    )

    def converted(cells: Iterable[Any], kind: Any) -> Iterator[Any]:
        is_text, is_timestamp = pyarrow.types.is_string(kind), pyarrow.types.is_timestamp(kind)
        is_float = pyarrow.types.is_floating(kind)
        for cell in cells:
            if is_text:
                yield cell if cell == "" else None if is_missing(cell) else _text(cell)
            elif is_missing(cell):
                yield None
            elif is_timestamp and not isinstance(cell, datetime):  # a workbook gives midnight as a date
                yield datetime.combine(cell, time())
            else:
                yield float(cell) if is_float else cell

    rows = iter(rows)
    with parquet.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, 10_000)):
            columns = zip(zip(*group, strict=True), schema.types, strict=True)
            arrays = [pyarrow.array(list(converted(cells, kind)), kind) for cells, kind in columns]
            writer.write_batch(pyarrow.record_batch(arrays, schema=schema))


def kind_of(cell: object) -> type | tzinfo:
    if isinstance(cell, datetime):
        return cell.tzinfo or datetime
    return str if isinstance(cell, int) and abs(cell) >= 2**63 else type(cell)


def _text(cell: object) -> str:
    if isinstance(cell, list | dict):
        return to_json(cell)
    text = "" if is_missing(cell) else str(cell)
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
