"""`aspectlite topics`"""

import sys
from pathlib import Path

import click
from rich import box
from rich.table import Column, Table

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import MAX_ASPECTS
from aspectlite.cli.encoder import encoder_option
from aspectlite.cli.options import input_options, language_option, model_option, threads_option
from aspectlite.cli.terminal import console, printable, progress_bar, tell
from aspectlite.errors import InputError
from aspectlite.files.reviews import ReadOptions, open_reviews
from aspectlite.files.writing import refuse_to_replace, replacing
from aspectlite.findings.encoder import encoder_if_any
from aspectlite.findings.reader import Reader
from aspectlite.findings.topics import Topics, seeded_sample, suggest_topics
from aspectlite.report.topic_list import refuse_if_edited, topic_list


@click.command()
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True)
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write a .txt file for --aspects."
)
@click.option("--overwrite", is_flag=True, help="Replace that file even if it has been edited.")
@click.option("--top", type=click.IntRange(1, MAX_ASPECTS), default=20, help="Topics to list.  [default: 20]")
@click.option("--sort", type=click.Choice(["complaints", "reviews"]), default="complaints", show_default=True)
@click.option(
    "--sample",
    type=click.IntRange(min=0),
    default=5_000,
    help="Read at most this many reviews, drawn at random; 0 reads all.  [default: 5000]",
)
@input_options("text_columns", "no_header", "format", "encoding", "sheet")
@language_option
@encoder_option
@model_option
@threads_option
def topics(
    files: tuple[str, ...],
    output: Path | None,
    overwrite: bool,
    top: int,
    sort: str,
    sample: int,
    read_options: ReadOptions,
    language: str | None,
    encoder: Path | None,
    model: str | None,
    threads: int | None,
) -> None:
    """Find which aspects are worth tracking in FILE.

    Prints a table on a terminal, and a list for `aspectlite score --aspects` when piped.
    """
    if output:
        if output.suffix.lower() != ".txt":
            raise click.BadParameter("end the name in .txt.", param_hint="--output")
        if not output.parent.is_dir():
            raise click.BadParameter(f"there is no folder {str(output.parent)!r}.", param_hint="--output")
        if not overwrite:
            refuse_if_edited(output)
    analyzer = Analyzer(model, threads=threads, language=language)
    if "discovery" not in analyzer.model.abilities:
        raise InputError("cannot_discover", "This model cannot find aspects by itself. Leave --model out.")
    with open_reviews(files, read_options) as reviews:
        for note in reviews.notes:
            tell(note)
        drawn, total = seeded_sample((row.review for row in reviews), sample)
        if output:
            refuse_to_replace(output, reviews.paths)
    if len(drawn) < total:
        tell(f"Reading a random sample of {len(drawn):,} of the {total:,} reviews. --sample 0 reads all.")

    reader = Reader(analyzer, encoder_if_any(encoder, tell))
    with progress_bar() as progress:
        task = progress.add_task("Reading clauses", total=None)
        found = suggest_topics(
            drawn, reader, top, lambda done, of: progress.update(task, completed=done, total=of)
        )
    if unread := len(drawn) - found.read:
        tell(f"Left out, as wordless, faulty or in another language: {unread:,} of {len(drawn):,}.")
    found.sort(key=lambda topic: -getattr(topic, sort))

    if output:
        with replacing(output) as draft:
            draft.write_text(topic_list(found), encoding="utf-8")
    if output or sys.stdout.isatty():
        console().print(_table(found))
        tell(f"Wrote {output}. Edit it, then give it to score --aspects." if output else "--output saves it.")
    else:
        click.echo(topic_list(found).encode(), nl=False)  # as bytes: UTF-8 in any locale


def _table(found: Topics) -> Table:
    numbers = (Column(name, justify="right") for name in ("Complaints", "Reviews"))
    table = Table("Topic", *numbers, "For example", box=box.SIMPLE, caption=f"Reviews read: {found.read:,}")
    for aspect, reviews, complaints, examples in found:
        table.add_row(printable(aspect.name), f"{complaints:,}", f"{reviews:,}", printable(examples[0]))
    return table
