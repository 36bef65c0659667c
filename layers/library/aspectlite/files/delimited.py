"""Reads CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from aspectlite.files.header_rows import find_header, grid_table
from aspectlite.files.headers import is_known
from aspectlite.files.lines import MAX_LINE_CHARACTERS
from aspectlite.files.table import SAMPLE_ROWS, Table, filled, has_name

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\uffff"  # a noncharacter: in a file of one column, commas belong to the text
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?\s*$', re.IGNORECASE)

# The default is below our own limit on a text, and the setting is the whole process's: only raise it.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


def read_delimited(
    lines: Iterator[str], names: Collection[str], separators: str = SEPARATORS, *, no_header: bool = False
) -> Table:
    """`names` are some that the header may hold. Between `separators` that fit alike, the first wins."""
    head = list(islice(lines, SAMPLE_ROWS))
    if head and (declared := _SEPARATOR_LINE.match(head[0])):
        separator = declared[1]
        del head[0]  # Excel shows no row for it
    else:
        separator = find_separator(head, names, separators) or _NO_SEPARATOR
    grid = list(_records(iter(head), separator))
    header = grid[find_header(grid, names)] if grid else []
    spaced = any(cell.startswith(" ") for cell in header[1:])
    return grid_table(
        _records(chain(head, lines), separator, spaced), names, separator=separator, no_header=no_header
    )


def find_separator(head: Sequence[str], names: Collection[str], separators: str = SEPARATORS) -> str | None:
    """The separator under which the first lines have a header of several columns, if there is one."""
    # csv.Sniffer goes by the counts of characters, and reviews are full of commas.
    fits = {}
    for separator in separators:
        grid = list(_records(iter(head), separator, spaced=True))
        start = find_header(grid, names)
        if not grid or len(grid[start]) < 2:
            continue
        lengths = Counter(len(cells) for cells in grid[start:] if filled(cells))
        agreement = lengths[len(grid[start])] / max(lengths.total(), 1)
        named = has_name(grid[start], names)
        lone_name_above = start > 0 and has_name(grid[start - 1], names)
        # Sentences put a space after a comma, and differ in how many they have.
        is_sentence = separator == "," and agreement < 0.8 and not any(map(is_known, grid[start]))
        if named or not (lone_name_above or (is_sentence and ", " in head[min(start, len(head) - 1)])):
            fits[separator] = (named, start == 0, agreement, len(grid[start]))
    return max(fits, key=lambda separator: fits[separator], default=None)


def _records(lines: Iterator[str], separator: str, spaced: bool = False) -> Iterator[list[str]]:
    """Each record's cells. A stray quote swallows no later row."""
    taken: list[str] = []

    def feed(again: list[str]) -> Iterator[str]:
        size = 0
        for line in chain(again, lines):
            size = size + len(line) if taken else 0
            taken.append(line)
            if size > MAX_LINE_CHARACTERS:
                raise csv.Error
            yield line

    again: list[str] = []
    while True:
        try:
            for cells in csv.reader(feed(again), delimiter=separator, skipinitialspace=spaced, strict=True):
                taken.clear()
                yield cells
            return
        except csv.Error:
            # The line that showed the fault may be the sound start of the next record.
            again = [taken.pop()] if len(taken) > 1 else []
            yield from (_loose_cells(line, separator) for line in taken)
            taken.clear()


def _loose_cells(line: str, separator: str) -> list[str]:
    """The cells of a line in which quotes count only where they enclose a whole cell."""
    mark = re.escape(separator)
    cell = re.compile(rf' *"((?:[^"]|"")*+)" *{mark}|([^{mark}]*){mark}')
    return [
        match[2] if match[1] is None else match[1].replace('""', '"')
        for match in cell.finditer(line.rstrip("\r\n") + separator)
    ]
