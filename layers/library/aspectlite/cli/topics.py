"""`aspectlite topics`"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
from rich import box
from rich.table import Column, Table

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import MAX_ASPECTS, Aspect
from aspectlite.cli.options import input_options, language_option, model_option, threads_option
from aspectlite.cli.terminal import console, printable, progress_bar, tell
from aspectlite.errors import InputError
from aspectlite.files.aspect_lists import format_aspects
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReadOptions, ReviewRow, open_reviews
from aspectlite.files.writing import replacing
from aspectlite.runs.pipeline import score_rows
from aspectlite.topics.ranking import ORDERS, leading, seeded_sample
from aspectlite.topics.synonyms import merge_synonyms
from aspectlite.topics.terms import Topic, gather_terms

_FEWEST_TERMS_COMPARED = 100


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write a .txt file for --aspects."
)
@click.option("--top", type=click.IntRange(1, MAX_ASPECTS), default=20, help="Topics to list.  [default: 20]")
@click.option("--sort", type=click.Choice(list(ORDERS)), default="complaints", show_default=True)
@click.option(
    "--sample",
    type=click.IntRange(min=0),
    default=5_000,
    help="Read at most this many reviews, drawn at random; 0 reads all.  [default: 5000]",
)
@input_options("text_columns", "format", "encoding", "sheet")
@language_option
@model_option
@threads_option
def topics(
    file: str,
    output: Path | None,
    top: int,
    sort: str,
    sample: int,
    read_options: ReadOptions,
    language: str | None,
    model: str | None,
    threads: int | None,
) -> None:
    """Find which aspects are worth tracking in FILE.

    Prints a table on a terminal, and a list for `aspectlite score --aspects` when piped.
    """
    if output:
        _check_output(output, file)
    analyzer = Analyzer(model, threads=threads)
    if "discovery" not in analyzer.model.abilities:
        raise InputError("cannot_discover", "This model cannot find aspects by itself. Leave --model out.")
    with open_reviews(file, read_options) as reviews:
        for note in reviews.notes:
            tell(note)
        rows, total = seeded_sample(map(_text_alone, reviews), sample)
    if len(rows) < total:
        tell(f"Reading a random sample of {len(rows):,} of the {total:,} reviews. --sample 0 reads all.")

    with progress_bar() as progress:
        scored = score_rows(analyzer, replace(reviews, rows=iter(rows)), language=language)
        read = list(_readable(progress.track(scored, len(rows), description="Finding terms")))
        terms = leading(gather_terms(read), min(MAX_ASPECTS, max(_FEWEST_TERMS_COMPARED, 2 * top)))
        task = progress.add_task("Grouping them", total=2 * len(terms))
        found = leading(merge_synonyms(terms, analyzer, partial(progress.advance, task)), top)
    if len(read) < len(rows):
        tell(f"Left out, as rejected or in another language: {len(rows) - len(read):,} of {len(rows):,}.")
    if not found:
        raise InputError("no_topics", "No aspect was found. Is --text-column the column with the reviews?")

    found.sort(key=ORDERS[sort])
    if output:
        with replacing(output) as draft:
            draft.write_text(_listing(found, len(read)), encoding="utf-8")
    if output or sys.stdout.isatty():
        console().print(_table(found, len(read)))
        tell(f"Wrote {output}. Edit it, then give it to score --aspects." if output else "--output saves it.")
    else:
        click.echo(_listing(found, len(read)).encode(), nl=False)  # as bytes: UTF-8 in any locale


def _check_output(output: Path, file: str) -> None:
    if output.suffix.lower() != ".txt":
        raise click.BadParameter("end the name in .txt.", param_hint="--output")
    if not output.parent.is_dir():
        raise click.BadParameter(f"there is no folder {str(output.parent)!r}.", param_hint="--output")
    if file != "-" and output.exists() and output.samefile(file):
        raise click.UsageError("--output would replace FILE itself. Choose another name.")


def _text_alone(row: ReviewRow) -> ReviewRow:
    """Without the row's own aspects, which would be answered instead of finding any."""
    return row._replace(review={"text": row.review.get("text")}) if isinstance(row.review, dict) else row


def _readable(rows: Iterable[ScoredRow]) -> Iterator[ScoredRow]:
    for row in rows:
        if not row.result.error:
            yield row


def _listing(found: list[Topic], read: int) -> str:
    aspects = [Aspect(topic.names[0], tuple(topic.names[1:MAX_ASPECTS])) for topic in found]
    notes = {one.names[0]: f"reviews: {len(one.reviews)}, complaints: {len(one.complaints)}" for one in found}
    heading = f"# An aspect on each line, then its other names. Reviews read: {read}\n"
    return heading + format_aspects(aspects, notes)


def _table(found: list[Topic], read: int) -> Table:
    numbers = (Column(name, justify="right") for name in ("Complaints", "Reviews", "Complaining"))
    table = Table("Topic", *numbers, "Other names", box=box.SIMPLE, caption=f"Reviews read: {read:,}")
    for topic in found:
        name, *other_names = map(printable, topic.names)
        complaints, reviews = len(topic.complaints), len(topic.reviews)
        table.add_row(
            name, f"{complaints:,}", f"{reviews:,}", f"{complaints / reviews:.0%}", ", ".join(other_names)
        )
    return table
