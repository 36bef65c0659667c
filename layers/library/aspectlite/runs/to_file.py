"""A whole run, from reviews to a file of results: what `aspectlite score --output` and the browser do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.files.layouts import Layout, layout_for
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReviewFile
from aspectlite.files.writing import check_output, write_results
from aspectlite.runs.journal import Journal
from aspectlite.runs.pipeline import score_rows
from aspectlite.runs.tally import Tally

Progress = Callable[[int, int | None], None]  # the rows done, and all the rows if that can be known


def score_to_file(
    analyzer: Analyzer,
    reviews: ReviewFile,
    output: Path,
    aspects: Sequence[Aspect] = (),
    *,
    language: str | None = None,
    layout: Layout | None = None,
    tell: Callable[[str], None] = lambda note: None,
    progress: Progress | None = None,
) -> Tally:
    """`output` is replaced in one step at the end, or not at all.

    To cancel, raise from `progress`. The same call then goes on from where this one stopped.
    """
    check_output(output, reviews.paths)
    journal, tally = Journal(output, analyzer), Tally()
    rows = tracked(score_rows(journal, reviews, aspects, language=language), reviews, progress)
    if interrupted := journal.holds_results():
        tell(f"Resuming from {journal.path}.")
    try:
        write_results(output, tally.counting(rows), reviews.columns, layout=layout_for(aspects, layout))
    except BaseException:
        if journal.holds_results():
            tell(f"The results so far are kept in {journal.path}. Give the same command again to go on.")
        else:
            journal.remove()
        raise
    journal.remove()
    if interrupted:
        tell(
            f"Reused {journal.reused:,} results of the interrupted run."
            if journal.reused
            else "The interrupted run had other reviews, aspects or another model, so all were scored afresh."
        )
    return tally


def tracked(rows: Iterable[ScoredRow], reviews: ReviewFile, progress: Progress | None) -> Iterator[ScoredRow]:
    total = reviews.count() if progress else None
    for done, row in enumerate(rows, start=1):
        if progress:
            progress(done, total)
        yield row
