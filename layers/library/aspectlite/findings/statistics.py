"""Estimates with their 95% intervals, and tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom

_Z = 1.959964
# Below this, a mean's interval from the normal curve is far too narrow.
FEWEST_RATINGS = 10


@dataclass(frozen=True)
class Share:
    """`count` out of `total`, with Wilson's interval, which stays sound near 0 and for few reviews."""

    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def low(self) -> float:
        return self._bound(-1) if self.count else 0.0

    @property
    def high(self) -> float:
        return self._bound(+1) if self.count < self.total else 1.0

    def _bound(self, side: int) -> float:
        spread = _Z * math.sqrt(self.count * (1 - self.value) + _Z**2 / 4)
        return (self.count + _Z**2 / 2 + side * spread) / (self.total + _Z**2)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def corrected(model: Share, confirmed: Share, missed: Share) -> Estimate:
    """The true share of a set of reviews, given the `model`'s and a person's checks on a random sample.

    Of the sample's reviews that the model counted, `confirmed` are right; of its others, `missed` should have
    been counted. Each rate is carried over to the unchecked reviews of its kind. For a yes or a no, that is
    prediction-powered inference with its best weight. Its usual normal interval has no width when the sample
    shows no mistake, so the rates' Wilson intervals are joined instead (Zou and Donner's MOVER).
    """
    value, below, above = float(confirmed.count + missed.count), 0.0, 0.0
    for reviews, rate, claimed in (model.count, confirmed, 1.0), (model.total - model.count, missed, 0.0):
        unchecked, likely = reviews - rate.total, rate.value if rate.total else claimed
        value += unchecked * likely
        below = math.hypot(below, unchecked * (likely - rate.low))
        above = math.hypot(above, unchecked * (rate.high - likely))
    alone = Share(confirmed.count + missed.count, confirmed.total + missed.total)
    if below + above > (alone.high - alone.low) * model.total:  # the model is no help here
        return Estimate(alone.value, alone.low, alone.high)
    return Estimate(value / model.total, (value - below) / model.total, (value + above) / model.total)


def chance_of_gap(one: Share, other: Share) -> float:
    """Fisher's exact test: twice the chance of a gap so far this way, were both drawn from one pool."""
    pool = one.total + other.total, one.count + other.count, other.total
    tail = (
        hypergeom.sf(other.count - 1, *pool) if other.value > one.value else hypergeom.cdf(other.count, *pool)
    )
    return min(1.0, 2 * float(tail))


def beyond_chance(chances: Sequence[float], risk: float) -> list[int]:
    """Holm's method: the places of the tests that count, with that `risk` of any false alarm."""
    ranked = sorted(range(len(chances)), key=chances.__getitem__)
    failures = (rank for rank, place in enumerate(ranked) if chances[place] * (len(ranked) - rank) > risk)
    return ranked[: next(failures, len(ranked))]


@dataclass(frozen=True)
class RatingGap:
    """How the reviews that complain about an aspect are rated, against all other reviews."""

    complaining: float
    others: float
    margin: float
    complaints: Share  # among the reviews with a rating

    @property
    def gap(self) -> float:
        return self.complaining - self.others

    @property
    def at_stake(self) -> float:
        """How far the overall average would rise if the complainers rated as the others do."""
        return -self.gap * self.complaints.value


def rating_gap(complaining: NDArray[np.float64], others: NDArray[np.float64]) -> RatingGap | None:
    if min(len(complaining), len(others)) < FEWEST_RATINGS:
        return None
    variance = sum(ratings.var(ddof=1) / len(ratings) for ratings in (complaining, others))
    complaints = Share(len(complaining), len(complaining) + len(others))
    return RatingGap(float(complaining.mean()), float(others.mean()), _Z * math.sqrt(variance), complaints)
