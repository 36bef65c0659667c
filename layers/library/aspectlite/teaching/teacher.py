"""Teaches a model from labelled reviews, and writes the taught model's folder."""

import json
import random
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aspectlite.aspects import MAX_ASPECTS, Aspect
from aspectlite.errors import InputError
from aspectlite.evaluation.evaluate import verdict_figures
from aspectlite.evaluation.labels import Labelled
from aspectlite.models.folder import GRAPH, LESSONS, MANIFEST, TOKENIZER, ModelFolder, digest_of
from aspectlite.models.staging import staged
from aspectlite.results import Verdict
from aspectlite.scoring.lessons import Lesson, read_lessons
from aspectlite.teaching.aspect import MIN_LABELS, Learnt, Outcome, learn_aspect
from aspectlite.teaching.listening import Example, Listener, Progress
from aspectlite.teaching.trust import stand_ins_wanted
from aspectlite.text.words import name_key

# Each outcome in a word or two, and what it means for the person.
OUTCOMES: dict[Outcome, tuple[str, str]] = {
    "taught": ("Taught", ""),
    "no_gain": ("No gain", "A lesson did not help, so the aspect stays as it was."),
    "too_few": ("Too few", f"An aspect needs {MIN_LABELS} labelled reviews."),
    "one_sided": ("One-sided", "Label some reviews that mention the aspect, and some that don't."),
    "only_mistakes": ("Only mistakes", "Also label some verdicts that were right."),
    "literal": ("Literal", "The aspect counts where it is spelt, so there is nothing to learn."),
}


@dataclass(frozen=True)
class Progression:
    """How one aspect fared, or all together. No figure comes from a lesson that saw the label."""

    labels: int
    before: Mapping[str, float]
    after: Mapping[str, float]
    outcome: Outcome


@dataclass(frozen=True)
class Teaching:
    folder: ModelFolder
    by_aspect: dict[str, Progression]
    overall: Progression


def teach(
    start: ModelFolder,
    reviews: Sequence[Labelled],
    output: Path,
    *,
    name: str | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress = lambda done, total: None,
) -> Teaching:
    """`reviews` hold each text once. Lessons that `start` has are kept, and the new ones add to them."""
    labelled = _by_aspect(reviews)
    teachable = [one for one, rows in labelled.items() if len(rows) >= MIN_LABELS and not one.literal]
    if not 0 < len(teachable) <= MAX_ASPECTS:
        raise InputError(
            "too_many_aspects" if teachable else "too_few_labels",
            f"Teaching needs an aspect with {MIN_LABELS} labelled reviews or more, and takes {MAX_ASPECTS} "
            f"such aspects at most. There are {len(teachable):,}. A hundred reviews or two work well.",
        )
    with staged(output, overwrite=overwrite) as staging:
        examples = _examples(
            Listener(start, threads), reviews, {one: labelled[one] for one in teachable}, progress
        )
        learnt = {aspect: learn_aspect(examples[aspect]) for aspect in teachable}
        lessons = {name_key(aspect.name): one.lesson for aspect, one in learnt.items() if one.lesson}
        manifest = _write(start, lessons, staging, name or output.resolve().name).manifest

    by_aspect = {}
    for aspect, rows in labelled.items():
        outcome, _, trials = learnt.get(aspect) or Learnt(
            "literal" if aspect.literal else "too_few", None, []
        )
        by_aspect[aspect.name] = _progression(len(rows), trials, outcome)
    trials = [trial for one in learnt.values() for trial in one.trials]
    overall = _progression(sum(map(len, labelled.values())), trials, "taught" if lessons else "no_gain")
    return Teaching(ModelFolder(output, manifest), by_aspect, overall)


def _by_aspect(reviews: Sequence[Labelled]) -> dict[Aspect, set[int]]:
    """The reviews that are labelled for each aspect, however its name is spelt."""
    aspects: dict[str, Aspect] = {}
    rows: dict[str, set[int]] = {}
    for row, review in enumerate(reviews):
        for name in review.aspects:
            key = name_key(name)
            if key not in aspects or name in review.meanings:
                aspects[key] = review.aspect(name)
            rows.setdefault(key, set()).add(row)
    return {aspects[key]: rows[key] for key in aspects}


def _examples(
    listener: Listener, reviews: Sequence[Labelled], labelled: Mapping[Aspect, set[int]], progress: Progress
) -> dict[Aspect, list[Example]]:
    # By their windows: to the model, texts that differ in case alone are one, and must share a fold.
    heard: dict[Aspect, dict[str, Example]] = {aspect: {} for aspect in labelled}

    def listen(wanted: Mapping[Aspect, Iterable[int]]) -> None:
        asked: dict[int, list[Aspect]] = {}
        for aspect, rows in wanted.items():
            for row in rows:
                asked.setdefault(row, []).append(aspect)
        # A review that was drawn at random counts as such, even if it was picked too.
        order = sorted(asked, key=lambda row: not reviews[row].is_random)
        for aspect, example in listener.examples([(reviews[row], asked[row]) for row in order], progress):
            heard[aspect].setdefault("".join(window.key for window in example.windows), example)

    listen(labelled)
    shuffled = random.Random(0).sample(range(len(reviews)), len(reviews))
    listen(
        {
            aspect: [row for row in shuffled if row not in rows][
                : stand_ins_wanted([*heard[aspect].values()])
            ]
            for aspect, rows in labelled.items()
        }
    )
    return {aspect: list(examples.values()) for aspect, examples in heard.items()}


def _progression(
    labels: int, trials: Sequence[tuple[str, Verdict, Verdict]], outcome: Outcome
) -> Progression:
    before = verdict_figures([(label, verdict) for label, verdict, _ in trials])
    return Progression(labels, before, verdict_figures([(label, one) for label, _, one in trials]), outcome)


def _write(start: ModelFolder, new: Mapping[str, Lesson], folder: Path, name: str) -> ModelFolder:
    for file in (GRAPH, TOKENIZER) if new else (*start.manifest.files, MANIFEST):
        shutil.copyfile(start.path / file, folder / file)
    if not new:
        return ModelFolder(folder, start.manifest)
    lessons = read_lessons(start)
    lessons |= {key: _added(lessons[key], one) if key in lessons else one for key, one in new.items()}
    stored = {key: lesson.to_json() for key, lesson in lessons.items()}
    (folder / LESSONS).write_text(json.dumps(stored), encoding="utf-8")
    digests = {key: digest_of(lesson) for key, lesson in stored.items()}
    settings = start.manifest.settings | {"base_version": start.manifest.base_version, "lessons": digests}
    return ModelFolder.seal(folder, replace(start.manifest, name=name, settings=settings))


def _added(earlier: Lesson, later: Lesson) -> Lesson:
    both = {
        key: earlier.held_out[key] + shifts
        for key, shifts in later.held_out.items()
        if key in earlier.held_out
    }
    return Lesson(
        later.wording, earlier.weights + later.weights, {**earlier.held_out, **later.held_out, **both}
    )
