"""`aspectlite train`"""

from pathlib import Path

import click

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.cli.figures import figures_table
from aspectlite.cli.labels import labelled_aspects_option, new_model_option, read_labels, tell_left_out
from aspectlite.cli.options import input_options
from aspectlite.cli.terminal import console, printable, progress_bar
from aspectlite.evaluation.evaluate import Figures, evaluate
from aspectlite.extras import require_training_extra
from aspectlite.files.reviews import ReadOptions
from aspectlite.models.folder import MANIFEST
from aspectlite.models.locations import open_model
from aspectlite.training.users_labels import split_labels


@click.command()
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@new_model_option
@labelled_aspects_option
@click.option(
    "--model",
    metavar="FOLDER",
    help="The one-pass model to start from.  [default: the model inside the package]",
)
@click.option("--name", help="The model's name in results.  [default: the output folder's]")
@click.option(
    "--epochs", type=click.IntRange(1, 100), default=4, show_default=True, help="Passes over the labels."
)
@click.option(
    "--hold-out",
    type=click.FloatRange(0.05, 0.5),
    default=0.2,
    show_default=True,
    help="The share of reviews to measure and calibrate on.",
)
@click.option("--seed", type=click.IntRange(0, 2**32), default=1, show_default=True)
@click.option("--overwrite", is_flag=True, help="Replace the model in the output folder, once training ends.")
@input_options("encoding", "sheet")
def train(
    labels: Path,
    output: Path,
    aspects: list[Aspect],
    model: str | None,
    name: str | None,
    epochs: int,
    hold_out: float,
    seed: int,
    overwrite: bool,
    read_options: ReadOptions,
) -> None:
    """Fine-tune a model on your own labels.

    LABELS is a table from `score` that you have corrected, or any other file that `evaluate` reads.
    If training is interrupted, the same command resumes it.
    """
    if (output / MANIFEST).exists() and not overwrite:
        raise click.BadParameter(
            "it holds a model already. Add --overwrite to replace it.", param_hint="--output"
        )
    split = split_labels(read_labels([labels], read_options, aspects)[labels], hold_out, seed)
    tell_left_out(split.contradictions)
    require_training_extra("Training")
    from aspectlite.training.fine_tuning import fine_tune
    from aspectlite.training.fitting import best_device

    start = open_model(model)
    start.refuse_lessons()
    output.mkdir(parents=True, exist_ok=True)
    click.echo(
        f"Training on {len(split.training):,} reviews ({best_device()}); {len(split.held_out):,} held out.",
        err=True,
    )
    before = evaluate(Analyzer(start), split.held_out).figures
    with progress_bar() as progress:
        name = name or output.resolve().name
        trained = fine_tune(start, split, output, name=name, epochs=epochs, seed=seed, track=progress.track)
    after = evaluate(Analyzer(trained), split.held_out).figures

    console().print(figures_table("On the held-out reviews", {"Before": before, "After": after}))
    click.echo(f"Wrong answers: {_errors(before):,} before, {_errors(after):,} after.")
    if _errors(after) >= _errors(before):
        click.echo("Training did not help on these reviews. Keep the model that you had, or add labels.")
    click.echo(printable(f"Wrote {name}, version {trained.manifest.version}. Use it with --model {output}"))


def _errors(figures: Figures) -> int:
    return round(
        sum(part["count"] * (1 - part["accuracy"]) for part in figures.values() if "accuracy" in part)
    )
