"""Reviews that were judged against a whole list of aspects, and the questions that training asks of them."""

import hashlib
import json
import random
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aspectlite.analyzer import Analyzer
from aspectlite.evaluation.labels import Labelled, Places
from aspectlite.text.language import ANY
from aspectlite.training.fitting import Track

_MEANINGLESS = 0.12  # the share of rows that ask a random string
_FLOOR = 0.04  # of a doubt, so that plainly absent aspects come up too


@dataclass(frozen=True)
class ListRow:
    id: str
    text: str
    source: str
    batch: str
    aspects: Sequence[Mapping[str, Any]]  # less those that the labeller was unsure of
    names: Sequence[str]  # the whole list
    labels: Mapping[str, str]
    evidence: Mapping[str, Places]

    def whole(self, *, described: bool = False) -> Labelled:
        """The row as a caller would ask it."""
        wordings = {
            aspect["name"]: f"{aspect['name']}: {aspect['description']}" if described else aspect["name"]
            for aspect in self.aspects
        }
        return self.worded(wordings)

    def worded(self, wordings: Mapping[str, str]) -> Labelled:
        return Labelled(
            self.text,
            {wording: self.labels.get(name, "not_mentioned") for name, wording in wordings.items()},
            evidence={wordings[name]: self.evidence[name] for name in wordings if name in self.evidence},
        )


def read_lists(folder: Path, texts: Mapping[str, str] | None = None) -> list[ListRow]:
    """The folder holds lists.json, and rows in *.jsonl. docs/training.md gives their form.

    A row that labels someone else's text holds only its id in `texts`.
    """
    lists = json.loads((folder / "lists.json").read_bytes())
    return [
        ListRow(
            row["id"],
            row.get("text") or (texts or {})[row["id"]],
            path.stem,
            row["list"],
            [aspect for aspect in lists[row["list"]] if row["labels"].get(aspect["name"]) != "unsure"],
            [aspect["name"] for aspect in lists[row["list"]]],
            row["labels"],
            {
                name: tuple((place["start"], place["end"]) for place in places)
                for name, places in row["evidence"].items()
            },
        )
        for path in sorted(folder.glob("*.jsonl"))
        for row in map(json.loads, path.read_bytes().splitlines())
    ]


def doubts(analyzer: Analyzer, rows: Sequence[ListRow], kept_in: Path, track: Track) -> list[list[float]]:
    """For each row, how likely the model finds each aspect. Kept, since a resumed run needs them again."""
    asked = [{"text": row.text, "aspects": [aspect["name"] for aspect in row.aspects]} for row in rows]
    digest = hashlib.sha256(json.dumps([analyzer.model.version, asked]).encode()).hexdigest()
    path = kept_in / f"{digest[:16]}.json"
    if not path.exists():
        results = zip(
            track(rows, description="Finding mistakes"), analyzer.score_many(asked, language=ANY), strict=True
        )
        found = [[1 - verdict.scores["not_mentioned"] for verdict in result.aspects] for _, result in results]
        kept_in.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found))
    stored: list[list[float]] = json.loads(path.read_bytes())
    return stored


def ask(row: ListRow, doubt: Sequence[float], absent: int, chance: random.Random) -> Labelled:
    """All the present aspects and a few absent ones, doubtful ones foremost, under fresh wordings."""
    present = [aspect for aspect in row.aspects if aspect["name"] in row.labels]
    drawn = sorted(
        zip(row.aspects, doubt or [0] * len(row.aspects), strict=True),
        key=lambda pair: chance.expovariate(pair[1] + _FLOOR),
    )
    missing = [aspect for aspect, _ in drawn if aspect["name"] not in row.labels]
    # A long review costs the same however little it is asked.
    count = absent + min(len(row.text) // 100, absent)
    wordings = {aspect["name"]: _wording(aspect, chance) for aspect in present + missing[:count]}
    if chance.random() < _MEANINGLESS:
        name = meaningless(chance)
        wordings[name] = name
    return row.worded(wordings)


def _wording(aspect: Mapping[str, Any], chance: random.Random) -> str:
    name, description = chance.choice([aspect["name"]] * 2 + aspect["other_names"]), aspect["description"]
    shares = {
        name: 88,
        f"{name}: {description}": 8,
        f"{meaningless(chance)}: {description}": 2,
        description: 1.3,
        f"{name}: anything about {description}, such as {' or '.join(aspect['other_names'])}": 0.4,
        f"What the customer says about {name}, by which we mean {description}.": 0.3,
    }
    wording: str = chance.choices(list(shares), list(shares.values()))[0]
    return wording


def meaningless(chance: random.Random) -> str:
    letters = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 7)))
    number = chance.randint(1, 10 ** chance.randint(1, 3))
    return chance.choice([letters, letters, f"{letters[:3]}-{number}", f"{letters[0]}{number}"])
