"""`aspectlite score`"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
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
from aspectlite.cli.tally import Tally
from aspectlite.cli.terminal import console, progress_bar, tell
from aspectlite.cli.verdicts import review_view
from aspectlite.files.layouts import Layout
from aspectlite.files.records import ScoredRow, to_line
from aspectlite.files.reviews import Columns, ReadOptions, ReviewFile, ReviewRow, open_reviews
from aspectlite.files.writing import output_format, write_results
from aspectlite.runs.journal import Journal
from aspectlite.runs.pipeline import score_rows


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
    journal = Journal(output) if output else None
    tally = Tally()
    with _open(file, text, read_options) as reviews:
        if reviews.sheet:
            tell(f'Reading the sheet "{reviews.sheet}". For another, use --sheet.')
        if reviews.columns.text.lower() != "text" and not read_options.text_column:
            tell(f'Reading reviews from the column "{reviews.columns.text}". For another, use --text-column.')
        analyzer = Analyzer(model, threads=threads)
        rows = tally.counting(score_rows(analyzer, reviews, aspects, language=language, journal=journal))
        if text is None and (output or not sys.stdout.isatty()):
            rows = _with_progress(rows, file, read_options)
        if output and journal:
            _write(output, rows, reviews.columns, layout or ("wide" if aspects else "long"), journal)
        else:
            _print(rows, reviews.columns, as_tables=as_tables, numbered=text is None)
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
    if output and output.exists() and file not in (None, "-") and output.samefile(str(file)):
        raise click.UsageError("--output would replace FILE itself. Choose another name.")


def _open(file: str | None, text: str | None, options: ReadOptions) -> AbstractContextManager[ReviewFile]:
    if text is None:
        return open_reviews(file or "-", options)
    return nullcontext(ReviewFile(Columns(("text",)), iter([ReviewRow(1, {"text": text}, {"text": text})])))


def _with_progress(rows: Iterable[ScoredRow], file: str | None, options: ReadOptions) -> Iterator[ScoredRow]:
    with progress_bar() as progress:
        task = progress.add_task("Scoring", total=None)
        if not progress.disable and file and Path(file).is_file():  # a pipe can be read only once
            with open_reviews(file, options) as reviews:
                progress.update(task, total=sum(1 for _ in reviews))
        for row in rows:
            progress.advance(task)
            yield row


def _write(
    output: Path, rows: Iterable[ScoredRow], columns: Columns, layout: Layout, journal: Journal
) -> None:
    if interrupted := journal.holds_results():
        tell(f"Resuming from {journal.path}.")
    try:
        write_results(output, rows, columns, layout=layout)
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


def _print(rows: Iterable[ScoredRow], columns: Columns, *, as_tables: bool, numbered: bool) -> None:
    terminal = console()
    for row in rows:
        if as_tables:
            terminal.print(review_view(row, numbered=numbered))
        else:
            click.echo(to_line(row, columns).encode(), nl=False)  # as bytes: UTF-8 in any locale
