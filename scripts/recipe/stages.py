"""The stages from the public backbone to a model folder. data/recipe.toml holds their settings."""

import random
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aspectlite.analyzer import Analyzer
from aspectlite.evaluation.labels import Labelled
from aspectlite.export.one_pass import OnePassModel
from aspectlite.models.folder import ModelFolder
from aspectlite.training.calibration import calibrate, choose_thresholds
from aspectlite.training.distillation import keep_telling_names, teach
from aspectlite.training.examples import UNLABELLED, Example, make_examples, with_mentions
from aspectlite.training.fitting import Schedule, Track, fit
from scripts.recipe import lists
from scripts.recipe.backbone import prune_vocabulary, start_model
from scripts.recipe.caseless import without_case
from scripts.recipe.corpus import MARKS_EVERY_TERM, Corpus
from scripts.recipe.forms import Forms
from scripts.recipe.gates import set_gates
from scripts.recipe.mixing import draw
from scripts.recipe.strangers import ask_strangers, keep_hardest

_NAMES_PER_POOL_REVIEW = 20


class Recipe:
    def __init__(self, settings: Path, data: Path, checkpoints: Path, track: Track) -> None:
        self.settings = tomllib.loads(settings.read_text(encoding="utf-8"))
        self.seed: int = self.settings["seed"]
        self.corpus = Corpus(data, settings.parent, self.settings["categories"], self.seed)
        self._labels = settings.parent
        self._checkpoints = checkpoints
        self._track = track

    def distil(self) -> OnePassModel:
        """Prunes the vocabulary, trains the teacher, and trains the student on its answers."""
        large, small = self.settings["teacher"], self.settings["student"]
        pool = self.corpus.pool()
        rows = [row for name in large["mix"] for row in self.corpus.rows(name)]
        names = [name for row in rows for name in row.aspects]
        texts = [*pool, *names, *(row.text for row in rows)]
        vocabulary = prune_vocabulary(small["backbone"], texts, **self.settings["vocabulary"])

        teacher = start_model(large["backbone"], large["layers"], vocabulary, self.seed)
        teacher = self._fit(teacher, self._examples(teacher, large["mix"], large["epochs"]), large)

        chance = random.Random(self.seed)
        asked = (
            Labelled(text, dict.fromkeys(chance.choices(names, k=_NAMES_PER_POOL_REVIEW), UNLABELLED))
            for text in chance.sample(pool, min(small["pool_reviews"], len(pool)))
        )
        unlabelled = make_examples(asked, teacher)
        examples = teach(teacher, self._examples(teacher, large["mix"], small["epochs"]), self._track)
        examples += list(map(keep_telling_names, teach(teacher, unlabelled, self._track))) * small["epochs"]
        return self._fit(
            start_model(small["backbone"], small["layers"], vocabulary, self.seed), examples, small
        )

    def refine(self, model: OnePassModel) -> OnePassModel:
        """The model is its own teacher here, which keeps what it knows of names that the mix lacks."""
        stage = self.settings["refine"]
        strangers = stage["strangers"]
        asked = self._examples(model, stage["mix"], stage["epochs"], strangers["asked"])
        taught = teach(model, asked, self._track, share=stage["teacher_share"], tags=False)
        examples = [
            keep_hardest(*pair, strangers["kept"], strangers["sure"])
            for pair in zip(asked, taught, strict=True)
        ]
        # Strangers make absence likelier than it is among the names that callers ask.
        return _shifted(self._fit(model, examples, stage), stage["presence_shift"])

    def explain(self, model: OnePassModel) -> OnePassModel:
        """Trains evidence on the marked words alone, while the model's own answers hold the rest in place."""
        stage = self.settings["explain"]
        asked = self._examples(model, stage["mix"], stage["epochs"], stage["strangers"])
        pairs = zip(asked, teach(model, asked, self._track, share=1), strict=True)
        return self._fit(model, [replace(taught, evidence=one.evidence) for one, taught in pairs], stage)

    def forget_case(self, model: OnePassModel) -> OnePassModel:
        texts = [row.text for row in self._list_rows()]
        return without_case(model, self.settings["student"]["backbone"], texts)

    def learn_lists(self, start: OnePassModel) -> OnePassModel:
        model = start
        for stage in self.settings["lists"]:
            model = _blended(self._round(model, stage), start, stage.get("first_share", 0))
        return model

    def _round(self, model: OnePassModel, stage: Mapping[str, Any]) -> OnePassModel:
        """One round on whole lists, which dwells on the absent aspects that the model takes for mentioned."""
        chance = random.Random(f"{self.seed} {stage['name']}")
        counted = [
            (row, int(stage["times"].get(row.source, stage["times"]["others"]) + chance.random()))
            for row in self._list_rows(stage["own_rows"])
        ]
        rows, counts = zip(*(pair for pair in counted if pair[1]), strict=True)
        with TemporaryDirectory() as folder:
            analyzer = Analyzer(model.with_gates([]).export(Path(folder), stage["name"]))
            doubts = [
                doubt
                for _, some in groupby(rows, key=lambda row: row.source)
                for doubt in lists.doubts(analyzer, list(some), self._checkpoints, self._track)
            ]
        forms = Forms(self._labels / "forms.toml", chance)
        drawn = [
            forms.vary(lists.ask(row, doubt, stage["absent"], chance))
            for row, count, doubt in zip(rows, counts, doubts, strict=True)
            for _ in range(count)
        ]
        drawn += [forms.invent() for _ in range(stage["invented"])]
        for name, times in stage.get("misspelt", {}).items():
            drawn += map(forms.misspelt, draw(self.corpus.rows(name), times, chance))
        examples = make_examples(map(with_mentions, drawn), model, tag=False)
        examples += self._examples(model, stage["mix"], 1, chance=chance)
        return self._fit(model.with_gates(self.settings["gated_layers"]), examples, stage)

    def _list_rows(self, own: Sequence[str] = ()) -> list[lists.ListRow]:
        rows = self.corpus.lists()
        texts = self.corpus.texts_by_id | {row.id: row.text for row in rows}
        rows += [row for row in lists.read_lists(self._labels / "lists", texts) if row.source in own]
        return [row for row in rows if row.batch not in self.settings["held_out_lists"]]

    def export(self, model: OnePassModel, output: Path) -> ModelFolder:
        """Writes the folder, with gates and temperatures set on whole lists, and thresholds on dev data."""
        stage = self.settings["export"]
        whole = [row.whole() for row in self.corpus.lists() if row.batch in self.settings["held_out_lists"]]
        dev = self.corpus.dev(**self.settings["dev"])
        mixed = [*whole, *(row for rows in dev.values() for row in rows)]
        marked = [row for name, rows in dev.items() if name in MARKS_EVERY_TERM for row in rows]
        model = _shifted(model, stage["presence_shift"]).with_gates(stage["gated_layers"])
        folder = set_gates(model, whole, stage["gate_loss"]).export(output, self.settings["name"])
        return choose_thresholds(calibrate(folder, whole), mixed, marked)

    def _examples(
        self,
        model: OnePassModel,
        mix: Mapping[str, float],
        epochs: int,
        strangers: int = 0,
        chance: random.Random | None = None,
    ) -> list[Example]:
        chance = chance or random.Random(self.seed)
        drawn = {
            name: list(draw(self.corpus.rows(name), times * epochs, chance)) for name, times in mix.items()
        }
        asked = ask_strangers([row for rows in drawn.values() for row in rows], strangers, chance)
        examples = []
        for name, rows in drawn.items():
            examples += make_examples(islice(asked, len(rows)), model, tag=name in MARKS_EVERY_TERM)
        return examples

    def _fit(self, model: OnePassModel, examples: list[Example], stage: Mapping[str, Any]) -> OnePassModel:
        weights = fit(
            model, examples, Schedule(**stage["schedule"]), self.seed, self._checkpoints, self._track
        )
        return _blended(replace(model, weights=weights), model, stage.get("start_share", 0))


def _blended(model: OnePassModel, earlier: OnePassModel, share: float) -> OnePassModel:
    """Moves the weights part of the way back, which keeps more of what the earlier model knew."""
    weights = {
        name: value + share * (earlier.weights.get(name, value) - value)
        for name, value in model.weights.items()
    }
    return replace(model, weights=weights)


def _shifted(model: OnePassModel, by: float) -> OnePassModel:
    """Adds to the log odds that an aspect is mentioned. Absence is the last verdict."""
    bias = model.weights["verdict.2.bias"].copy()
    bias[-1] -= by
    return replace(model, weights={**model.weights, "verdict.2.bias": bias})
