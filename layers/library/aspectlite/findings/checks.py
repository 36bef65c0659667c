"""The sheet of verdicts that a person has checked: a row for a review, and a column for each aspect.

    drawn    text                 login_label   price_label   key
    random   Can't sign in.       negative                    k5f0c...
    picked   Worth every penny.                 positive      k93be...

Only the rows drawn at random measure the model. In one of those, once any label is filled in, a blank means
"not mentioned" and a ? means "not judged". In a picked row, a blank means "not judged".
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from aspectlite.aspects import Aspect, parse_aspects
from aspectlite.errors import InputError
from aspectlite.files import grids
from aspectlite.files.formats import format_of, open_table
from aspectlite.files.table import Row, Table, is_blank, plain
from aspectlite.files.writing import replacing
from aspectlite.findings.reviews import Review, key_of, with_headings
from aspectlite.request import Part
from aspectlite.results import Label

_OURS = ("drawn", "text", "key", "parts", "definitions")
_ENDING = "_label"
_NOT_JUDGED = "?"
_CHOICES = ("negative", "positive", "mixed", "neutral", "none", _NOT_JUDGED)
_SPELLINGS: dict[str, Label] = {plain(label): label for label in get_args(Label)} | {"none": "not_mentioned"}


@dataclass(frozen=True)
class Check:
    """One row. A random one with no labels is waiting to be checked."""

    key: str
    parts: tuple[Part, ...]
    labels: Mapping[str, Label] = field(default_factory=dict)
    random: bool = False
    own: Mapping[str, Any] = field(default_factory=dict)  # cells in the columns that the person added
    definitions: tuple[Aspect, ...] = field(default=(), compare=False)  # for `teach`, as they were scored

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts)

    @property
    def review(self) -> dict[str, Any]:
        """For `Analyzer.score_many`."""
        return {"text": [part._asdict() for part in self.parts] if self.parts[0].column else self.text}

    @property
    def is_waiting(self) -> bool:
        return self.random and not self.labels


def with_check(
    checks: Sequence[Check], review: Review, labels: Mapping[str, Label | None], *, random: bool = False
) -> list[Check]:
    """The checks with these labels for the review. None takes a label back."""
    rows = list(checks)
    its = [at for at, one in enumerate(rows) if (one.key, one.random) == (review.key, random)]
    if not its:
        its = [len(rows)]
        rows.append(Check(review.key, review.parts))  # never random: nobody drew it
    # A repeated text may have been drawn twice, and each draw waits for its turn.
    waiting = [at for at in its if rows[at].is_waiting and any(labels.values())]
    at = waiting[0] if waiting else max(its, key=lambda at: (bool(rows[at].labels), at))
    merged = {**rows[at].labels, **labels}
    rows[at] = replace(rows[at], labels={aspect: label for aspect, label in merged.items() if label})
    return [one for one in rows if one.labels or one.random or one.own]


def is_checks(table: Table) -> bool:
    return bool(table.find("drawn") and table.find("key"))


def read_checks(path: Path) -> list[Check]:
    """None, if there is no such file yet."""
    if not path.exists():
        return []
    with open_table(path, names=_OURS) as table:
        if table.columns and not (table.find("drawn") and table.find("text")):
            raise _invalid(
                path, 'it lacks the column "drawn" or "text". `report --sample` writes such a sheet.'
            )
        rows = {row.number: _parse(path, table, row) for row in table}
    # To pass over the reviews that mention nothing would raise every share, and to guess would lower them.
    last = max((number for number, one in rows.items() if one.random and one.labels), default=0)
    if skipped := [number for number, one in rows.items() if one.is_waiting and number < last]:
        raise _invalid(
            path,
            f"row {skipped[0]} has no label, but later rows do ({len(skipped):,} such rows). If the review "
            'mentions no aspect, put "none" under any of them. If you cannot judge it, delete the row.',
        )
    return list(rows.values())


def write_checks(
    path: Path, checks: Iterable[Check], aspects: Sequence[Aspect], like: Iterable[Path] = ()
) -> None:
    """Replaces the file in one step. The rows that are waiting come last."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError("unknown_format", "End the name of the checks in .xlsx or .csv.")
    checks = sorted(checks, key=lambda one: one.is_waiting)
    names = list(
        dict.fromkeys([*(one.name for one in aspects), *(name for one in checks for name in one.labels)])
    )
    # On every row, since any may be deleted.
    definitions = [one.to_json() for one in aspects if one != Aspect(one.name)] or None
    own = list(dict.fromkeys(name for one in checks for name in one.own))
    choices = {name + _ENDING: _CHOICES for name in names}
    kinds: grids.Kinds = {name: {str} for name in ("drawn", "text", *choices, *own, *_OURS[2:])}

    def cells(one: Check) -> list[Any]:
        unknown = _NOT_JUDGED if one.random and one.labels else None
        labels = (
            "none" if one.labels.get(name) == "not_mentioned" else one.labels.get(name, unknown)
            for name in names
        )
        parts = [list(part) for part in one.parts] if one.parts[0].column else None
        return [
            "random" if one.random else "picked",
            with_headings(one.parts),
            *labels,
            *map(one.own.get, own),
            one.key,
            parts,
            definitions,
        ]

    with replacing(path, like) as draft:
        if format_of(path) == "xlsx":
            grids.write_workbook(draft, {"Checks": grids.Sheet(kinds, map(cells, checks), "text", choices)})
        else:
            grids.write_csv(draft, kinds, map(cells, checks))


def _parse(path: Path, table: Table, row: Row) -> Check:
    if row.error:
        raise _invalid(path, f"row {row.number}: {row.error}")
    as_typed = str if format_of(path) == "xlsx" else grids.unguard
    filled = {as_typed(name): as_typed(str(cell)) for name, cell in row.values.items() if not is_blank(cell)}
    drawn, text, key, parts, definitions = (filled.pop(table.find(name) or name, "") for name in _OURS)
    random = plain(drawn) == "random"

    columns = {
        name: name[: -len(_ENDING)]
        for name in map(as_typed, table.columns)
        if plain(name[-6:]) == "label" and name[6:]
    }
    cells = {aspect: filled.pop(name, "").strip() for name, aspect in columns.items()}
    blank = "none" if random and set(cells.values()) - {"", _NOT_JUDGED} else _NOT_JUDGED
    labels = {}
    for aspect, cell in cells.items():
        if label := _SPELLINGS.get(plain(cell or blank)):
            labels[aspect] = label
        elif cell not in ("", _NOT_JUDGED):
            raise _invalid(
                path, f'row {row.number} has "{cell[:40]}" for "{aspect}". Use {", ".join(_CHOICES)}.'
            )
    try:
        whole = tuple(Part(*map(str, part)) for part in json.loads(parts or "[]"))
    except (ValueError, TypeError):  # a worksheet has cut it
        whole = ()
    key = key.strip().lower() or key_of(text)
    return Check(key, whole or (Part("", text),), labels, random, filled, _defined(definitions))


@lru_cache(1)
def _defined(cell: str) -> tuple[Aspect, ...]:
    try:
        return parse_aspects(json.loads(cell or "[]"))
    except ValueError:  # a worksheet has cut it
        return ()


def _invalid(path: Path, fault: str) -> InputError:
    return InputError("invalid_checks", f"{path}: {fault}")
