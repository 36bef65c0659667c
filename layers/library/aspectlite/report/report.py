"""Findings with a title, in each of the forms that they can take."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aspectlite.errors import InputError
from aspectlite.files.grids import write_workbook
from aspectlite.files.records import to_json
from aspectlite.files.writing import replacing
from aspectlite.findings.find import Findings
from aspectlite.report.digest import digest
from aspectlite.report.document import document
from aspectlite.report.page import render
from aspectlite.report.workbook import sheets

_TEXTS: dict[str, Callable[[Findings, str], str]] = {
    ".html": render,
    ".htm": render,
    ".md": digest,
    ".json": lambda findings, title: to_json(document(findings, title)) + "\n",
}


@dataclass(frozen=True, repr=False)
class Report:
    """Prints as the digest."""

    findings: Findings
    title: str

    def __repr__(self) -> str:
        return digest(self.findings, self.title)

    _repr_markdown_ = __repr__

    def to_dict(self) -> dict[str, Any]:
        """Every figure, with the reviews behind it."""
        return document(self.findings, self.title)

    def save(self, path: str | os.PathLike[str], *, like: Iterable[Path] = ()) -> None:
        """In the form that the name ends in. Others may read it only if they may read the files `like`."""
        check_ending(path := Path(path))
        with replacing(path, like=like) as draft:
            if path.suffix.lower() == ".xlsx":
                write_workbook(draft, sheets(self.findings, self.title))
            else:
                text = _TEXTS[path.suffix.lower()](self.findings, self.title)
                draft.write_text(text, encoding="utf-8", errors="replace")


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in (*_TEXTS, ".xlsx"):
        raise InputError("unknown_format", "End the report's name in .html, .md, .json or .xlsx.")
