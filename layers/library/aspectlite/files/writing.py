"""Writes reviews with their results to a file. An existing file is replaced in one step, or not at all.

rows = (ScoredRow.of(row, result, file.columns) for row, result in ...)
write_results("results.xlsx", rows, file.columns)
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import tzinfo
from functools import reduce
from operator import and_
from pathlib import Path
from typing import Any

from aspectlite.errors import InputError
from aspectlite.files import grids
from aspectlite.files.columns import Columns
from aspectlite.files.layouts import MAX_WIDE_ASPECTS, Layout, check_width, result_cells, result_columns
from aspectlite.files.records import (
    TEXT_COLUMN,
    ScoredRow,
    free_names,
    is_missing,
    records_of,
    to_json,
    to_lines,
)
from aspectlite.files.spool import spooling
from aspectlite.files.stamps import KEY, SETTINGS, Stamp
from aspectlite.files.table import check_columns
from aspectlite.results import Notice

_FORMATS = {".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx", ".parquet": "parquet"}
_FORMATS |= {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json"}
_CUT = Notice(
    "cell_cut",
    f"A worksheet's cell holds {grids.XLSX_CELL_CHARACTERS:,} characters, so this row shows only that many. "
    "The whole review was scored.",
)


def output_format(path: str | os.PathLike[str]) -> str:
    """The format that the name asks for. Call it before a long run, for the errors that it raises."""
    path = Path(path)
    if path.suffix.lower() not in _FORMATS:
        raise InputError("unknown_format", f"End the output's name in one of {', '.join(_FORMATS)}.")
    if not path.parent.is_dir():
        raise InputError("unwritable_folder", f"There is no folder {path.parent}. Make it first.")
    if not os.access(path.parent, os.W_OK):
        raise InputError("unwritable_folder", f"The folder {path.parent} is read-only. Choose another.")
    return _FORMATS[path.suffix.lower()]


def check_output(output: Path, inputs: Iterable[Path] = ()) -> None:
    """Call it before a long run. Refuses a name that cannot be written, or that is one of the `inputs`."""
    output_format(output)
    refuse_to_replace(output, inputs)


def refuse_to_replace(output: Path, inputs: Iterable[Path]) -> None:
    for path in inputs:
        if output.exists() and path.exists() and output.samefile(path):
            raise InputError(
                "output_is_input", f"The output would replace the input {path}. Choose another name."
            )


def write_results(
    path: str | os.PathLike[str],
    rows: Iterable[ScoredRow],
    columns: Columns | None = None,
    *,
    layout: Layout | None = None,
    stamp: Stamp | None = None,
    like: Iterable[Path] = (),
) -> None:
    """Streams the rows to the format that the name ends in. `like` is as for `replacing`.

    `layout` is for tables. Without it they are wide if every review has the same aspects, and else long.
    """
    path, format, columns = Path(path), output_format(path), columns or Columns()
    # Nameless, so that a killed run leaves no draft. Beside the output, since /tmp may itself be memory.
    with spooling(path.parent) as spool:
        if format in ("jsonl", "json"):
            for line in to_lines(rows, columns, stamp):
                spool.put(line)
            with replacing(path, like) as draft, draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(spool if format == "jsonl" else _as_list(spool))
            return
        survey = _Survey(columns, stamp)
        for row in rows:
            survey.see(row)
            spool.put(row)
        kinds, cells = survey.grid(spool, layout, cuts_cells=format == "xlsx")
        with replacing(path, like) as draft:
            if format == "xlsx":
                grids.write_workbook(draft, {grids.RESULTS_SHEET: grids.Sheet(kinds, cells, columns.text)})
            elif format == "parquet":
                grids.write_parquet(draft, kinds, cells)
            else:
                grids.write_csv(draft, kinds, cells, "\t" if format == "tsv" else ",")


@contextmanager
def replacing(path: Path, like: Iterable[Path] = ()) -> Iterator[Path]:
    """A draft beside `path` that takes its place once the block has ended well.

    It is open to nobody who cannot read the file that it replaces, or one of the inputs that it is `like`.
    """
    path = path.resolve()  # through a link, so that the link stays
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    mode = mode_like([*like, path])
    try:
        draft.touch(mode)
        if path.exists():
            draft.chmod(mode)  # whatever the umask
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def mode_like(paths: Iterable[Path]) -> int:
    """Permissions that give others no more than each of these files does."""
    return 0o600 | reduce(and_, (path.stat().st_mode for path in paths if path.exists()), 0o066)


def _as_list(lines: Iterable[str]) -> Iterator[str]:
    yield "["
    for index, line in enumerate(lines):
        yield (",\n" if index else "\n") + line.rstrip("\n")
    yield "\n]\n"


class _Survey:
    """What a header needs to know of all the rows: JSON's keys, the columns' types, the aspects found."""

    def __init__(self, columns: Columns, stamp: Stamp | None) -> None:
        self._columns = columns
        self._stamp = stamp
        self._part_columns = set(columns.headings)
        self._kinds: dict[str, set[type | tzinfo]] = {name: set() for name in columns.names}
        self._aspects: dict[str, None] = {}
        self._same_aspects = True

    def see(self, row: ScoredRow) -> None:
        for name, value in row.values.items():
            kinds = self._kinds.setdefault(name, set())
            if not is_missing(value):
                kinds.add(grids.kind_of(value))
        self._part_columns.update(part.column for part in row.parts)
        if row.result.error is None and not row.is_wordless and len(self._aspects) <= MAX_WIDE_ASPECTS:
            names = dict.fromkeys(verdict.aspect for verdict in row.result.aspects)
            if not names or (self._aspects and names != self._aspects):
                self._same_aspects = False
            self._aspects |= names

    def grid(
        self, rows: Iterable[ScoredRow], layout: Layout | None, *, cuts_cells: bool
    ) -> tuple[grids.Kinds, grids.Cells]:
        columns, chosen = self._columns, layout or ("wide" if self._same_aspects else "long")
        if self._stamp and not self._aspects:  # every row was rejected
            self._aspects = dict.fromkeys(self._stamp.fingerprints)
        check_width(chosen, self._aspects)
        self._kinds.setdefault(columns.text, set())
        in_parts = len(self._part_columns) > 1
        ours = {"row": int, **result_columns(chosen, list(self._aspects), in_parts=in_parts)}
        # Whoever reads the table back takes all of these for ours, whether they are written or not.
        reserved = {
            "row",
            TEXT_COLUMN,
            KEY,
            SETTINGS,
            *result_columns(chosen, list(self._aspects), in_parts=True),
        }
        own = free_names(self._kinds, reserved)
        if own[columns.text] != "text" or self._part_columns:
            ours[TEXT_COLUMN] = str
        if self._stamp:
            ours |= {KEY: str, SETTINGS: str}
        check_columns(len(own) + len(ours))

        def cells() -> Iterator[list[Any]]:
            records = records_of(self._stamp, columns)
            for row in rows:
                result, values = row.result, [row.values.get(name) for name in own]
                if cuts_cells and _CUT not in result.warnings and any(map(grids.is_cut, values)):
                    result = replace(result, warnings=(*result.warnings, _CUT))
                is_listed = row.parts or (columns.headings and not row.text)
                where = to_json([part.column for part in row.parts]) if is_listed else own[columns.text]
                for filled in result_cells(chosen, result):
                    filled |= {"row": row.number, TEXT_COLUMN: where} | next(records)
                    yield values + [filled.get(name) for name in ours]

        kinds = {own[name]: found for name, found in self._kinds.items()}
        return kinds | {name: {kind} for name, kind in ours.items()}, cells()
