"""Scores the rows of a file or a DataFrame."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import tee

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReviewFile
from aspectlite.runs.journal import Journal


def score_rows(
    analyzer: Analyzer,
    file: ReviewFile,
    aspects: Sequence[Aspect] = (),
    *,
    language: str | None = None,
    journal: Journal | None = None,
) -> Iterator[ScoredRow]:
    """Streams each row with its result, in order. A row's own aspects replace `aspects`."""
    rows, asked = tee(file)
    score_many = partial(journal.score_many, analyzer) if journal else analyzer.score_many
    results = score_many((row.review for row in asked), aspects, language=language)
    for result, row in zip(results, rows, strict=True):
        yield ScoredRow.of(row, result, file.columns)
