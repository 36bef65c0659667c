"""Decides which columns of a table hold the review, and under which headings."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from aspectlite.files import cells, headers
from aspectlite.files.columns import TEXT_NAMES, UnclearColumns, filled_cells
from aspectlite.files.table import Row, Table, is_blank, plain
from aspectlite.request import MAX_HEADING_CHARACTERS

_CHOICES = "choices"


class Texts(NamedTuple):
    headings: dict[str, str]  # each column to read, in the order of reading
    passed_over: dict[str, str]  # each column that might have been, and why not
    is_named: bool = True  # its header says so, and not only its cells


def chosen_texts(table: Table, names: Sequence[str]) -> Texts:
    return Texts(_headings(table, list(dict.fromkeys(map(table.require, names)))), {})


def find_texts(table: Table, sample: Sequence[Row], taken: Sequence[str | None] = ()) -> Texts:
    """The columns in which customers speak: by their names where those tell, else by their cells."""
    candidates = _candidates(table, sample, taken)
    passed_over = {one.name: why for one in candidates if (why := one.objection())}
    speaking = [one for one in candidates if one.name not in passed_over]
    parts = _named_parts(speaking, table)
    if not any(one.cells for one in parts):  # with nothing else to go by, repeats are no objection
        repeated = [one for one in candidates if one.is_invited and passed_over.get(one.name) == _CHOICES]
        parts += repeated
    is_named = bool(parts)
    if not any(one.role == "body" for one in parts):
        parts += _unnamed_parts([one for one in speaking if one not in parts], parts, table)
    if not parts:
        return Texts({_last_resort(table, candidates, sample): ""}, {}, is_named=False)
    parts.sort(key=lambda one: (headers.reading_order(one.label), table.columns.index(one.name)))
    names = [one.name for one in parts]
    unread = {one.name: passed_over.get(one.name, "") for one in candidates if one.is_notable}
    return Texts(
        _headings(table, names), {name: why for name, why in unread.items() if name not in names}, is_named
    )


class _Candidate(NamedTuple):
    name: str
    label: str
    role: headers.Role | None
    by_row: list[str]
    cells: list[str]  # those with words

    @property
    def is_invited(self) -> bool:
        return self.role in ("side", "topic") or (
            self.role == "question" and headers.invites_words(self.label)
        )

    @property
    def is_prose(self) -> bool:
        return cells.mean_words(self.cells) >= cells.PROSE_WORDS

    @property
    def is_notable(self) -> bool:
        """Whether the user might wonder why it is not read."""
        return bool(self.cells) and (
            self.role is not None or (self.is_prose and not headers.is_fact(self.label))
        )

    def objection(self) -> str | None:
        if self.role == "body":
            return None
        if self.role == "reply" or cells.are_replies(self.cells):
            return "replies"
        if self.role == "title" and len(headers.words(self.label.rpartition(".")[2])) > 1:
            return None  # "Review title" leaves no doubt
        if cells.are_choices(self.cells, is_invited=self.is_invited or self.role == "title"):
            return _CHOICES
        if self.role == "question" and self.cells and {cell.lower() for cell in self.cells} <= {"yes", "no"}:
            return _CHOICES
        if self.role == "title" and "title" in headers.words(self.label) and cells.are_names(self.cells):
            return "names"
        if self.role == "question" and not self.is_invited and self.cells:
            if headers.is_fact(self.label) or cells.are_names(self.cells):
                return "names"
            is_listed = len(set(self.cells)) < min(
                30, 0.8 * len(self.cells)
            ) or self.label.lower().startswith("which")
            if cells.mean_words(self.cells) < 2.5 or (headers.is_closed(self.label) and is_listed):
                return _CHOICES
        return None


def _candidates(table: Table, sample: Sequence[Row], taken: Sequence[str | None]) -> list[_Candidate]:
    """The columns that hold words, or nothing yet."""
    said = {}
    for column in table.columns:
        found = [row.values.get(column) for row in sample]
        found = [
            None if is_blank(cell) or _says_nothing(cell, table.label(column)) else cell for cell in found
        ]
        is_wordy = cells.are_words([cell for cell in found if cell is not None])
        if plain(column) == "text" or (is_wordy and column not in taken and not column.startswith("parent.")):
            said[column] = [cell.strip() if isinstance(cell, str) else "" for cell in found]
    # Rows that are copies of each other would make every column look like choices.
    telling = [
        column for column in said if headers.role(table.label(column)) or cells.mean_words(said[column]) > 3
    ]
    rows = {
        tuple(said[column][row] for column in telling or said): row for row in range(len(sample))
    }.values()
    candidates = []
    for column, column_cells in said.items():
        label, by_row = table.label(column), [column_cells[row] for row in rows]
        candidates.append(_Candidate(column, label, headers.role(label), by_row, list(filter(None, by_row))))
    return candidates


def _says_nothing(cell: object, label: str) -> bool:
    return isinstance(cell, str) and cells.is_placeholder(cell, label)


def _named_parts(speaking: list[_Candidate], table: Table) -> list[_Candidate]:
    asked = [one for one in speaking if one.is_invited or (one.role == "question" and one.cells)]
    titles = [one for one in speaking if one.role == "title"]
    # Beside "Review title" or "Summary", a bare "Title" is the product's.
    titles = [one for one in titles if plain(one.label) != "title"] or titles
    bodies = _body([one for one in speaking if one.role == "body"], speaking, table)
    if bodies and bodies[0].name != "text" and any(cells.echo(one.by_row, bodies[0].by_row) for one in asked):
        # The body may be the others joined, and they know their headings.
        joined = [" ".join(row) for row in zip(*(one.by_row for one in asked), strict=True)]
        bodies = [] if len(asked) > 1 and cells.echo(bodies[0].by_row, joined) else bodies
    others = [
        one for one in (*titles, *asked) if not any(cells.echo(one.by_row, body.by_row) for body in bodies)
    ]
    return bodies + others


def _body(named: list[_Candidate], speaking: list[_Candidate], table: Table) -> list[_Candidate]:
    """At most one."""
    if exact := [one for one in named if plain(one.name) == "text"]:
        return exact[:1]
    # A column "review" may hold a word such as "positive".
    if any(one.is_prose and not headers.is_fact(one.label) for one in speaking):
        named = [one for one in named if cells.mean_words(one.cells) > 1 or not one.cells]
    fullest = max((len(one.cells) for one in named), default=0)
    for prefer in (
        lambda one: one.cells,
        lambda one: len(one.cells) == fullest and headers.TRANSLATED.intersection(headers.words(one.label)),
        lambda one: not headers.TRANSLATED.intersection(headers.words(one.label)),
        lambda one: "original" not in headers.words(one.label),
        lambda one: not cells.are_replies(one.cells),
        lambda one: not cells.are_choices(one.cells),
        lambda one: one.is_prose,
    ):
        named = list(filter(prefer, named)) or named
    named.sort(key=lambda one: -cells.mean_words(one.cells))
    if rivals := [one for one in named[1:] if one.cells and not cells.echo(one.by_row, named[0].by_row)]:
        raise _unclear("Which of these hold the reviews?", [named[0], *rivals], table)
    return named[:1]


def _unnamed_parts(others: list[_Candidate], parts: list[_Candidate], table: Table) -> list[_Candidate]:
    """What stands in for a body."""
    loose = [one for one in others if one.role == "loose" and cells.mean_words(one.cells) > 1]
    prose = [
        one
        for one in others
        if one.is_prose and not (headers.is_fact(one.label) or cells.are_names(one.cells))
    ]
    if any(one.role != "title" and one.cells for one in parts):
        return [one for one in loose if one.is_prose]
    found = prose or loose
    if len(found) > 1:
        raise _unclear("Which of these hold the reviews?", found, table)
    if found and not parts and table.header_is_guessed:
        _check_header(found[0], table)
    return found


def _last_resort(table: Table, candidates: list[_Candidate], sample: Sequence[Row]) -> str:
    if table.is_json:
        # With a misspelt key or none at all, each row gets an error of its own.
        keys = set(map(plain, table.columns)) - {"id", "aspects"}
        if not keys or get_close_matches("text", keys, cutoff=0.75):
            return "text"
    filled = [one for one in candidates if one.cells and one.role != "reply"]
    short = [one for one in filled if cells.mean_words(one.cells) > 1 and not headers.is_fact(one.label)]
    found = [one for one in filled if one.is_prose] or (short if len(filled) == 1 else [])
    if len(found := filled if len(table.columns) == 1 else found) == 1:
        if table.header_is_guessed:
            _check_header(found[0], table)
        return found[0].name
    if not filled and (named := table.find(*TEXT_NAMES)):
        return named
    everything = [_Candidate(one, one, None, [], filled_cells(sample, one)) for one in table.columns]
    raise _unclear("Which column holds the reviews?", filled or everything, table)


def _check_header(found: _Candidate, table: Table) -> None:
    """Nothing but its words tells a header from a first review."""
    is_code = " " not in found.name and (
        len(table.columns) > 1 or not found.name.rstrip(".!").isalpha() or len(headers.words(found.name)) > 1
    )
    if not (is_code or found.name.endswith(":") or any(map(headers.is_known, table.columns))):
        question = (
            f'Is "{found.name[:60]}" a header, or the first review? If it is a review, give --no-header.'
        )
        raise _unclear(question, [found], table)


def _unclear(question: str, candidates: Sequence[_Candidate], table: Table) -> UnclearColumns:
    shown = "; ".join(f'"{one.name[:60]}" holds "{"".join(one.cells[:1])[:50]}"' for one in candidates[:12])
    error = UnclearColumns(
        "no_text_column",
        f"{question} Name each column of reviews with --text-column. {shown}. {table.listing()}",
    )
    error.holds_reviews = sum(one.is_prose or one.role == "body" for one in candidates) > 1
    error.samples = {one.name: one.cells[:3] for one in candidates}
    return error


def _headings(table: Table, names: Sequence[str]) -> dict[str, str]:
    # Alone, "Product review" is just the review. Beside "Delivery review", it says what it is about.
    is_body = len(names) == 1 and headers.role(table.label(names[0])) == "topic"
    return {
        name: "" if is_body else headers.heading_of(table.label(name))[:MAX_HEADING_CHARACTERS]
        for name in names
    }
