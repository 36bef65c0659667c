"""The one way from rows to scored rows, whether they come from a file, a DataFrame or a job's part."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from typing import Protocol

from aspectlite.aspects import Aspect
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReviewFile
from aspectlite.results import Result
from aspectlite.runs.repeats import ScoreMany, once_each


class Scorer(Protocol):
    """An Analyzer, or something that stands before one."""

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
    journal: Callable[[ScoreMany, Iterable[object]], Iterator[Result]] | None = None,
) -> Generator[ScoredRow, None, None]:
    """Streams each row with its result, in order. A row's own aspects replace `aspects`, or give way.

    Rows not done when `time.monotonic()` reaches `deadline` get the error `not_reached`.
    """
    rows, asked = tee(file)
    reviews: Iterable[object] = (row.review for row in asked)
    if aspects and file.columns.aspects_give_way:
        reviews = (one | {"aspects": None} if isinstance(one, dict) else one for one in reviews)
    score_many = partial(
        once_each, partial(scorer.score_many, aspects=aspects, language=language, deadline=deadline)
    )
    for result, row in zip(
        journal(score_many, reviews) if journal else score_many(reviews), rows, strict=True
    ):
        yield ScoredRow.of(row, result, file.columns)
