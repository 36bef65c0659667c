"""A whole run, from reviews to a file of results: what `aspectlite score --output` and the browser do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.errors import InputError
from aspectlite.files.layouts import Layout, layout_for
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReviewFile
from aspectlite.files.scored import open_scored
from aspectlite.files.stamps import Stamp
from aspectlite.files.writing import check_output, mode_like, write_results
from aspectlite.runs.adding import Addition, with_its_aspects
from aspectlite.runs.journal import Journal, open_journal
from aspectlite.runs.pipeline import score_rows
from aspectlite.runs.tally import Tally

Progress = Callable[[int, int | None], None]  # the rows done, and all the rows if that can be known


def score_to_file(
    analyzer: Analyzer,
    reviews: ReviewFile | None,
    output: Path,
    aspects: Sequence[Aspect] = (),
    *,
    language: str | None = None,
    layout: Layout | None = None,
    add: bool = False,
    only_listed: bool = False,
    tell: Callable[[str], None] = lambda note: None,
    progress: Progress | None = None,
) -> Tally:
    """`output` is replaced in one step at the end, or not at all.

    With `add`, the results in it stay, and are brought up to this model and these aspects; `reviews` may then
    be None. So do its other aspects, unless `only_listed`.
    To cancel, raise from `progress`. The same call then goes on from where this one stopped.
    """
    inputs = reviews.paths if reviews else ()
    check_output(output, inputs)
    with ExitStack() as stack:
        journal = stack.enter_context(open_journal(output, mode_like([*inputs, output])))
        earlier = stack.enter_context(open_scored(output)) if add and output.exists() else None
        if earlier:
            earlier, recorded = with_its_aspects(earlier)
            aspects = aspects if only_listed else [*(recorded | {one.name: one for one in aspects}).values()]
            language = language or (earlier.stamp.language if earlier.stamp else None)
            layout = layout or earlier.layout
        stamp = Stamp.of(analyzer.model, analyzer.check(aspects), language)
        score = partial(
            score_rows,
            analyzer,
            aspects=aspects,
            language=language,
            journal=partial(journal.score_many, stamp=stamp),
        )
        tally = Tally(reviews)
        if earlier:
            addition = Addition(earlier, reviews, stamp, score)
            columns, rows = addition.columns, _added(addition, tally, reviews, output, progress)
        else:
            reviews = reviews or ReviewFile.of_texts(())
            columns, rows = reviews.columns, tally.of_reviews(tracked(score(reviews), reviews, progress))
        with _resuming(journal, tell):
            write_results(output, rows, columns, layout=layout_for(aspects, layout), stamp=stamp, like=inputs)
    return tally


def tracked(rows: Iterable[ScoredRow], reviews: ReviewFile, progress: Progress | None) -> Iterator[ScoredRow]:
    total = reviews.count() if progress else None
    for done, row in enumerate(rows, start=1):
        if progress:
            progress(done, total)
        yield row


def _added(
    addition: Addition, tally: Tally, reviews: ReviewFile | None, output: Path, progress: Progress | None
) -> Iterator[ScoredRow]:
    total = None
    if progress and (coming := reviews.count() if reviews else 0) is not None:
        with open_scored(output) as earlier:
            total = coming + sum(1 for _ in earlier)
    for done, row in enumerate(chain(addition.earlier_rows(), tally.counting(addition.new_rows())), start=1):
        if progress:
            progress(done + addition.already_there, total)
        yield row
    if reviews and not addition.already_there:
        tally.require_reviews()
    tally.kept, tally.updated, tally.already_there = addition.kept, addition.updated, addition.already_there


@contextmanager
def _resuming(journal: Journal, tell: Callable[[str], None]) -> Iterator[None]:
    if journal.was_interrupted:
        tell(f"Resuming from {journal.path}.")
    try:
        yield
    except BaseException as error:
        if isinstance(error, InputError) and error.code == "no_reviews":
            journal.clear()
        elif journal.holds_results():
            tell(f"The results so far are kept in {journal.path}. Give the same command again to go on.")
        raise
    journal.clear()
    if journal.was_interrupted:
        tell(
            f"Reused {journal.reused:,} results of the interrupted run."
            if journal.reused
            else "The interrupted run had other reviews, aspects or another model, so all were scored afresh."
        )
