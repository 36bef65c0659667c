"""Finds the header in a grid of cells, and gives the rows below it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from aspectlite.errors import InputError
from aspectlite.files import headers
from aspectlite.files.cells import is_typed
from aspectlite.files.table import SAMPLE_ROWS, Row, Table, check_columns, filled, has_name, is_blank, plain

Cells = Sequence[Any]

_FURTHER_ROWS = 3
_LINE_SHOWN = 2_000
_RULE = re.compile(r"[\s`=-]*")
_TOTAL = re.compile(r"(?i)\s*(?:grand |sub)?(?:totals?|sum):?\s*")


def find_header(grid: Sequence[Sequence[object]], names: Collection[str]) -> int:
    """The index of the header among a grid's first rows, given names that it may hold."""
    widths = [filled(cells) for cells in grid]
    named, widest_above = [], 0
    for index, width in enumerate(widths[:30]):
        # Titles and export details are narrower than the header, or an empty row sets them apart.
        if width > widest_above and has_name(grid[index], names) and not any(map(_is_count, grid[index])):
            named.append(index)
        widest_above = max(widest_above, width) if width else 0
    usual = sorted(width for width in widths if width) or [0]
    wide = next((index for index, width in enumerate(widths) if 2 * width > usual[len(usual) // 2]), 0)
    best = max(named, key=lambda index: widths[index], default=wide)
    return wide if widths[best : best + 1] == [1] and best < wide else best


def _is_count(cell: object) -> bool:
    """A sign of data: a row of it may hold the word "review" too."""
    return isinstance(cell, int) or (isinstance(cell, str) and cell.strip().isdecimal())


def grid_table(
    grid: Iterator[Cells],
    names: Collection[str],
    *,
    width: int = 0,
    separator: str = ",",
    no_header: bool = False,
) -> Table:
    """The rows below the header. `width` is how many cells a row may fill, where the format knows."""
    head = list(islice(grid, SAMPLE_ROWS))
    if not any(map(filled, head)):
        return Table((), iter(()))
    check_columns(min(len(cells) for cells in head if filled(cells)))
    start = 0 if no_header else find_header(head, names)
    if no_header or _is_data(head[start], head[start + 1 :], names):
        header: Cells = [""] * max(map(_used, head[start:]))
        end = start
    else:
        header, end = head[start], start + 1
        for index in [index for index in range(end, len(head)) if filled(head[index])][:_FURTHER_ROWS]:
            if not _goes_on(header, head[index], head[index + 1 :]):
                break
            end = index + 1
    # A separator at the end of each line makes no column.
    used = max(_used(cells[: len(header)]) for cells in head[start:])
    check_columns(used)
    columns = _column_names([*header, *[""] * width][: max(used, width)])
    return Table(
        columns,
        _rows(enumerate(chain(head[end:], grid), end + 1), columns, head[:end], header, separator),
        labels=_labels(columns, head[start + 1 : end]),
        header_rows=tuple(index + 1 for index in range(start, end) if filled(head[index])),
    )


def _typed_columns(rows: Sequence[Cells]) -> list[int]:
    """The columns that hold numbers or dates in most of these rows."""
    rows = [cells for cells in rows[:30] if filled(cells)]
    counts = Counter(index for cells in rows for index, cell in enumerate(cells) if is_typed(cell))
    return [index for index, count in counts.items() if 2 * count > len(rows)]


def _is_data(first: Cells, below: Sequence[Cells], names: Collection[str]) -> bool:
    """Whether the first row names nothing, and has numbers or dates just where the others have."""
    if has_name(first, names) or any(headers.is_known(str(cell)) for cell in first):
        return False
    typed = _typed_columns(below)
    is_counting = [str(cell) for cell in first] == [str(index) for index in range(len(first))]
    return (
        bool(typed)
        and not is_counting
        and all(is_typed(cell) for index, cell in enumerate(first) if index in typed)
    )


def _goes_on(header: Cells, cells: Cells, below: Sequence[Cells]) -> bool:
    """Whether the row is a further one of the header: the questions spelt out, or a vendor's keys."""
    said = [str(cell).strip() for cell in cells if not is_blank(cell)]
    if not said or any(map(is_typed, said)):
        return False
    if sum(cell.startswith('{"') for cell in said) > max(len(said) / 2, 1):
        return True
    echoes = sum(
        plain(str(one)) == plain(str(other)) != "" for one, other in zip(header, cells, strict=False)
    )
    # Where every review has a number or a date, this row has words or nothing.
    typed = _typed_columns(below)
    worded = sum(index < len(cells) and len(str(cells[index]).split()) > 1 for index in typed)
    is_prompting = any(headers.is_known(cell) or "?" in cell or cell.startswith("Please ") for cell in said)
    return echoes > 1 or (is_prompting and len(typed) + worded > 1)


def _labels(columns: Sequence[str], rows: Sequence[Cells]) -> dict[str, str]:
    """What further header rows say of a column, where they say more than its name."""
    labels: dict[str, str] = {}
    for cells in rows:
        for column, cell in zip(columns, map(str, cells), strict=False):
            is_telling = headers.is_question(cell) or (headers.role(cell) and not headers.role(column))
            says_more = is_telling or (
                not headers.is_known(column) and len(cell.split()) > len(column.split())
            )
            if says_more and not cell.startswith("{") and not headers.is_question(column):
                labels.setdefault(column, cell.strip())
    return labels


def _rows(
    grid: Iterator[tuple[int, Cells]],
    columns: tuple[str, ...],
    above: Sequence[Cells],
    header: Cells,
    separator: str,
) -> Iterator[Row]:
    """Files that were joined repeat all that stood `above` the rows, perhaps with the columns reordered."""
    repeats = {frozenset(_spelt(cells)) for cells in above}
    by_spelling = dict(zip(_spelt(header), columns, strict=False))
    order: Sequence[str] = columns
    for number, cells in grid:
        if (spelt := frozenset(_spelt(cells))) not in repeats:
            if _is_record(cells):
                yield _row(number, cells, order, separator)
        elif len(by_spelling) == len(columns) == _used(cells) and spelt == by_spelling.keys():
            order = [by_spelling[cell] for cell in _spelt(cells)]


def _is_record(cells: Cells) -> bool:
    """Whether it is not blank, a rule of dashes, the fence of a pasted block, or a row of totals."""
    first = next((cell for cell in cells if not is_blank(cell)), "")
    if not (is_total := _TOTAL.fullmatch(str(first))) and not _RULE.fullmatch(str(first)):
        return True
    rest = [cell for cell in cells if not is_blank(cell)][1:]
    return not (
        rest and all(map(is_typed, rest)) if is_total else all(_RULE.fullmatch(str(one)) for one in rest)
    )


def _spelt(cells: Cells) -> list[str]:
    return [text for cell in cells if (text := str(cell)[:200].strip(' \ufeff"').casefold())]


def _used(cells: Sequence[object]) -> int:
    count = len(cells)
    while count and is_blank(cells[count - 1]):
        count -= 1
    return count


def _column_names(header: Sequence[object]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, start=1):
        name = f"column {position}" if is_blank(cell) else str(cell).strip()
        while name in names:
            name += f" {position}"
        names[name] = None
    return tuple(names)


def _row(number: int, cells: Cells, columns: Sequence[str], separator: str) -> Row:
    values = dict(zip(columns, chain(cells, [""] * (len(columns) - len(cells))), strict=False))
    if (used := _used(cells)) <= len(columns):
        return Row(number, values)
    values[columns[-1]] = separator.join(map(str, cells[len(columns) - 1 : used]))  # so that nothing is lost
    line = separator.join(map(str, cells))
    message = (
        f"The row has {used} cells, but the header names {len(columns)}. Put a text that holds the separator "
        f"in double quotes, and double the quotes inside it. The row reads: {line[:_LINE_SHOWN]}"
    )
    return Row(number, values, InputError("too_many_cells", message))
