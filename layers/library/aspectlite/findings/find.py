"""Works out everything that a report shows, as data."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from aspectlite.aspects import MAX_ASPECTS
from aspectlite.findings.aspect import AspectFindings, about
from aspectlite.findings.audit import Audit
from aspectlite.findings.checks import Check
from aspectlite.findings.figures import Figure, Frame, Scope, Subject, judge
from aspectlite.findings.gaps import Gaps, find_gaps
from aspectlite.findings.issues import find_issues
from aspectlite.findings.notes import notes_on
from aspectlite.findings.reader import Reader
from aspectlite.findings.reviews import COMPLAINTS, Answers, Review, Reviews
from aspectlite.findings.since import cut_at
from aspectlite.findings.terms import Product
from aspectlite.results import Verdict

_RISK = 0.05  # that a report has any false change
_OVERLAP = 0.6
_FEWEST_SHARED = 5


class Opinion(NamedTuple):
    place: int
    review: Review
    verdict: Verdict | None
    checked: bool  # by a person


class Overlap(NamedTuple):
    one: str
    other: str
    shared: Figure  # of the mentions of whichever has more


@dataclass(frozen=True, eq=False)
class Findings:
    reviews: Reviews
    all_aspects: list[AspectFindings]  # most complaints first
    top: int
    frame: Frame
    since: str | None
    gaps: Gaps | None
    overlaps: list[Overlap]
    is_grouped: bool  # false if there was no encoder
    checked: dict[str, set[int]]  # for each aspect, the places of the verdicts that a person gave
    notes: list[str]

    @property
    def aspects(self) -> list[AspectFindings]:
        """Those to show."""
        return self.all_aspects[: self.top]

    @property
    def worst(self) -> list[AspectFindings]:
        return self._most(lambda aspect: aspect.complaints.count)

    @property
    def praised(self) -> list[AspectFindings]:
        return self._most(lambda aspect: aspect.verdicts["positive"].count)

    @property
    def costliest(self) -> list[AspectFindings]:
        """Of the aspects whose complainers rate clearly lower, that which lowers the average most."""
        return self._most(
            lambda one: gap.at_stake if (gap := one.rating_gap) and gap.gap < -gap.margin else 0
        )

    def _most(self, measure: Callable[[AspectFindings], float]) -> list[AspectFindings]:
        """Several, if they tie."""
        best = max(map(measure, self.all_aspects), default=0)
        return [aspect for aspect in self.all_aspects if measure(aspect) == best > 0]

    def subjects(self) -> Iterator[Subject]:
        for aspect in self.all_aspects:
            yield from (aspect, *aspect.issues)
        yield from self.gaps.themes if self.gaps else ()

    @property
    def changed(self) -> list[Subject]:
        """The aspects, issues and unlisted themes that changed beyond chance, from the steepest rise down."""
        falls = {
            one: c.before.value - c.lately.value
            for one in self.subjects()
            if (c := one.change) and c.direction
        }
        return sorted(falls, key=falls.__getitem__)

    @property
    def alarms(self) -> list[Subject]:
        """Those that are new or rising."""
        return [one for one in self.changed if one.change and one.change.is_alarm]

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Every figure, by its id."""
        found = [overlap.shared for overlap in self.overlaps]
        found += [self.gaps.unexplained, self.gaps.bare, self.gaps.scattered] if self.gaps else []
        for one in self.subjects():
            found += [
                one.complaints,
                *((one.change.before, one.change.lately) if one.change else ()),
                *one.trend,
            ]
            if isinstance(one, AspectFindings):
                found += [one.mentions, *one.verdicts.values(), one.ungrouped]
                found += [figure for groups in one.comparisons.values() for figure in groups]
        return {figure.id: figure for figure in found}

    def opinions(self, figure: Figure, start: int = 0, stop: int | None = None) -> list[Opinion]:
        """The reviews behind a figure. They are in random order, so the first few are a fair sample."""
        return [self.opinion(figure, place) for place in figure.reviews[start:stop].tolist()]

    def opinion(self, figure: Figure, place: int) -> Opinion:
        checked = place in self.checked.get(figure.aspect or "", ())
        return Opinion(place, self.reviews.all[place], figure.verdicts.get(place), checked)


def find(
    reviews: Reviews,
    checks: Sequence[Check] = (),
    *,
    since: str | date | None = None,
    top: int = 50,
    reader: Reader | None = None,
) -> Findings:
    """Without a `reader` there are no `gaps`, and without its encoder no issues."""
    cut, audit, stars = cut_at(since, reviews), Audit(checks, reviews), reviews.stars
    frame = Frame(reviews, cut)
    everything = [audit.applied(answers) for answers in reviews.aspects.values()]
    studied = _worth_study(everything, max(top, MAX_ASPECTS))
    product = Product([review.text for review in reviews.all])
    encoder = reader and reader.encoder
    issues = find_issues(studied, reviews.all, product, encoder) if encoder else {}
    aspects = [
        about(one, issues.get(one.name, []), audit.accuracy(reviews.aspects[one.name]), frame, stars)
        for one in studied
    ]

    explained = np.zeros(len(reviews.all), bool)
    for answers in everything:
        explained[answers.labelled(COMPLAINTS)] = True
    gaps = find_gaps(reviews, explained, frame, product, reader) if reader else None

    # Half of the risk each, or the many small issues would drown the few aspects.
    judge(aspects, _RISK / 2)
    judge([*(issue for one in aspects for issue in one.issues), *(gaps.themes if gaps else ())], _RISK / 2)
    return Findings(
        reviews,
        aspects,
        top,
        frame,
        cut.since if cut else None,
        gaps,
        list(_overlaps(studied[:top], frame)),
        bool(encoder),
        {one.name: set(audit.labels(one)) for one in studied},
        list(notes_on(reviews, audit, top)),
    )


def _worth_study(aspects: list[Answers], most: int) -> list[Answers]:
    """All of a list. Of the thousands that the model may discover, the most faulted and the most praised."""
    ranked = sorted(aspects, key=lambda one: (-len(one.labelled(COMPLAINTS)), -len(one.verdicts), one.name))
    praise = [len(one.labelled(["positive"])) for one in ranked]
    best = max(praise, default=0)
    praised = [one for one, count in zip(ranked[most:], praise[most:], strict=True) if count == best]
    return ranked[:most] + praised[:most]


def _overlaps(aspects: Sequence[Answers], frame: Frame) -> Iterator[Overlap]:
    for one, other in combinations(aspects, 2):
        both = one.asked & other.asked
        shared = np.array(sorted(one.verdicts.keys() & other.verdicts.keys()), np.intp)
        if len(shared) >= _FEWEST_SHARED:
            larger = max(int(both[list(answers.verdicts)].sum()) for answers in (one, other))
            if len(shared) >= _OVERLAP * larger:
                scope = Scope(frame, one.name, both, one.verdicts)
                yield Overlap(one.name, other.name, scope.figure(f"also under {other.name}", shared, larger))
