"""Reads reviews from exports as they come: one file or many, in any format.

    with open_reviews("export.xlsx") as file:
        for row in score_rows(analyzer, file, aspects): ...

A fault in a whole file raises InputError, nearly always on opening. A fault in one row stays in that row.
"""

import os
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aspectlite.errors import InputError
from aspectlite.files.columns import ROLES, SOURCE, Columns, UnclearColumns
from aspectlite.files.headers import reading_order
from aspectlite.files.identity import identity, is_distinctive
from aspectlite.files.readings import Reading, ReadOptions, describe, readings_of
from aspectlite.files.rows import ReviewRow, read_row
from aspectlite.files.sources import Opener, Source, find_sources, unpacked

__all__ = ["Columns", "ReadOptions", "ReviewFile", "ReviewRow", "open_reviews", "read_reviews"]

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class ReviewFile:
    """Iterate once for the rows. Empty rows, titles and headers are left out."""

    columns: Columns
    rows: Iterator[ReviewRow]
    notes: tuple[str, ...] = ()  # what was taken for what, in sentences for whoever gave the file
    paths: tuple[Path, ...] = ()  # the files that are read
    count: Callable[[], int | None] = lambda: None  # counts the rows, unless they can be read only once
    # So far, how many of each file's rows an earlier one had.
    duplicates: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of_texts(cls, texts: Iterable[object], start: int = 1) -> "ReviewFile":
        reviews = ({"text": "" if text is None else text} for text in texts)
        return cls(Columns(("text",)), (ReviewRow(row, one, one) for row, one in enumerate(reviews, start)))

    def __iter__(self) -> Iterator[ReviewRow]:
        return self.rows


@contextmanager
def open_reviews(
    paths: StrPath | Sequence[StrPath], options: ReadOptions | None = None
) -> Iterator[ReviewFile]:
    """The reviews in files, folders and archives of any format, or in standard input for "-"."""
    sources = find_sources([paths] if isinstance(paths, str | os.PathLike) else paths)
    file = _read(sources, options or ReadOptions())
    assert isinstance(file.rows, Generator)
    with closing(file.rows):
        yield file


def read_reviews(open_stream: Opener, name: str, options: ReadOptions | None = None) -> ReviewFile:
    """Streams bytes that need not be seekable. They are opened a few times, and `name` tells their format."""
    return _read(unpacked(Source(name.rpartition("/")[2], open_stream)), options or ReadOptions())


def _read(sources: list[Source], options: ReadOptions) -> ReviewFile:
    """Looks into every source first, so that a fault in the last one shows before any is scored."""
    readings, skipped = _look_into(sources, options)
    columns = _joint(readings)
    duplicates = Counter[str]()

    def count() -> int | None:
        return None if any(source.is_pipe for source in sources) else sum(1 for _ in _read(sources, options))

    return ReviewFile(
        columns,
        _rows(readings, columns, options, duplicates),
        describe(readings, columns, skipped),
        tuple(dict.fromkeys(one.source.path for one in readings if one.source.path)),
        count,
        duplicates,
    )


def _look_into(sources: list[Source], options: ReadOptions) -> tuple[list[Reading], list[str]]:
    """How to read each table, and the names of the files that lie among the exports but are none."""
    readings: list[Reading] = []
    unclear: list[InputError] = []
    for source in sources:
        try:
            found = readings_of(source, options)
        except InputError as error:
            if len(sources) > 1:
                error.message = f"{source.name}: {error.message}"
            if not (source.is_found and error.code in ("no_text_column", "unknown_column")):
                raise
            # Several columns of prose are reviews of some kind, which must not be left out.
            if isinstance(error, UnclearColumns) and error.holds_reviews:
                raise
            unclear.append(error)
        else:
            # Only a few files may be open at once, and a workbook is held whole.
            readings += found if len(sources) == 1 or source.is_pipe else [one.closed() for one in found]
    if len(sources) > 1:
        exports = [one for one in readings if not (one.source.is_found and one.holds_results)]
        named = [one for one in exports if one.texts.is_named or not one.source.is_found]
        readings = named or exports or readings
        readings = [one for one in readings if one.columns.names] or readings
    if not readings:
        raise unclear[0]
    read = {one.source.name for one in readings}
    return readings, [source.name for source in sources if source.name not in read]


def _joint(readings: list[Reading]) -> Columns:
    """Columns are matched by name, however it is spelt."""
    if len(readings) == 1:
        return readings[0].columns
    spelling: dict[str, str] = {}
    for index, one in enumerate(readings):
        readings[index] = one.respelt(spelling)
    each = [one.columns for one in readings]
    names = dict.fromkeys(name for columns in each for name in columns.names)
    texts = {name: heading for columns in each for name, heading in columns.texts.items()}
    roles: dict[str, Any] = {
        role: next(filter(None, (getattr(one, role) for one in each)), None) for role in ROLES
    }
    roles["top"] = next((one.top for one in each if one.rating), each[0].top)
    joint = Columns((*names, SOURCE), aspects_give_way=any(one.aspects_give_way for one in each), **roles)
    return joint.reading(dict(sorted(texts.items(), key=lambda text: reading_order(text[0]))))


def _rows(
    readings: list[Reading], joint: Columns, options: ReadOptions, duplicates: Counter[str]
) -> Generator[ReviewRow, None, None]:
    if len(readings) == 1:
        [only] = readings
        yield from (read_row(row, joint, is_json=only.table.is_json) for row in only.rows(options))
        return
    earlier, here = Counter[bytes](), Counter[bytes]()
    for reading in readings:
        columns = reading.columns._replace(text=joint.text, headings=joint.headings)
        for cells in reading.rows(options):
            row = read_row(cells, columns, is_json=reading.table.is_json)
            if is_distinctive(row.values, row.id, columns):
                here[key := identity(row.values, row.id, joint)] += 1
                if here[key] <= earlier[key]:
                    duplicates[reading.name] += 1
                    continue
            yield row._replace(values=columns.lent(row.values, joint) | {SOURCE: reading.name})
        earlier.update({key: max(count - earlier[key], 0) for key, count in here.items()})
        here.clear()
