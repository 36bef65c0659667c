"""Reads reviews from files as people save them. Importing this needs the standard library alone.

    with open_reviews("export.xlsx") as file:
        results = analyzer.score_many(row.review for row in file)

A fault in the whole file raises InputError, nearly always on opening. A fault in one row stays in that row.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from aspectlite.errors import InputError
from aspectlite.files.columns import ASPECTS_NAMES, ID_NAMES, TEXT_NAMES, find_text_column
from aspectlite.files.formats import open_table, read_table
from aspectlite.files.table import SAMPLE_ROWS, Row, Table, is_blank
from aspectlite.request import sound_id
from aspectlite.results import ReviewId


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a file. Whatever is None is found from the file."""

    text_column: str | None = None
    id_column: str | None = None
    aspects_column: str | None = None
    format: str | None = None  # one of formats.FORMATS
    encoding: str | None = None  # UTF-8 unless given
    sheet: str | None = None


class Columns(NamedTuple):
    """A file's columns in order (for JSON, the first rows' keys), and those that make the review."""

    names: tuple[str, ...] = ()
    text: str = "text"
    id: str | None = "id"
    aspects: str | None = "aspects"

    def to_json(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Columns":
        known = {name: stored[name] for name in cls._fields if name in stored}
        return cls(**known)._replace(names=tuple(stored.get("names", ())))


class ReviewRow(NamedTuple):
    number: int  # the row that a spreadsheet shows, or the line of JSON Lines
    values: dict[str, Any]  # all of the user's own columns, the text's too
    review: dict[str, Any] | InputError  # for Analyzer.score_many, which checks it; either kind will do
    id: ReviewId | None = None  # known even when `review` is an error


@dataclass(frozen=True)
class ReviewFile:
    """Iterate once for the rows. Empty rows and titles above the header are left out."""

    columns: Columns
    rows: Iterator[ReviewRow]
    notes: tuple[str, ...] = ()  # what was taken for what, in sentences for whoever gave the file
    paths: tuple[Path, ...] = ()  # the files that are read
    count: Callable[[], int | None] = lambda: None  # counts the rows, unless they can be read only once

    @classmethod
    def of_texts(cls, texts: Iterable[object], start: int = 1) -> "ReviewFile":
        reviews = ({"text": "" if text is None else text} for text in texts)
        return cls(Columns(("text",)), (ReviewRow(row, one, one) for row, one in enumerate(reviews, start)))

    def __iter__(self) -> Iterator[ReviewRow]:
        return self.rows


def read_reviews(stream: IO[bytes], format: str, options: ReadOptions | None = None) -> ReviewFile:
    """Streams "csv", "tsv" or "jsonl" (see formats.format_of) from bytes that need not be seekable."""
    options = options or ReadOptions()
    return _reviews(read_table(stream, format, names=_names(options), encoding=options.encoding), options)


@contextmanager
def open_reviews(path: str | os.PathLike[str], options: ReadOptions | None = None) -> Iterator[ReviewFile]:
    """The reviews in a file of any format, or in standard input for "-"."""
    options = options or ReadOptions()

    def count() -> int:
        with open_reviews(path, options) as again:
            return sum(1 for _ in again)

    with open_table(
        path, names=_names(options), format=options.format, encoding=options.encoding, sheet=options.sheet
    ) as table:
        file = _reviews(table, options)
        yield replace(file, paths=(Path(path),), count=count) if Path(path).is_file() else file


def _names(options: ReadOptions) -> tuple[str, ...]:
    return (options.text_column, *TEXT_NAMES) if options.text_column else TEXT_NAMES


def _reviews(table: Table, options: ReadOptions) -> ReviewFile:
    sample: list[Row] = []
    chosen = [name for name in (options.text_column, options.id_column, options.aspects_column) if name]
    if not table.columns:
        columns = Columns()
    else:
        if not all(map(table.find, [*chosen, options.text_column or "text"])):
            sample = list(islice(table, SAMPLE_ROWS))
            keys = chain(table.columns, *(row.values for row in sample))  # JSON's rows differ in theirs
            table = replace(table, columns=tuple(dict.fromkeys(keys)))
        columns = Columns(
            table.columns,
            _chosen(table, options.text_column) or find_text_column(table, sample),
            _chosen(table, options.id_column) or _usual(table, ID_NAMES),
            _chosen(table, options.aspects_column) or _usual(table, ASPECTS_NAMES),
        )
    rows = (
        _json_review(row, columns, options) if table.is_json else _table_review(row, columns)
        for row in chain(sample, table)
    )
    notes = [f'Reading the sheet "{table.sheet}". For another, use --sheet.'] if table.sheet else []
    if columns.text.lower() != "text" and not options.text_column:
        notes.append(f'Reading reviews from the column "{columns.text}". For another, use --text-column.')
    return ReviewFile(columns, rows, tuple(notes))


def _chosen(table: Table, name: str | None) -> str | None:
    return table.require(name) if name else None


def _usual(table: Table, names: tuple[str, ...]) -> str | None:
    return names[0] if table.is_json else table.find(*names)


def _json_review(row: Row, columns: Columns, options: ReadOptions) -> ReviewRow:
    """JSON keeps the rules of a request, so its other keys go along to be checked for slips."""
    review = dict(row.values)
    if columns.text != "text":
        review["text"] = row.values.get(columns.text)
    if options.id_column and columns.id:
        review["id"] = row.values.get(columns.id)
    if options.aspects_column and columns.aspects:
        review["aspects"] = _aspects(row.values.get(columns.aspects))
    return ReviewRow(row.number, row.values, row.error or review, sound_id(review))


def _table_review(row: Row, columns: Columns) -> ReviewRow:
    text = row.values.get(columns.text)
    review: dict[str, Any] = {"text": "" if text is None else str(text)}
    if columns.id and not is_blank(value := row.values.get(columns.id)):
        review["id"] = value if isinstance(value, int) else str(value)
    if columns.aspects and (aspects := _aspects(row.values.get(columns.aspects))):
        review["aspects"] = aspects
    return ReviewRow(row.number, row.values, row.error or review, sound_id(review))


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
