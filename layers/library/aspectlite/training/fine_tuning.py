"""Fine-tunes a one-pass model on a user's labels, without losing what it knew."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from aspectlite.errors import InputError
from aspectlite.evaluation.labels import Labelled
from aspectlite.export.one_pass import OnePassModel
from aspectlite.models.folder import MANIFEST, ModelFolder
from aspectlite.text.language import check_language
from aspectlite.text.words import fold
from aspectlite.training.calibration import calibrate
from aspectlite.training.distillation import teach
from aspectlite.training.examples import Example, make_examples, with_mentions
from aspectlite.training.fitting import Schedule, Track, fit
from aspectlite.training.own_rows import OWN_SETS, read_own_rows
from aspectlite.training.users_labels import Split

SCHEDULE = Schedule(learning_rate=1.5e-4, batch_tokens=1024, frozen_layers=3)
_MIN_STEPS = 120  # few labels get smaller batches, or training would end before it took hold
# The project's own rows add this many tokens for each token of the user's.
_REPLAY = 0.6
_STRAY_FOREIGN = 0.1
_UNFINISHED = "unfinished"


def fine_tune(
    start: ModelFolder, split: Split, output: Path, *, name: str, epochs: int, seed: int, track: Track
) -> ModelFolder:
    """Until the model is whole, `output` holds only a folder of checkpoints, from which a rerun goes on."""
    # A gate might drop a name that the user gives a new meaning, before the later layers can hear it.
    model, unfinished = OnePassModel.from_folder(start).with_gates([]), output / _UNFINISHED
    examples = _users_examples(model, split.training, track) * epochs
    examples += _replayed(model, split.training, _REPLAY * sum(map(len, examples)), seed, track)
    batch_tokens = min(SCHEDULE.batch_tokens, sum(map(len, examples)) // _MIN_STEPS)
    schedule = replace(SCHEDULE, batch_tokens=batch_tokens)
    trained = replace(model, weights=fit(model, examples, schedule, seed, unfinished, track))
    if not _is_in(start.manifest.languages, split.training):
        trained = replace(trained, manifest=replace(trained.manifest, languages=[]))
    exported = trained.export(unfinished / "model", name, start.manifest.settings["compute"])
    manifest = calibrate(exported, split.held_out).manifest
    for file in (*manifest.files, MANIFEST):
        (exported.path / file).replace(output / file)
    shutil.rmtree(unfinished)
    return ModelFolder(output, manifest)


def _is_in(languages: Sequence[str], reviews: Sequence[Labelled]) -> bool:
    """A model that was trained on other languages must not refuse them."""
    foreign = 0
    for review in reviews:
        try:
            check_language(review.text, languages)
        except InputError:
            foreign += 1
    return foreign <= _STRAY_FOREIGN * len(reviews)


def _users_examples(model: OnePassModel, reviews: Sequence[Labelled], track: Track) -> list[Example]:
    examples = make_examples((review for review in reviews if review.terms is not None), model)
    examples += make_examples((with_mentions(one) for one in reviews if one.terms is None), model, tag=False)
    # The model's own answers hold its evidence and discovery in place, but have no say in the verdicts.
    return [
        replace(taught, verdicts=example.verdicts, tags=example.tags if example.tags.any() else taught.tags)
        for example, taught in zip(examples, teach(model, examples, track), strict=True)
    ]


def _replayed(
    model: OnePassModel, users: Sequence[Labelled], tokens: float, seed: int, track: Track
) -> list[Example]:
    """Some of the project's own rows, less the aspects to which the user may give another meaning."""
    theirs = {fold(name) for review in users for name in review.aspects}
    rows = [row for name in OWN_SETS for row in read_own_rows(name)]
    random.Random(seed).shuffle(rows)
    kept = (
        replace(row, aspects={name: label for name, label in row.aspects.items() if fold(name) not in theirs})
        for row in rows
    )
    examples = make_examples(kept, model)
    count = sum(total <= tokens for total in accumulate(map(len, examples)))
    return teach(model, examples[:count], track)
