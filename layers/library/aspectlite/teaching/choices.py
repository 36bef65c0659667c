"""Learns one of a verdict's three choices for one aspect, and tries it on labels that it did not see."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectlite.scoring.lessons import Array
from aspectlite.teaching.regression import fit, log_loss, sigmoid

FOLDS = 5
_STATE_LENGTH = 3.0  # under a unit prior, this sets how far a label may move the answers for reviews like it
_MAX_LIFT = 1.5

Flags = NDArray[np.bool_]


class Cases(NamedTuple):
    """A row for each review."""

    states: Array
    log_odds: Array  # the model's own
    truth: Flags
    weights: Array
    folds: NDArray[np.intp]


def learn(cases: Cases, *, lift: bool = False) -> Array | None:
    """For each fold, the correction as learnt without it; then the one from all. None unless it helps.

    A correction is a weight for each number of the state, then an intercept.
    """
    states, log_odds, truth, weights, folds = cases
    centre = states.mean(axis=0)
    scale = _STATE_LENGTH / (np.sqrt(((states - centre) ** 2).sum(axis=1).mean()) + 1e-3)
    features = np.column_stack([(states - centre) * scale, np.ones(len(states))])
    targets = truth.astype(float)
    seen = [folds != fold for fold in range(FOLDS + 1)]
    fitted = np.array([fit(features[rows], log_odds[rows], targets[rows], weights[rows]) for rows in seen])

    unseen = log_odds + (features * fitted[folds]).sum(axis=1)
    is_surer = weights @ log_loss(unseen, targets) < weights @ log_loss(log_odds, targets)
    extra = _lift(unseen, weights) if lift else 0.0
    mended = weights @ ((log_odds > 0) != truth) - weights @ ((unseen + extra > 0) != truth)
    if not is_surer or mended <= 1:  # one mistake fewer may be luck
        return None
    slopes = fitted[:, :-1] * scale
    return np.column_stack([slopes, fitted[:, -1] - slopes @ centre + extra])


def _lift(log_odds: Array, weights: Array) -> float:
    """What makes an aspect be found as often as it is expected.

    Without it, a rare one would fall silent: to deny it always makes the fewest mistakes.
    """
    order = np.argsort(-log_odds)
    ranks = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.clip(-np.interp(weights @ sigmoid(log_odds), ranks, log_odds[order]), 0, _MAX_LIFT))
