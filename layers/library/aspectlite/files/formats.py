"""Opens a file of any format as a table. Other packages are imported only for the formats that need them."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice

from aspectlite.errors import InputError
from aspectlite.files.delimited import SEPARATORS, find_separator, read_delimited
from aspectlite.files.json_rows import read_json
from aspectlite.files.lines import MAX_LINE_CHARACTERS, read_lines, settle_encoding
from aspectlite.files.parquet import read_parquet
from aspectlite.files.sheets import read_workbook
from aspectlite.files.sources import FORMATS, Source, find_sources, format_of
from aspectlite.files.table import SAMPLE_ROWS, Row, Table, has_name

__all__ = ["FORMATS", "format_of", "is_streamed", "open_table", "read_tables"]


def is_streamed(name: str | os.PathLike[str]) -> bool:
    """Whether the function reads it, gzipped or not."""
    return format_of(name) in ("csv", "tsv", "jsonl", "json")


@contextmanager
def open_table(
    path: str | os.PathLike[str],
    *,
    names: Collection[str] = (),
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Iterator[Table]:
    """The rows of one file or sheet, or of standard input for "-". No column is required.

    `names` are columns that you expect; they help to tell the header from title rows above it.

        with open_table(path, names=["text", "aspect", "label"]) as table:
            label = table.require("label")
            for row in table: row.number, row.values[label], row.error
    """
    source, *others = find_sources([path])
    if others:
        raise InputError("unreadable_file", f"{path} holds several files. Give one of them.")
    yield read_tables(source, names=names, format=format, encoding=encoding, sheet=sheet)[0]


def read_tables(
    source: Source,
    *,
    names: Collection[str] = (),
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    no_header: bool = False,
) -> list[Table]:
    """A table, or one for each of a workbook's like sheets. The source stays open while rows are held."""
    named = format_of(source.name)
    # A .txt file may be Excel's "Text (tab delimited)", so its content decides.
    format = format or source.signature or (None if named == "txt" else named)
    if format == "xlsx":
        return read_workbook(source, names, sheet, no_header=no_header)
    if format == "parquet":
        return [read_parquet(source)]
    encoding = settle_encoding(source, encoding)
    lines = read_lines(source, encoding, sys.maxsize if format == "json" else MAX_LINE_CHARACTERS)
    if format is None:
        format, lines = _guess_format(lines, names)
    if format in ("json", "jsonl"):
        table = read_json(lines, max_document=MAX_LINE_CHARACTERS if format == "jsonl" else None)
    elif format == "txt":
        rows = (Row(number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(lines, start=1))
        table = Table(("text",), (row for row in rows if row.values["text"].strip()))
    else:
        table = read_delimited(
            lines, names, "\t" + SEPARATORS if format == "tsv" else SEPARATORS, no_header=no_header
        )
    return [replace(table, encoding=encoding)]


def _guess_format(lines: Iterator[str], names: Collection[str]) -> tuple[str, Iterator[str]]:
    head = list(islice(lines, 1))
    if not "".join(head).lstrip().startswith("{"):
        head += islice(lines, SAMPLE_ROWS)
    lines = chain(head, lines)
    written = [line for line in head if line.strip()]
    start = "".join("".join(written[:2]).split())
    if start.startswith(("{", "[{", '["', "[]")):
        return "jsonl", lines
    separator = find_separator(head, names)
    cells = [line.split(separator) if separator else [line] for line in written]
    # Sentences put a space after a comma; tables seldom do.
    lower = [cell for row in cells[1:30] for cell in row if separator and not cell.startswith(" ")]
    named = has_name(chain(*cells[:1], lower), names)
    regular = len(cells) > 1 and all(len(row) > 1 and not row[1].startswith(" ") for row in cells[:3])
    return "csv" if named or regular else "txt", lines
