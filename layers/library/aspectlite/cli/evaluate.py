"""`aspectlite evaluate`"""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from aspectlite.analyzer import Analyzer
from aspectlite.cli.figures import aspects_table, figures_table
from aspectlite.cli.labels import read_labels
from aspectlite.cli.options import input_options, model_option, split_names, threads_option
from aspectlite.cli.terminal import console, printable, progress_bar
from aspectlite.evaluation import evaluate as evaluation
from aspectlite.evaluation.labels import Labelled
from aspectlite.files.reviews import ReadOptions


@click.command()
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--aspects", multiple=True, metavar="A,B", help="Measure only these of the files' names and categories."
)
@input_options("encoding", "sheet")
@model_option
@threads_option
def evaluate(
    files: tuple[Path, ...],
    aspects: tuple[str, ...],
    read_options: ReadOptions,
    model: str | None,
    threads: int | None,
) -> None:
    """Measure a model on labelled reviews.

    Prints a table for each file, or a line of JSON when piped.
    """
    labelled = {path: read_labels(path, read_options) for path in files}
    if names := split_names(aspects):
        known = {name for reviews in labelled.values() for review in reviews for name in review.aspects}
        if missing := [name for name in names if name not in known]:
            raise click.BadParameter(f"no label is for {missing[0]!r}.", param_hint="--aspects")
        labelled = {path: [_narrowed(one, names) for one in reviews] for path, reviews in labelled.items()}
    analyzer = Analyzer(model, threads=threads)
    for path, reviews in labelled.items():
        with progress_bar() as progress:
            task = progress.add_task(printable(path.name), total=len(reviews))
            figures, by_aspect = evaluation.evaluate(analyzer, reviews, partial(progress.advance, task))
        if sys.stdout.isatty():
            console().print(figures_table(printable(str(path)), {"Figure": figures}))
            if by_aspect:
                console().print(aspects_table(by_aspect))
        else:
            click.echo(
                json.dumps({"file": str(path), "rows": len(reviews), **figures, "by_aspect": by_aspect})
            )


def _narrowed(review: Labelled, names: list[str]) -> Labelled:
    return replace(review, aspects={name: label for name, label in review.aspects.items() if name in names})
