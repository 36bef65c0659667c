"""Reads labelled files for `evaluate`, `teach` and `train`, and tells which rows were left out."""

from collections.abc import Sequence
from pathlib import Path

import click

from aspectlite.aspects import Aspect
from aspectlite.cli.options import aspects_option_with
from aspectlite.cli.terminal import tell
from aspectlite.evaluation.label_files import read_label_file
from aspectlite.evaluation.labels import Labelled
from aspectlite.files.reviews import ReadOptions

_FAULTS_SHOWN = 20

label_files = click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
labelled_aspects_option = aspects_option_with(
    help="Take only these aspects' labels, with the descriptions and other names that you score with."
)
new_model_option = click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The model folder to write.",
)


def read_labels(
    paths: Sequence[Path], options: ReadOptions, aspects: Sequence[Aspect]
) -> dict[Path, list[Labelled]]:
    faults: list[str] = []
    labelled = {
        path: read_label_file(path, faults.append, encoding=options.encoding, sheet=options.sheet)
        for path in paths
    }
    tell_left_out(faults)
    if aspects:
        labelled = {path: [one.narrowed(aspects) for one in reviews] for path, reviews in labelled.items()}
        known = {name for reviews in labelled.values() for review in reviews for name in review.aspects}
        missing = [aspect.name for aspect in aspects if aspect.name not in known]
        if not known:
            raise click.BadParameter(f"no label is for {missing[0]!r}.", param_hint="--aspects")
        tell_left_out([f"no label is for {name!r}." for name in missing])
    return labelled


def tell_left_out(faults: list[str]) -> None:
    for fault in faults[:_FAULTS_SHOWN]:
        tell(f"Left out: {fault}")
    if len(faults) > _FAULTS_SHOWN:
        tell(f"Left out: {len(faults) - _FAULTS_SHOWN:,} more.")
