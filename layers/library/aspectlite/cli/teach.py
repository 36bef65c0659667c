"""`aspectlite teach`"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from aspectlite.aspects import Aspect
from aspectlite.cli.figures import teaching_table
from aspectlite.cli.labels import (
    label_files,
    labelled_aspects_option,
    new_model_option,
    read_labels,
    tell_left_out,
)
from aspectlite.cli.options import input_options, model_option, threads_option
from aspectlite.cli.terminal import console, progress_bar, tell
from aspectlite.evaluation.agreement import one_for_each_text
from aspectlite.files.reviews import ReadOptions
from aspectlite.models.locations import open_model
from aspectlite.teaching import teacher


@click.command()
@label_files
@new_model_option
@labelled_aspects_option
@model_option
@click.option("--name", help="The model's name in results.  [default: the output folder's]")
@click.option("--overwrite", is_flag=True, help="Replace the model in the output folder.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@input_options("encoding", "sheet")
@threads_option
def teach(
    files: tuple[Path, ...],
    output: Path,
    aspects: list[Aspect],
    model: str | None,
    name: str | None,
    overwrite: bool,
    as_json: bool,
    read_options: ReadOptions,
    threads: int | None,
) -> None:
    """Correct a model from your labels, in seconds.

    Each of FILES is a table from `score` that you have corrected, the report's checks, or labels as
    `evaluate` reads them. An aspect keeps its lesson only if that helps on labels which it did not see.
    """
    labelled = read_labels(files, read_options, aspects)
    reviews, contradictions = one_for_each_text([one for path in files for one in labelled[path]])
    tell_left_out(contradictions)
    with progress_bar() as bar:
        task = bar.add_task("Reading the reviews")
        teaching = teacher.teach(
            open_model(model),
            reviews,
            output.expanduser(),
            name=name,
            overwrite=overwrite,
            threads=threads,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    manifest = teaching.folder.manifest
    if as_json:
        by_aspect = {aspect: asdict(one) for aspect, one in teaching.by_aspect.items()}
        click.echo(
            json.dumps({"version": manifest.version, **asdict(teaching.overall), "by_aspect": by_aspect})
        )
    else:
        console().print(teaching_table(teaching))
    if teaching.overall.outcome == "taught":
        tell(f"Wrote {manifest.name}, version {manifest.version}. Use it with --model {output}")
    else:
        tell(
            f"No lesson helped, so {output} is a copy of the model that you had. Label more reviews and, "
            "from a table of results, delete the rows that you did not read."
        )
