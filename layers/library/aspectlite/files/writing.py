"""Writes reviews with their results to a file. An existing file is replaced in one step, or not at all.

rows = (ScoredRow.of(row, result, file.columns) for row, result in ...)
write_results("results.xlsx", rows, file.columns)
"""

import os
import pickle
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from aspectlite.errors import InputError
from aspectlite.files import grids
from aspectlite.files.layouts import MAX_WIDE_ASPECTS, Layout, check_width, result_cells, result_columns
from aspectlite.files.records import ScoredRow, free_names, is_missing, to_line
from aspectlite.files.reviews import Columns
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
) -> None:
    """Streams the rows to the format that the name ends in.

    `layout` is for tables. Without it they are wide if every review has the same aspects, and else long.
    """
    format, columns = output_format(path), columns or Columns()
    if format in ("jsonl", "json"):
        lines = (to_line(row, columns) for row in rows)
        with TemporaryFile(dir=Path(path).parent) as spool:  # nameless, so a killed run leaves no draft
            spool.writelines(line.encode() for line in (lines if format == "jsonl" else _as_list(lines)))
            spool.seek(0)
            with replacing(Path(path)) as draft, draft.open("wb") as file:
                shutil.copyfileobj(spool, file)
        return
    with _surveyed(rows, columns, Path(path).parent) as survey, replacing(Path(path)) as draft:
        kinds, cells = survey.grid(layout, cuts_cells=format == "xlsx")
        if format == "xlsx":
            grids.write_xlsx(draft, kinds, cells, columns.text)
        elif format == "parquet":
            grids.write_parquet(draft, kinds, cells)
        else:
            grids.write_csv(draft, kinds, cells, "\t" if format == "tsv" else ",")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path` that takes its place once the block has ended well."""
    path = path.resolve()  # through a link, so that the link stays
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _as_list(lines: Iterable[str]) -> Iterator[str]:
    yield "["
    for index, line in enumerate(lines):
        yield (",\n" if index else "\n") + line.rstrip("\n")
    yield "\n]\n"


class _Survey:
    """What a header needs to know of all the rows: JSON's keys, the columns' types, the aspects found."""

    def __init__(self, columns: Columns, rows: Iterable[ScoredRow]) -> None:
        self._columns = columns
        self._rows = rows
        self._kinds: dict[str, set[type]] = {name: set() for name in columns.names}
        self._aspects: dict[str, None] = {}
        self._same_aspects = True

    def see(self, row: ScoredRow) -> None:
        for name, value in row.values.items():
            kinds = self._kinds.setdefault(name, set())
            if not is_missing(value):
                kinds.add(grids.kind_of(value))
        if row.result.error is None and len(self._aspects) <= MAX_WIDE_ASPECTS:
            names = dict.fromkeys(verdict.aspect for verdict in row.result.aspects)
            if not names or (self._aspects and names != self._aspects):
                self._same_aspects = False
            self._aspects |= names

    def grid(self, layout: Layout | None, *, cuts_cells: bool) -> tuple[grids.Kinds, grids.Cells]:
        chosen = layout or ("wide" if self._same_aspects else "long")
        check_width(chosen, self._aspects)
        self._kinds.setdefault(self._columns.text, set())
        ours = {"row": int, **result_columns(chosen, list(self._aspects))}
        own = free_names(self._kinds, {*ours, "text_column"})
        text_column = own[self._columns.text]
        if text_column != "text":
            ours["text_column"] = str

        check_columns(len(own) + len(ours))

        def cells() -> Iterator[list[Any]]:
            for row in self._rows:
                result, values = row.result, [row.values.get(name) for name in own]
                if cuts_cells and any(
                    isinstance(value, str) and len(value) > grids.XLSX_CELL_CHARACTERS for value in values
                ):
                    result = replace(result, warnings=(*result.warnings, _CUT))
                for filled in result_cells(chosen, result):
                    filled |= {"row": row.number, "text_column": text_column}
                    yield values + [filled.get(name) for name in ours]

        kinds = {own[name]: found for name, found in self._kinds.items()}
        return kinds | {name: {kind} for name, kind in ours.items()}, cells()


@contextmanager
def _surveyed(rows: Iterable[ScoredRow], columns: Columns, folder: Path) -> Iterator[_Survey]:
    """Passes the rows through a nameless file, so that memory stays flat. /tmp may itself be memory."""
    with TemporaryFile(dir=folder) as spool:

        def again() -> Iterator[ScoredRow]:
            end = spool.tell()
            spool.seek(0)
            while spool.tell() < end:
                yield pickle.load(spool)

        survey = _Survey(columns, again())
        for row in rows:
            survey.see(row)
            pickle.dump(row, spool)
        yield survey
