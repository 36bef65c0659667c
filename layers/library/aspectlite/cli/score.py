"""`aspectlite score`"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import click

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.cli.options import (
    aspects_option,
    input_options,
    language_option,
    layout_option,
    model_option,
    threads_option,
)
from aspectlite.cli.terminal import console, progress_bar, tell
from aspectlite.cli.verdicts import review_view
from aspectlite.files.layouts import Layout
from aspectlite.files.records import ScoredRow, to_line
from aspectlite.files.reviews import Columns, ReadOptions, ReviewFile, open_reviews
from aspectlite.files.writing import check_output, output_format
from aspectlite.runs.pipeline import score_rows
from aspectlite.runs.tally import Tally
from aspectlite.runs.to_file import Progress, score_to_file, tracked


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True), required=False)
@click.option("--text", help="Score this one review.")
@aspects_option
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write a .csv, .tsv, .xlsx, .parquet, .jsonl or .json file.",
)
@layout_option
@input_options()
@language_option
@model_option
@threads_option
def score(
    file: str | None,
    text: str | None,
    aspects: list[Aspect],
    output: Path | None,
    layout: Layout | None,
    read_options: ReadOptions,
    language: str | None,
    model: str | None,
    threads: int | None,
) -> None:
    """Score reviews in FILE, on standard input, or in --text.

    FILE is CSV, TSV, XLSX, Parquet, JSON, JSON Lines or text with a review on each line. The results show as
    tables on a terminal, and as JSON Lines when piped. With --output, an interrupted run resumes when you
    give the same command again.

    \b
    aspectlite score --text "Sharp screen, weak battery" --aspects screen,battery
    aspectlite score reviews.csv --aspects price,delivery --output results.xlsx
    """
    as_tables = output is None and sys.stdout.isatty()
    output = None if output == Path("-") else output
    _check_usage(file, text, output, layout)
    with _open(file, text, read_options) as reviews:
        for note in reviews.notes:
            tell(note)
        analyzer = Analyzer(model, threads=threads)
        with _progress(wanted=text is None and bool(output or not sys.stdout.isatty())) as progress:
            if output:
                tally = score_to_file(
                    analyzer,
                    reviews,
                    output,
                    aspects,
                    language=language,
                    layout=layout,
                    tell=tell,
                    progress=progress,
                )
            else:
                tally = Tally()
                rows = tracked(score_rows(analyzer, reviews, aspects, language=language), reviews, progress)
                _print(tally.counting(rows), reviews.columns, as_tables=as_tables, numbered=text is None)
    if text is None or (tally.rejected and not as_tables):
        for line in tally.lines():
            tell(line)
    if output:
        tell(f"Wrote {output}.")


def _check_usage(file: str | None, text: str | None, output: Path | None, layout: Layout | None) -> None:
    if file is not None and text is not None:
        raise click.UsageError("Give FILE or --text, not both. To name FILE's column, use --text-column.")
    if file is None and text is None and sys.stdin.isatty():
        raise click.UsageError("Give a FILE of reviews, pipe them in, or give one with --text.")
    if (output_format(output) if output else "jsonl") in ("json", "jsonl") and layout:
        raise click.UsageError(
            "--layout is for tables. Give an --output that ends in .csv, .xlsx or .parquet."
        )
    if output and file:
        check_output(output, [Path(file)])


def _open(file: str | None, text: str | None, options: ReadOptions) -> AbstractContextManager[ReviewFile]:
    return open_reviews(file or "-", options) if text is None else nullcontext(ReviewFile.of_texts([text]))


@contextmanager
def _progress(*, wanted: bool) -> Iterator[Progress | None]:
    if not wanted or (bar := progress_bar()).disable:
        yield None
        return
    with bar:
        task = bar.add_task("Scoring", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print(rows: Iterable[ScoredRow], columns: Columns, *, as_tables: bool, numbered: bool) -> None:
    terminal = console()
    for row in rows:
        if as_tables:
            terminal.print(review_view(row, numbered=numbered))
        else:
            click.echo(to_line(row, columns).encode(), nl=False)  # as bytes: UTF-8 in any locale
