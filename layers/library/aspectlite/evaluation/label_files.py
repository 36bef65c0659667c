"""Reads labels from whichever file a person has: their own, corrected results, or the report's checks."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from aspectlite.aspects import Aspect
from aspectlite.errors import InputError
from aspectlite.evaluation.labels import CONFLICT, Labelled, read_labelled
from aspectlite.files.columns import TEXT_NAMES
from aspectlite.files.formats import open_table
from aspectlite.files.scored import open_scored
from aspectlite.request import Part
from aspectlite.results import Label


def read_label_file(
    path: Path, skip: Callable[[str], None], *, encoding: str | None = None, sheet: str | None = None
) -> list[Labelled]:
    """A faulty row of a person's own file is left out, and told to `skip`."""
    if not _holds_results(path, encoding, sheet):
        return read_labelled(path, skip, encoding=encoding, sheet=sheet)
    with open_scored(path, encoding=encoding) as file:
        reviews = [
            _labelled(row.text, row.parts, labels, (), row.number)
            for row in file
            if (labels := {verdict.aspect: verdict.label for verdict in row.result.aspects})
        ]
    if not reviews:
        raise InputError("invalid_labels", f"{path} holds no labelled reviews.")
    return reviews


def _holds_results(path: Path, encoding: str | None, sheet: str | None) -> bool:
    with open_table(path, names=(*TEXT_NAMES, "row", "error"), encoding=encoding, sheet=sheet) as table:
        if not table.is_json:
            return {"row", "error"} <= set(table.columns)
        match next((row.values["aspects"] for row in table if row.values.get("aspects")), None):
            case [{"label": _}, *_]:
                return True
    return False


def _labelled(
    text: str, parts: tuple[Part, ...], labels: Mapping[str, Label], aspects: Iterable[Aspect], row: int
) -> Labelled:
    return Labelled(
        text,
        {name: CONFLICT if label == "mixed" else label for name, label in labels.items()},
        row=row,
        parts=parts,
        meanings={aspect.name: aspect for aspect in aspects},
    )
