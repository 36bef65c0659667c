"""The columns of a table that hold words, and what speaks against each being the customer's own."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from aspectlite.files import cells, headers
from aspectlite.files.nesting import PARENT
from aspectlite.files.table import Row, Table, is_blank, plain

CHOICES = "choices"


class Wordy(NamedTuple):
    name: str
    label: str  # the name, or the question that a second header row gives it
    by_row: list[str]  # blank where nothing is said

    @property
    def role(self) -> headers.Role | None:
        return headers.role(self.label)

    @property
    def said(self) -> list[str]:
        return list(filter(None, self.by_row))

    @property
    def mean_words(self) -> float:
        return cells.mean_words(self.said)

    @property
    def is_prose(self) -> bool:
        return self.mean_words >= cells.PROSE_WORDS

    @property
    def is_opinion(self) -> bool:
        """Whether it is prose, and not an address or a product's name."""
        return self.is_prose and not headers.is_fact(self.label) and not cells.are_names(self.said)

    @property
    def is_invited(self) -> bool:
        return (
            headers.invites_words(self.label) if self.role == "question" else self.role in ("side", "topic")
        )

    def echoes(self, *others: "Wordy") -> bool:
        return cells.echo(self.by_row, list(map(" ".join, zip(*(one.by_row for one in others), strict=True))))

    def objection(self, beside: Collection[str]) -> str | None:
        """What it holds instead, if it should not be read as a review. `beside` are the others' labels."""
        if self.role == "body" or (self.role == "title" and "review" in headers.words(self.label)):
            return None
        if self.role == "reply" or headers.is_other_party(self.label, beside) or cells.are_replies(self.said):
            return "replies"
        if self.role == "side" and len(headers.words(self.label)) == 1:
            return None  # "Pros" left out and "Cons" read would tilt every figure
        if cells.are_choices(self.said, is_invited=self.is_invited or self.role == "title"):
            return CHOICES
        if self.role != "question" or not self.said:
            return None
        if {cell.lower() for cell in self.said} <= {"yes", "no"}:
            return CHOICES
        if self.is_invited:
            return None
        if headers.is_fact(self.label) or cells.are_names(self.said):
            return "names"
        are_few = len(set(self.said)) < min(30, 0.8 * len(self.said))
        is_listed = headers.is_closed(self.label) and (are_few or self.mean_words < cells.PROSE_WORDS)
        return CHOICES if is_listed or self.mean_words < 1.5 or headers.asks_which(self.label) else None


def wordy_columns(table: Table, sample: Sequence[Row], taken: Collection[str | None]) -> list[Wordy]:
    """With those that hold nothing yet, since words may come in later rows."""
    found = []
    for name in table.columns:
        label = table.label(name)
        by_row = [_unless_empty(row.values.get(name), label) for row in sample]
        is_free = name not in taken and not name.startswith(PARENT)
        if plain(name) == "text" or (is_free and cells.are_words([one for one in by_row if one is not None])):
            found.append(Wordy(name, label, [one.strip() if isinstance(one, str) else "" for one in by_row]))
    # Rows that are copies of each other would make every column look like choices.
    telling = [one.by_row for one in found if one.role or one.is_prose] or [one.by_row for one in found]
    distinct = {said: row for row, said in enumerate(zip(*telling, strict=True))}.values()
    return [one._replace(by_row=[one.by_row[row] for row in distinct]) for one in found]


def _unless_empty(cell: object, label: str) -> object:
    return None if is_blank(cell) or (isinstance(cell, str) and cells.is_placeholder(cell, label)) else cell
