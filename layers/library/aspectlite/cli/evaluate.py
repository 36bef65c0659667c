"""`aspectlite evaluate`"""

import json
import sys
from functools import partial
from pathlib import Path

import click

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.cli.figures import aspects_table, figures_table
from aspectlite.cli.labels import label_files, labelled_aspects_option, read_labels
from aspectlite.cli.options import input_options, model_option, threads_option
from aspectlite.cli.terminal import console, printable, progress_bar
from aspectlite.evaluation import evaluate as evaluation
from aspectlite.files.reviews import ReadOptions


@click.command()
@label_files
@labelled_aspects_option
@input_options("encoding", "sheet")
@model_option
@threads_option
def evaluate(
    files: tuple[Path, ...],
    aspects: list[Aspect],
    read_options: ReadOptions,
    model: str | None,
    threads: int | None,
) -> None:
    """Measure a model on labelled reviews.

    Prints a table for each file, or a line of JSON when piped.
    """
    labelled = read_labels(files, read_options, aspects)
    analyzer = Analyzer(model, threads=threads)
    for path, rows in labelled.items():
        # Of the report's checks, those that were picked would make the model look worse than it is.
        reviews = [one for one in rows if one.is_random] or rows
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
