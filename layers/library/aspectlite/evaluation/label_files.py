"""Reads labels from whichever file a person has: their own, corrected results, or the report's checks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from aspectlite.aspects import Aspect
from aspectlite.errors import InputError
from aspectlite.evaluation.labels import CONFLICT, Labelled, read_labelled
from aspectlite.files.columns import TEXT_NAMES
from aspectlite.files.formats import open_table
from aspectlite.files.scored import open_scored
from aspectlite.files.table import Table
from aspectlite.findings.checks import Check, is_checks, read_checks
from aspectlite.request import Part
from aspectlite.results import Label


def read_label_file(
    path: Path, skip: Callable[[str], None], *, encoding: str | None = None, sheet: str | None = None
) -> list[Labelled]:
    """A faulty row of a person's own file is left out, and told to `skip`."""
    with open_table(path, names=(*TEXT_NAMES, "row", "error"), encoding=encoding, sheet=sheet) as table:
        holds_checks, holds_results = is_checks(table), _is_scored(table)
    if not (holds_checks or holds_results):
        return read_labelled(path, skip, encoding=encoding, sheet=sheet)
    reviews = _from_checks(read_checks(path)) if holds_checks else _from_results(path, encoding)
    if not any(review.aspects for review in reviews):
        raise InputError("invalid_labels", f"{path} holds no labelled reviews.")
    return reviews


def _is_scored(table: Table) -> bool:
    if not table.is_json:
        return {"row", "error"} <= set(table.columns)
    match next((row.values["aspects"] for row in table if row.values.get("aspects")), None):
        case [{"label": _}, *_]:
            return True
    return False


def _from_results(path: Path, encoding: str | None) -> list[Labelled]:
    with open_scored(path, encoding=encoding) as file:
        aspects = file.stamp.aspects if file.stamp else ()
        return [
            replace(_labelled(row.text, row.parts, labels, aspects), row=row.number)
            for row in file
            if (labels := {verdict.aspect: verdict.label for verdict in row.result.aspects})
        ]


def _from_checks(checks: Sequence[Check]) -> list[Labelled]:
    """A waiting row comes with no labels. A correction overrules the sample, as in the report."""
    labels: dict[str, dict[str, Label]] = {}
    for check in sorted(checks, key=lambda check: not check.random):
        labels.setdefault(check.key, {}).update(check.labels)
    return [
        replace(
            _labelled(one.text, one.parts if one.parts[0].column else (), labels[one.key], one.definitions),
            is_random=one.random and not one.is_waiting,
        )
        for one in checks
    ]


def _labelled(
    text: str, parts: tuple[Part, ...], labels: Mapping[str, Label], aspects: Iterable[Aspect]
) -> Labelled:
    return Labelled(
        text,
        {name: CONFLICT if label == "mixed" else label for name, label in labels.items()},
        parts=parts,
        meanings={aspect.name: aspect for aspect in aspects},
    )
