"""Judges how far an aspect's labels stand for all reviews.

People correct what is wrong and pass over what is right. Taken at their word, such labels say that the model
is always wrong, and cross-validation on the same labels agrees.
"""

from collections.abc import Sequence

import numpy as np

from aspectlite.scoring.lessons import Array
from aspectlite.teaching.choices import Flags
from aspectlite.teaching.listening import Example

_CASES_PER_SURPRISE = 8  # a model that is of any use is not surprised more often
_MAX_STAND_INS = 400


def stand_ins_wanted(examples: Sequence[Example]) -> int:
    """How many unlabelled reviews, taken as rightly answered, make up for those that were passed over."""
    surprises = 0.0
    for example in examples:
        if not example.is_random:
            presence = example.loudest.reading.presence
            is_wrong = (presence > 0.5) == (example.label == "not_mentioned")
            surprises += is_wrong - min(presence, 1 - presence)
    return min(max(round(_CASES_PER_SURPRISE * surprises) - len(examples), 0), _MAX_STAND_INS)


def look_picked(says: Flags, truth: Flags) -> bool:
    """Whether the model does worse here than a coin, as it does only where its mistakes were sought out."""
    hits, misses, false, quiet = _counts(says, truth)
    return misses * false > (hits + 0.5) * quiet


def mention_weights(says: Flags, truth: Flags) -> Array:
    """Lightens the mistakes, where too few right answers show what must stay as it is."""
    hits, misses, false, quiet = _counts(says, truth)
    weights = np.ones(len(truth))
    weights[truth & ~says] = min(1, quiet / max(hits + misses, 1))
    weights[says & ~truth] = min(1, (hits + quiet) / max(2 * false, 1))
    return weights


def _counts(says: Flags, truth: Flags) -> list[int]:
    return [int(flags.sum()) for flags in (says & truth, ~says & truth, says & ~truth, ~says & ~truth)]
