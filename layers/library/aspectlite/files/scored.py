"""Reads back a file that `aspectlite score` wrote, in any format and layout, however it was rearranged.

    with open_scored("results.xlsx") as file:
        for row in file:
            row.text, row.values["rating"], row.result.aspects, row.result.warnings, row.result.error

JSON and the long layout keep everything. The wide layout keeps each verdict's label, confidence and evidence;
its `scores` and `mentions` are empty.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import chain, groupby, islice
from typing import Any

from aspectlite.errors import InputError
from aspectlite.files.columns import ID_NAMES, SOURCE, Columns
from aspectlite.files.formats import open_table
from aspectlite.files.grids import RESULTS_SHEET, unguard
from aspectlite.files.layouts import Layout, find_layout, read_result, result_columns
from aspectlite.files.nesting import flattened
from aspectlite.files.records import TEXT_COLUMN, ScoredRow, from_line, read_parts
from aspectlite.files.spool import spooling
from aspectlite.files.stamps import KEY, SETTINGS, Stamp
from aspectlite.files.table import SAMPLE_ROWS, Row, Table, is_blank
from aspectlite.request import Part

_FIX = "Give a file that `aspectlite score --output` wrote."
_OURS = ("row", "warnings", "error", TEXT_COLUMN, KEY, SETTINGS)


@dataclass(frozen=True)
class ScoredFile:
    """Iterate once for a ScoredRow for each review.

    `columns.names` are the user's own columns (for JSON, the first rows': later rows may have others), and
    `columns.text` is the one with the reviews. From CSV every value is a string; other formats keep types.
    """

    columns: Columns
    rows: Iterator[ScoredRow]
    stamp: Stamp | None = None  # none in the first release's files
    layout: Layout | None = None  # of a table
    aspects: Sequence[str] = ()  # those that a wide one has columns for

    def __iter__(self) -> Iterator[ScoredRow]:
        return self.rows


@contextmanager
def open_scored(path: str | os.PathLike[str], *, encoding: str | None = None) -> Iterator[ScoredFile]:
    """Raises InputError, with the code `not_results`, for a file or row that holds no results."""
    with open_table(path, names=("row", "warnings", "error"), encoding=encoding) as table:
        if table.columns and not table.is_json and not {"row", "error"} <= set(table.columns):
            raise InputError(
                "not_results", f'The file lacks the columns "row" and "error" of results. {_FIX}'
            )
        # A sheet of another name was made from a CSV file, apostrophes and all.
        is_guarded = table.title != RESULTS_SHEET if table.title else not table.nests
        yield read_scored(_unguarded(table) if is_guarded else table)


def read_scored(table: Table) -> ScoredFile:
    """The results in a table's cells, wherever the table came from."""
    rows = _settings_first(table)
    stamp, recorded = _parsed(next(rows))
    first = list(islice(rows, SAMPLE_ROWS))
    table = replace(table, rows=chain(first, rows))
    if table.is_json or not table.columns:
        return _scored_lines(table, first, stamp, recorded)
    return _scored_table(table, first, stamp, recorded)


def _unguarded(table: Table) -> Table:
    def values(row: Row) -> dict[str, Any]:
        return {
            names[name]: unguard(cell) if isinstance(cell, str) else cell for name, cell in row.values.items()
        }

    names = {name: unguard(name) for name in table.columns}
    rows = (Row(row.number, values(row), row.error) for row in table)
    return replace(table, columns=tuple(names.values()), rows=rows)


def _settings_first(table: Table) -> Iterator[Any]:
    """The cell with the settings, then every row. Sorting may have moved that cell anywhere."""
    with spooling() as passed:
        settings = None
        for row in table:
            passed.put(row)
            if not is_blank(settings := row.values.get(SETTINGS)) or KEY not in row.values:
                break
        yield settings
        yield from passed
    yield from table


def _parsed(settings: Any) -> tuple[Stamp | None, Columns]:
    # Without them the results still read, and are scored again before any are added.
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        stored = json.loads(settings) if isinstance(settings, str) else settings
        return Stamp.from_json(stored), Columns.from_json(stored["columns"])
    return None, Columns()


