"""`aspectlite score`"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import click

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.cli.options import (
    aspects_files,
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
from aspectlite.files.records import ScoredRow, to_line, to_lines
from aspectlite.files.reviews import Columns, ReadOptions, ReviewFile, open_reviews
from aspectlite.files.stamps import Stamp
from aspectlite.files.writing import check_output, output_format
from aspectlite.runs.pipeline import score_rows
from aspectlite.runs.tally import Tally
from aspectlite.runs.to_file import Progress, score_to_file, tracked


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option("--text", help="Score this one review.")
@aspects_option
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write a .csv, .tsv, .xlsx, .parquet, .jsonl or .json file.",
)
@click.option("--add", is_flag=True, help="Keep the results in --output, and score only what is new.")
@layout_option
@input_options()
@language_option
@model_option
@threads_option
def score(
    files: tuple[str, ...],
    text: str | None,
    aspects: list[Aspect],
    output: Path | None,
    add: bool,
    layout: Layout | None,
    read_options: ReadOptions,
    language: str | None,
    model: str | None,
    threads: int | None,
) -> None:
    """Score reviews in each FILE, on standard input, or in --text.

    FILE is CSV, TSV, XLSX, Parquet, JSON, JSON Lines or text with a review on each line, or a folder, .zip or
    .gz of these. The results show as tables on a terminal, and as JSON Lines when piped. With --output, an
    interrupted run resumes when you give the same command again.

    \b
    aspectlite score --text "Sharp screen, weak battery" --aspects screen,battery
    aspectlite score reviews.csv --aspects price,delivery --output results.xlsx
    aspectlite score this-week.csv --add --output results.xlsx
    """
    as_tables = output is None and sys.stdout.isatty()
    output = None if output == Path("-") else output
    _check_usage(files, text, output, add, layout)
    with _open(files, text, read_options, add) as reviews:
        for note in reviews.notes if reviews else ():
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
                    add=add,
                    tell=tell,
                    progress=progress,
                )
            elif reviews:
                tally = Tally(reviews)
                rows = tracked(score_rows(analyzer, reviews, aspects, language=language), reviews, progress)
                stamp = Stamp.of(analyzer.model, aspects, language) if text is None else None
                _print(tally.of_reviews(rows), reviews.columns, stamp, as_tables=as_tables)
    if text is None or (tally.rejected and not as_tables):
        for line in tally.lines():
            tell(line)
    if output:
        tell(f"Wrote {output}.")


def _check_usage(
    files: tuple[str, ...], text: str | None, output: Path | None, add: bool, layout: Layout | None
) -> None:
    if files and text is not None:
        raise click.UsageError("Give FILE or --text, not both. To name FILE's column, use --text-column.")
    if add and not output:
        raise click.UsageError("--add needs an --output to add to.")
    if not files and text is None and not add and sys.stdin.isatty():
        raise click.UsageError("Give a FILE of reviews, pipe them in, or give one with --text.")
    if (output_format(output) if output else "jsonl") in ("json", "jsonl") and layout:
        raise click.UsageError(
            "--layout is for tables. Give an --output that ends in .csv, .xlsx or .parquet."
        )
    if output:
        check_output(output, [*map(Path, files), *aspects_files()])


def _open(
    files: tuple[str, ...], text: str | None, options: ReadOptions, add: bool
) -> AbstractContextManager[ReviewFile | None]:
    if text is not None:
        return nullcontext(ReviewFile.of_texts([text]))
    # Alone, --add brings the results up to date. It reads standard input only for "-".
    return nullcontext() if add and not files else open_reviews(files or "-", options)


@contextmanager
def _progress(*, wanted: bool) -> Iterator[Progress | None]:
    if not wanted or (bar := progress_bar()).disable:
        yield None
        return
    with bar:
        task = bar.add_task("Scoring", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print(rows: Iterable[ScoredRow], columns: Columns, stamp: Stamp | None, *, as_tables: bool) -> None:
    """A single text has no `stamp`, and no number."""
    if as_tables:
        terminal = console()
        for row in rows:
            terminal.print(review_view(row, numbered=stamp is not None))
    else:
        for line in to_lines(rows, columns, stamp) if stamp else (to_line(row, columns) for row in rows):
            click.echo(line.encode(), nl=False)  # as bytes: UTF-8 in any locale
