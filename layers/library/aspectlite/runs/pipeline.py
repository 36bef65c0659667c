"""Scores the rows of a file or a DataFrame: the Analyzer, plus other names, language and resuming."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import tee

from aspectlite.analyzer import Analyzer
from aspectlite.files.aspect_lists import Aspect
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReviewFile
from aspectlite.runs.journal import Journal
from aspectlite.scoring.merging import score_under_all_names
from aspectlite.text.language import check_language, with_language_warning


def score_rows(
    analyzer: Analyzer,
    file: ReviewFile,
    aspects: Sequence[Aspect] = (),
    *,
    language: str = "en",
    journal: Journal | None = None,
) -> Iterator[ScoredRow]:
    """Streams each row with its result, in order. A row's own aspects replace `aspects`."""
    check_language(language)
    rows, asked = tee(file)
    score_many = partial(journal.score_many, analyzer) if journal else analyzer.score_many
    reviews = (row.review for row in asked)
    results = score_under_all_names(score_many, reviews, aspects, analyzer.model.mixed_threshold)
    for result, row in zip(results, rows, strict=True):
        scored = ScoredRow.of(row, result, file.columns)
        yield scored._replace(result=with_language_warning(scored.result, scored.text, language))