def _scored_lines(table: Table, first: list[Row], stamp: Stamp | None, recorded: Columns) -> ScoredFile:
    def scored(row: Row) -> ScoredRow:
        if row.error:
            raise InputError("not_results", f"Row {row.number}: {row.error}")
        try:
            line = from_line(row.number, row.values, recorded)
        except (KeyError, TypeError):
            raise InputError("not_results", f"Row {row.number} holds no result. {_FIX}") from None
        return line._replace(values=line.values | flattened(line.values))

    names = tuple(dict.fromkeys(name for row in first for name in scored(row).values))
    columns = recorded._replace(names=names, text="text", id="id", aspects=None, aspects_give_way=False)
    return ScoredFile(columns, map(scored, table), stamp)


def _scored_table(table: Table, first: list[Row], stamp: Stamp | None, recorded: Columns) -> ScoredFile:
    asked = [aspect.name for aspect in stamp.aspects] if stamp else []
    layout, aspects = find_layout(table.columns, [row.values for row in first], asked, recorded.names)
    ours = {*_OURS, *result_columns(layout, aspects, in_parts=True)}
    own = tuple(name for name in table.columns if name not in ours)
    named = (str(row.values.get(TEXT_COLUMN) or "text") for row in first)
    main = next((name for name in named if name in own), recorded.text)
    id_column = recorded.id if stamp and recorded.id in own else replace(table, columns=own).find(*ID_NAMES)

    def scored(row: Row, verdict_rows: list[Mapping[str, Any]]) -> ScoredRow:
        cells = row.values
        named = str(cells.get(TEXT_COLUMN) or "text")
        try:
            if row.error:
                raise row.error
            if named in own or not named.startswith("["):
                parts, text = tuple[Part, ...](), "" if cells[named] is None else str(cells[named])
            else:
                parts = read_parts(json.loads(named), cells, recorded)
                text = "\n".join(part.text for part in parts)
            texts: dict[str | None, str] = {part.column: part.text for part in parts} or {None: text}
            result = read_result(layout, aspects, verdict_rows, texts)
            number = row.number if is_blank(cells.get("row")) else int(cells["row"])
        except KeyError as error:
            raise InputError(
                "not_results", f"The reviews' column {error} is gone. {table.listing()}"
            ) from None
        except (ValueError, TypeError) as error:
            raise InputError("not_results", f"Row {row.number} holds no result: {error}") from None
        if id_column and not is_blank(cells[id_column]):
            result = replace(result, id=cells[id_column])
        return ScoredRow(
            number, text, {name: cells[name] for name in own}, result, parts, cells.get(KEY) or ""
        )

    if layout == "wide":
        rows = (scored(row, [row.values]) for row in table)
    else:
        # Files that were joined repeat their row numbers. A column added since may differ by verdict.
        telling = [name for name in own if name in (SOURCE, main, id_column, *recorded.names)]
        of_verdict = [name for name in table.columns if name in result_columns("long", (), in_parts=True)]
        rows = (scored(row, cells) for row, cells in _gathered(table, telling, of_verdict, asked))
    columns = recorded._replace(names=own, text=main, id=id_column, aspects=None, aspects_give_way=False)
    return ScoredFile(columns, rows, stamp, layout, aspects)


def _gathered(
    rows: Iterable[Row], telling: list[str], of_verdict: list[str], asked: list[str]
) -> Iterator[tuple[Row, list[Mapping[str, Any]]]]:
    """Each review's first row and its verdicts' cells, in the input's order wherever they now stand."""
    rank = {name: index for index, name in enumerate(asked)}
    places: dict[tuple[str, int, str, bytes], list[int]] = {}
    with spooling() as spool:
        for cells, group in groupby(rows, lambda row: [row.values.get(name) for name in ("row", *telling)]):
            row, *others = group
            if faulty := next((one for one in (row, *others) if one.error), None):
                raise InputError("not_results", f"Row {faulty.number} holds no result: {faulty.error}")
            digest, number = blake2b(ascii(cells).encode(), digest_size=12).digest(), str(cells[0])
            key = (str(row.values.get(SOURCE)), len(number), number, digest)
            if key not in places:
                places[key] = [spool.put(row)]
            places[key].append(
                spool.put([[one.values[name] for name in of_verdict] for one in (row, *others)])
            )
        for key in sorted(places):
            row, *runs = map(spool.get, places[key])
            verdicts: list[Mapping[str, Any]] = [
                dict(zip(of_verdict, one, strict=True)) for run in runs for one in run
            ]
            yield row, sorted(verdicts, key=lambda one: rank.get(one["aspect"], len(rank)))
