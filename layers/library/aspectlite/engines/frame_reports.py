"""The findings of a pandas or polars DataFrame."""

import os
import warnings
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspects
from aspectlite.engines.frames import score_frame
from aspectlite.errors import InputError
from aspectlite.files.dates import DateOrder
from aspectlite.files.facets import Choices
from aspectlite.files.scored import read_scored
from aspectlite.files.table import Row, Table
from aspectlite.findings.checks import read_checks
from aspectlite.findings.encoder import encoder_if_any
from aspectlite.findings.find import find
from aspectlite.findings.reader import Reader
from aspectlite.findings.reviews import gather
from aspectlite.report.report import Report


def report_frame(
    frame: Any,
    column: str | None = None,
    aspects: Aspects | None = None,
    *,
    by: str | Sequence[str] = (),
    since: str | date | None = None,
    checks: str | os.PathLike[str] | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    rating_column: str | None = None,
    title: str = "Reviews",
    top: int = 50,
    mask: bool = True,
    analyzer: Analyzer | None = None,
    encoder: str | os.PathLike[str] | None = None,
) -> Report:
    """What to fix first. The options are those of `aspectlite report`, and a review's `row` is its position.

    A frame that holds results already, as from `score_frame`, is scored again only if `aspects` are given.
    """
    if checks and not Path(checks).exists():
        raise InputError("invalid_checks", f"There is no {checks}. `aspectlite report --sample` writes it.")
    checked, analyzer = read_checks(Path(checks)) if checks else [], analyzer or Analyzer()
    if aspects or not {"warnings", "error"} <= set(getattr(frame, "columns", ())):
        frame = score_frame(frame, column, aspects, layout="long", analyzer=analyzer)
    choices = Choices(date_column, date_order, rating_column, (by,) if isinstance(by, str) else tuple(by))
    reviews = gather(read_scored(_table(frame, column)), choices, mask=mask)
    reader = Reader(analyzer, encoder_if_any(encoder, warnings.warn))
    return Report(find(reviews, checked, since=since, top=top, reader=reader), title)


def _table(frame: Any, column: str | None) -> Table:
    """As `score` would have written it: with each review's row, and the name of the reviews' column."""
    names = tuple(map(str, frame.columns))
    if hasattr(frame, "iter_rows"):
        cells = frame.iter_rows()
    else:
        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    added = {"text_column": column or ("text" if "text" in names else names[0])}
    rows = (
        Row(number, {"row": number} | added | dict(zip(names, row, strict=True)))
        for number, row in enumerate(cells)
    )
    return Table(tuple(dict.fromkeys([*names, "row", *added])), rows)
