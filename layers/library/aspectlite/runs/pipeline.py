"""The one way from rows to scored rows, whether they come from a file, a DataFrame or a job's part."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import tee
from typing import Protocol

from aspectlite.aspects import Aspect
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReviewFile
from aspectlite.results import Result


class Scorer(Protocol):
    """An Analyzer, or something that stands before one, such as a journal."""

    def score_many(
        self,
        reviews: Iterable[object],
        aspects: Sequence[Aspect],
        *,
        language: str | None = None,
        deadline: float | None = None,
    ) -> Iterator[Result]: ...


def score_rows(
    scorer: Scorer,
    file: ReviewFile,
    aspects: Sequence[Aspect] = (),
    *,
    language: str | None = None,
    deadline: float | None = None,
) -> Generator[ScoredRow, None, None]:
    """Streams each row with its result, in order. A row's own aspects replace `aspects`.

    Rows not done when `time.monotonic()` reaches `deadline` get the error `not_reached`.
    """
    rows, asked = tee(file)
    results = scorer.score_many((row.review for row in asked), aspects, language=language, deadline=deadline)
    for result, row in zip(results, rows, strict=True):
        yield ScoredRow.of(row, result, file.columns)
