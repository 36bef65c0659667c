"""Counts that keep the reviews behind them, and how they move over time and across groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from aspectlite.files.facets import Grouping
from aspectlite.findings.reviews import Flags, Places, Reviews, key_of
from aspectlite.findings.since import Cut
from aspectlite.findings.statistics import Share, beyond_chance, chance_of_gap
from aspectlite.results import Verdict

_MOST_GROUPS = 200
# "New" and "gone" allow for this much on the other side, since the model finds a little of anything.
_TRACE = 0.1

Direction = Literal["new", "rising", "falling", "gone"]


@dataclass(frozen=True, eq=False)
class Figure(Share):
    reviews: Places
    aspect: str | None
    subject: str  # "complaints", a verdict, or an issue's name
    among: str  # empty, or the column, or "period" or "change"
    label: str  # which part of that
    verdicts: Mapping[int, Verdict] = field(repr=False)  # what to mark in each review

    @property
    def title(self) -> str:
        part = f"{self.among}: {self.label}" if self.among not in ("", "period", "change") else self.label
        return " · ".join(filter(None, (self.aspect, self.subject, part)))

    @property
    def id(self) -> str:
        return key_of(f"{self.among} {self.title}")


@dataclass
class Change:
    before: Figure
    lately: Figure
    chance: float  # of so large a gap, if nothing had changed
    direction: Direction | None = None  # None: it may be chance

    @property
    def is_alarm(self) -> bool:
        return self.direction in ("new", "rising")


@dataclass(frozen=True, eq=False)
class Subject:
    """Something that reviews complain of. All its shares are of the reviews that were asked."""

    name: str
    complaints: Figure
    trend: list[Figure]
    change: Change | None


def judge(subjects: Sequence[Subject], risk: float) -> None:
    """Gives a direction to the changes that are not chance, with that `risk` of any false one."""
    changes = [subject.change for subject in subjects if subject.change]
    for place in beyond_chance([change.chance for change in changes], risk):
        change = changes[place]
        before, lately = change.before.value, change.lately.value
        if lately > before:
            change.direction = "new" if before <= _TRACE * lately else "rising"
        else:
            change.direction = "gone" if lately <= _TRACE * before else "falling"


@dataclass(frozen=True)
class Parts:
    """A way to part the reviews."""

    name: str
    labels: Sequence[str]
    of_review: Places  # -1 for none


class Frame:
    """The ways in which every figure of a report is parted."""

    def __init__(self, reviews: Reviews, cut: Cut | None) -> None:
        periods = reviews.periods if reviews.periods and len(reviews.periods.labels) > 1 else None
        self.periods = periods and Parts("period", periods.labels, np.array(periods.of_review))
        self.cut = cut and Parts(
            "change", [f"before {cut.since}", f"since {cut.since}"], cut.before + 2 * cut.lately - 1
        )
        self.groupings = [_largest(one) for one in reviews.groupings]


def _largest(grouping: Grouping) -> Parts:
    """The largest groups, in their own order, and then all the others as one."""
    name, labels, of_review = grouping
    if len(labels) <= _MOST_GROUPS + 1:
        return Parts(name, labels, np.array(of_review))
    kept = np.sort(np.argsort(-np.bincount(of_review), kind="stable")[:_MOST_GROUPS])
    places = np.full(len(labels), _MOST_GROUPS)
    places[kept] = range(_MOST_GROUPS)
    return Parts(
        name, [*(labels[one] for one in kept), f"{len(labels) - len(kept):,} others"], places[of_review]
    )


@dataclass(frozen=True)
class Scope:
    """Makes the figures of one aspect, or of the reviews that none explains."""

    frame: Frame
    aspect: str | None
    asked: Flags
    verdicts: Mapping[int, Verdict]

    def figure(self, subject: str, reviews: Places, total: int | None = None) -> Figure:
        total = int(self.asked.sum()) if total is None else total
        return Figure(len(reviews), total, reviews, self.aspect, subject, "", "", self.verdicts)

    def across(self, parts: Parts, whole: Figure) -> list[Figure]:
        totals = np.bincount(parts.of_review[self.asked] + 1, minlength=len(parts.labels) + 1)[1:]
        its = parts.of_review[whole.reviews]
        return [
            replace(whole, count=len(some), total=int(total), reviews=some, among=parts.name, label=label)
            for index, (label, total) in enumerate(zip(parts.labels, totals, strict=True))
            for some in [whole.reviews[its == index]]
        ]

    def subject(self, name: str, reviews: Places, title: str | None = None) -> Subject:
        whole = self.figure(title or f"“{name}”", reviews)
        sides = self.across(self.frame.cut, whole) if self.frame.cut else []
        change = None
        if sides and all(side.total for side in sides):
            change = Change(sides[0], sides[1], chance_of_gap(*sides))
        return Subject(
            name, whole, self.across(self.frame.periods, whole) if self.frame.periods else [], change
        )
