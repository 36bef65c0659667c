"""Times `aspectlite report` on a large file of results.

Scoring that many would take an hour, so the verdicts are made up. The reviews are real clauses, each with a
word put in, so that hardly two are alike and both models do all the work that the report allows them.
"""

import json
import random
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from aspectlite.text.clauses import clauses
from scripts.benchmarks.processes import _COMMAND_LINE, Cost, _run

_ASPECTS = ["price", "battery", "sound", "setup", "delivery", "support", "comfort", "design", "app", "size"]
_LABELS = {"negative": 10, "positive": 10, "neutral": 1, "mixed": 1, "not_mentioned": 78}


def measure(texts: Sequence[str], folder: Path, count: int = 100_000) -> Cost:
    chance = random.Random(0)
    said = [text[start:end] for text in texts for start, end in clauses(text)]
    words = [word for clause in said for word in clause.split()]
    with (scored := folder / "report.jsonl").open("w") as file:
        for _ in range(count):
            its = [
                f"{clause} {chance.choice(words)}" for clause in chance.choices(said, k=chance.randint(1, 6))
            ]
            text = ". ".join(its)
            line = {
                "text": text,
                "aspects": [_verdict(aspect, text, chance.choice(its), chance) for aspect in _ASPECTS],
                "date": str(date(2025, 1, 1) + timedelta(chance.randrange(365))),
                "rating": chance.randint(1, 5),
                "version": f"2.{chance.randrange(20)}",
            }
            print(json.dumps(line), file=file)
    return _run(_COMMAND_LINE, "report", str(scored), "--by", "version", "--since", "30d", "--threads", "1")


def _verdict(aspect: str, text: str, clause: str, chance: random.Random) -> dict[str, Any]:
    (label,) = chance.choices(list(_LABELS), list(_LABELS.values()))
    start = text.index(clause)
    evidence = [{"text": clause[:20], "start": start, "end": start + len(clause[:20])}]
    return {
        "aspect": aspect,
        "label": label,
        "confidence": chance.random(),
        "scores": {one: round(chance.random(), 6) for one in _LABELS if one != "mixed"},
        "mentions": [],
        "evidence": [] if label == "not_mentioned" else evidence,
    }
