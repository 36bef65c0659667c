"""Reads the sheets of a workbook."""

import io
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count, islice
from typing import IO, Any
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile, is_zipfile

from aspectlite.errors import InputError
from aspectlite.files import headers
from aspectlite.files.header_rows import grid_table
from aspectlite.files.sources import Source, check_expansion, seekable
from aspectlite.files.table import Table, plain

# The library lays a sheet out whole, from its first cell to its last, at 32 bytes each.
SMALL_SHEET_CELLS = 2_000_000
MAX_SPARSENESS = 50

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\b[^>]*?\sr=["']([A-Z]{1,3})(\d{1,10})["'][^>]*(?<!/)>""")
_DURATION_FORMAT = re.compile(rb'(?<=numFmtId=")46(?=")|(?<=formatCode=")[^"]*\[(?i:h+|m+|s+)\][^"]*')


def read_workbook(
    source: Source, names: Collection[str], sheet: str | None, *, no_header: bool = False
) -> list[Table]:
    """The named sheet. Without one, the likeliest to hold reviews, and every other with the same columns."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    with seekable(source) as file:
        try:
            too_wide = _overstretched(file) if is_zipfile(file) else {}
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
            titles, has_several = _titles(book, sheet)
            spare = cache(partial(_without_durations, source))
            tables = {}
            for title in (title for title in titles if title not in too_wide):
                found = book.get_sheet_by_name(title, load_merged_cells=False)
                grid = _grid(found, spare) if found.end else iter(())
                tables[title] = grid_table(grid, names, width=found.width, no_header=no_header)
        except PasswordError:
            raise InputError("unreadable_file", "The workbook has a password. Save it without one.") from None
        except (CalamineError, BadZipFile, ParseError, KeyError) as error:
            raise InputError(
                "unreadable_file",
                f"The file cannot be opened as a workbook ({error}). Save it again as XLSX, or give its real "
                "format with --format.",
            ) from None
    fits = {}
    for title, table in tables.items():
        first = list(islice(table, 10))
        tables[title] = replace(
            table, rows=chain(first, table), title=title, sheet=title if has_several else None
        )
        # A cover sheet may be titled "Reviews" too, but it has no rows under that.
        is_named = table.find(*names) or any(
            headers.role(table.label(one)) in ("side", "question") for one in table.columns
        )
        fits[title] = (bool(is_named and first), len(first), bool(table.columns))
    best = max(fits, key=fits.__getitem__, default=None)
    faults = [too_wide[title] for title in titles if title in too_wide]
    if faults and not (best and fits[best][0]):
        raise InputError("unpacks_too_large", faults[0])
    if best is None:
        return [Table((), iter(()))]
    like = [table for table in tables.values() if table is tables[best] or _are_alike(table, tables[best])]
    unread = ", ".join(
        f'"{title}"' for title, table in tables.items() if fits[title][1] and table not in like
    )
    notes = (*faults, f"Not read, for its other columns: the sheet {unread} (see --sheet).")
    return [replace(like[0], notes=notes if unread else tuple(faults)), *like[1:]]


def _titles(book: Any, sheet: str | None) -> tuple[list[str], bool]:
    """Those of the sheets to look at, and whether there are several at all."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    if sheet is None:
        titles = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]
    elif not (titles := [one.name for one in sheets if one.name.casefold() == sheet.casefold()]):
        listed = ", ".join(f'"{one.name}"' for one in sheets)
        raise InputError("unknown_sheet", f'There is no sheet "{sheet}". The sheets are: {listed}.')
    return titles, len(sheets) > 1


def _are_alike(one: Table, other: Table) -> bool:
    """In any order, and give or take a column in four."""
    ours, theirs = (set(map(plain, table.columns)) for table in (one, other))
    return bool(ours) and 4 * len(ours & theirs) >= 3 * len(ours | theirs)


def _grid(sheet: Any, spare: Any) -> Iterator[list[Any]]:
    rows, spare_rows = sheet.iter_rows(), None
    for number in count():
        try:
            cells = next(rows)
        except StopIteration:
            return
        except OverflowError:  # one duration that Python cannot hold costs the library its whole row
            spare_rows = spare_rows or enumerate(
                spare().get_sheet_by_name(sheet.name, load_merged_cells=False).iter_rows()
            )
            cells = next(found for index, found in spare_rows if index == number)
        # A workbook stores every number as a float, ids and ratings too.
        yield [
            int(one) if isinstance(one, float) and one.is_integer() and abs(one) < 2**53 else one
            for one in cells
        ]


def _without_durations(source: Source) -> Any:
    """The workbook with its durations as plain numbers of days."""
    from python_calamine import CalamineWorkbook

    copy = io.BytesIO()
    with seekable(source) as file:
        if not is_zipfile(file) or "xl/styles.xml" not in ZipFile(file).namelist():
            raise InputError(
                "unreadable_file", "A duration in the workbook is out of range. Save it as XLSX."
            )
        with ZipFile(file) as old, ZipFile(copy, "w") as new:
            for name in old.namelist():
                content = old.read(name)
                new.writestr(
                    name, _DURATION_FORMAT.sub(b"0", content) if name == "xl/styles.xml" else content
                )
    copy.seek(0)
    return CalamineWorkbook.from_filelike(copy)


def _overstretched(file: IO[bytes]) -> dict[str, str]:
    """What is wrong with each sheet that a stray, far cell would make too large to lay out."""
    archive = ZipFile(file)
    check_expansion(sum(entry.file_size for entry in archive.infolist()), file.seek(0, os.SEEK_END))
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = {
        one.get("Id"): one.get("Target", "") for one in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    faults = {}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        target = next((links.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        path = target[1:] if target.startswith("/") else f"xl/{target}"
        cells, column, row = _extent(archive.open(path)) if path in archive.namelist() else (0, "", 0)
        width = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(column)))
        if width * row > max(SMALL_SHEET_CELLS, MAX_SPARSENESS * cells):
            title = sheet.get("name", "")
            faults[title] = (
                f'The sheet "{title}" is not read: it reaches {column}{row}, yet only {cells:,} cells are '
                "filled. Delete the stray cells."
            )
    return faults


def _extent(sheet: IO[bytes]) -> tuple[int, str, int]:
    """How many cells are filled, and the last column and row."""
    cells, letters, last, rest = 0, {b""}, 0, b""
    while chunk := sheet.read(1 << 20):
        whole, mark, rest = (rest[-1000:] + chunk).rpartition(b"<")
        found, rest = _FILLED_CELL.findall(whole), mark + rest
        cells += len(found)
        letters.update(column for column, _ in found)
        last = max([last, *(int(row) for _, row in found)])
    return cells, max(letters, key=lambda column: (len(column), column)).decode(), last
