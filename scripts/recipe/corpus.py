"""The recipe's data: public sets in a data folder, and the project's labels for their texts."""

import json
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Any

from aspectlite.evaluation.labels import CONFLICT, Labelled, parse_labelled, read_labelled
from aspectlite.files.table import Row
from aspectlite.training.own_rows import OWN_SETS, read_own_rows
from scripts.recipe.lists import ListRow, read_lists

# The other sets mark only terms that carry an opinion, and count the product itself as one.
MARKS_EVERY_TERM = {"mams_atsa", "real_terms", "written_terms"}


class Corpus:
    """`data` holds open/<set>/<split>.jsonl and pool/*.jsonl; `labels` is the project's data folder."""

    def __init__(
        self, data: Path, labels: Path, categories: Mapping[str, list[dict[str, Any]]], seed: int
    ) -> None:
        self._data = data
        self._labels = labels
        self._categories = categories
        self._seed = seed

    def rows(self, name: str, split: str = "train") -> list[Labelled]:
        if name == "with_evidence":
            sets = ("written_names", "written_kinds", "real_names")
            return [row for other in sets for row in self.rows(other, split) if row.evidence]
        source, _, kind = name.partition("_")
        if source == "written" and kind in OWN_SETS:
            return (
                read_own_rows(kind)
                if split == "train"
                else read_labelled(self._labels / kind / "written-dev.jsonl")
            )
        if source == "real":
            return self._with_texts(self._labels / kind / f"{split}.jsonl")
        chance = random.Random(f"{self._seed} {name} {split}")
        return [
            replace(row, aspects=dict(_named(row.aspects, self._categories.get(name, []), chance)))
            for row in read_labelled(self._data / "open" / name / f"{split}.jsonl")
        ]

    def dev(self, sets: Sequence[str], reviews_per_set: int) -> dict[str, list[Labelled]]:
        """A sample of each dev split, less the reviews that some train split holds too."""
        paths = self._data.glob("open/*/train.jsonl")
        trained = {_letters(text) for path in paths for text in _texts(path).values()}
        samples = {}
        for name in sets:
            rows = [row for row in self.rows(name, "dev") if _letters(row.text) not in trained]
            samples[name] = random.Random(self._seed).sample(rows, min(reviews_per_set, len(rows)))
        return samples

    def lists(self) -> list[ListRow]:
        return read_lists(self._data / "lists")

    def pool(self) -> list[str]:
        return [text for path in sorted(self._data.glob("pool/*.jsonl")) for text in _texts(path).values()]

    @cached_property
    def texts_by_id(self) -> dict[str, str]:
        patterns = ("pool/*.jsonl", "open/*/train.jsonl", "open/*/dev.jsonl")
        paths = [path for pattern in patterns for path in self._data.glob(pattern)]
        return {key: text for path in paths for key, text in _texts(path).items()}

    def _with_texts(self, path: Path) -> list[Labelled]:
        """The texts are other people's, so the project keeps only their ids, and a slice for a sentence."""
        rows = map(json.loads, path.read_bytes().splitlines())
        whole = (
            row | {"text": self.texts_by_id[row["id"]][row.get("start") : row.get("end")]} for row in rows
        )
        return parse_labelled(starmap(Row, enumerate(whole, start=1)), path)


def _named(
    labels: Mapping[str, str], topics: Sequence[dict[str, Any]], chance: random.Random
) -> Iterator[tuple[str, str]]:
    """Category codes as names that a caller might type."""
    for topic in topics:
        found = {label for code, label in labels.items() if re.fullmatch(topic["match"], code)}
        if CONFLICT in found or {"positive", "negative"} <= found:
            found = {CONFLICT}
        if topic.get("absence_unreliable"):
            found.discard("not_mentioned")
        if found:
            strongest = min(found, key=[CONFLICT, "positive", "negative", "neutral", "not_mentioned"].index)
            yield chance.choice(topic["names"]), strongest


def _texts(path: Path) -> dict[str, str]:
    return {row["id"]: row["text"] for row in map(json.loads, path.read_bytes().splitlines())}


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.lower())
