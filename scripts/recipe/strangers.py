"""Teaches that most aspects are absent from most reviews.

Labelled rows ask a handful of names, about half of them mentioned. Callers ask one long list of every
review, and a model that has seen only such rows finds "durability" in any complaint. So each row is also
asked about strangers, names from other rows. Those that the model hesitates over are nearly always absent.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import torch

from aspectlite.evaluation.labels import Labelled
from aspectlite.training.examples import UNLABELLED, Example
from scripts.recipe.mixing import echoes

_NOT_MENTIONED = torch.tensor([0.0, 0.0, 0.0, 1.0])


def ask_strangers(rows: Sequence[Labelled], count: int, chance: random.Random) -> Iterator[Labelled]:
    uses = Counter(name for row in rows for name, label in row.aspects.items() if label != UNLABELLED)
    # Common names come up more often, without crowding out the rare.
    names, weights = list(uses), list(accumulate(times**0.5 for times in uses.values()))
    for row in rows:
        drawn = chance.choices(names, cum_weights=weights, k=count)
        strangers = {name: UNLABELLED for name in drawn if not echoes(row.text, name)}
        yield replace(row, aspects=strangers | dict(row.aspects))


def keep_hardest(asked: Example, taught: Example, count: int, sure: float) -> Example:
    """Of the strangers, keeps as absent the likeliest ones that the teacher is less than `sure` of."""
    is_labelled = (asked.verdicts.sum(-1) > 0).tolist()
    presence = (1 - taught.verdicts[:, 3]).tolist()
    names = range(len(asked.names))
    doubtful = [name for name in names if not is_labelled[name] and presence[name] < sure]
    hardest = sorted(doubtful, key=lambda name: -presence[name])[:count]
    kept = [*(name for name in names if is_labelled[name]), *hardest]
    verdicts, evidence = taught.verdicts.clone(), taught.evidence.clone()
    verdicts[hardest], evidence[hardest] = _NOT_MENTIONED, 0
    questions = [*kept, *range(len(names), len(verdicts))]
    return replace(
        taught,
        names=[asked.names[name] for name in kept],
        verdicts=verdicts[questions],
        evidence=evidence[questions],
    )
