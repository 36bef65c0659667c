"""Works out everything that the report shows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectlite.errors import InputError
from aspectlite.files.facets import Candidates, Choices, Column, Grouping
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import Columns
from aspectlite.report.periods import Periods, split_into_periods
from aspectlite.report.statistics import RatingGap, Share, rating_gap
from aspectlite.report.tally import COMPLAINTS, LABELS, AspectTally, Opinion, Tally, count, phrases_of
from aspectlite.results import Label

_MOST_GROUPS = 12
_PHRASES = 6

Flags = NDArray[np.bool_]  # one for each counted review


class Slice(NamedTuple):
    """The complaints among the reviews of one period or group."""

    label: str
    complaints: Share


class Change(NamedTuple):
    """Complaints in the latest periods, which hold about a quarter of the reviews, and in those before."""

    since: str
    before: Share
    lately: Share

    @property
    def direction(self) -> str | None:
        """Intervals that do not even touch: a strict test, since it is put to every aspect."""
        if self.lately.low > self.before.high:
            return "rising"
        return "falling" if self.lately.high < self.before.low else None


class Side(NamedTuple):
    """What the complaints or the praises have in common."""

    phrases: list[tuple[str, int]]
    typical: list[Opinion]


@dataclass(frozen=True)
class AspectFindings:
    name: str
    mentions: Share  # of all counted reviews
    complaints: Share  # of the mentions
    verdicts: dict[Label, Share]  # of the mentions
    samples: dict[Label, list[Opinion]]
    against: Side
    in_favour: Side
    trend: list[Slice]
    change: Change | None
    comparisons: dict[str, list[Slice]]
    mean_ratings: dict[Label, float]
    rating_gap: RatingGap | None


@dataclass(frozen=True)
class Findings:
    tally: Tally
    aspects: list[AspectFindings]  # most complaints first
    dates: Column[date] | None
    periods: Periods | None
    ratings: Column[float] | None
    groupings: list[Grouping]
    notes: list[str]

    @property
    def costliest(self) -> AspectFindings | None:
        """Of the aspects whose complainers rate clearly lower, the one that lowers the average most."""
        gaps = ((aspect.rating_gap, aspect) for aspect in self.aspects)
        return _best((gap.at_stake, aspect) for gap, aspect in gaps if gap and gap.gap < -gap.margin)

    @property
    def rising(self) -> AspectFindings | None:
        return _best(
            (aspect.change.lately.value - aspect.change.before.value, aspect)
            for aspect in self.aspects
            if aspect.change and aspect.change.direction == "rising"
        )

    @property
    def praised(self) -> AspectFindings | None:
        return _best((aspect.verdicts["positive"].count, aspect) for aspect in self.aspects)


def _best(measured: Iterable[tuple[float, AspectFindings]]) -> AspectFindings | None:
    measure, aspect = max(measured, key=lambda pair: pair[0], default=(0, None))
    return aspect if measure > 0 else None


def find(rows: Iterable[ScoredRow], columns: Columns, choices: Choices, top: int) -> Findings:
    candidates = Candidates(columns, choices)
    tally = count(rows, candidates.names)
    if not tally.reviews:
        raise InputError(
            "nothing_to_report",
            f"The file has no review to report on: {tally.rejected.total():,} were rejected and "
            f"{tally.other_language:,} are in another language.",
        )
    dates, ratings = candidates.dates(tally.cells), candidates.ratings(tally.cells)
    periods = split_into_periods(dates.values) if dates else None
    groupings = candidates.groupings(tally.cells)
    stars = np.array(ratings.values if ratings else [None] * tally.reviews, dtype=float)
    ranked = sorted(
        tally.aspects.values(),
        key=lambda aspect: (-len(aspect.reviews(COMPLAINTS)), -len(aspect.reviews(LABELS)), aspect.name),
    )
    aspects = [_about(aspect, periods, groupings, stars) for aspect in ranked[:top]]
    notes = [*_notes(tally, dates, periods, ratings), *candidates.passed_over]
    if len(ranked) > top:
        notes.append(f"Of {len(ranked):,} aspects, the first {top:,} are shown. --top sets how many.")
    return Findings(tally, aspects, dates, periods, ratings, groupings, notes)


def _about(
    aspect: AspectTally, periods: Periods | None, groupings: list[Grouping], stars: NDArray[np.float64]
) -> AspectFindings:
    mentions = len(aspect.reviews(LABELS))
    complains = np.zeros(len(stars), dtype=bool)
    complains[aspect.reviews(COMPLAINTS)] = True
    rated = ~np.isnan(stars)
    by_verdict = {label: aspect.reviews([label]) for label in LABELS}
    trend = _slices(periods, complains) if periods and len(periods.labels) > 1 else []
    return AspectFindings(
        name=aspect.name,
        mentions=Share(mentions, len(stars)),
        complaints=Share(int(complains.sum()), mentions),
        verdicts={label: Share(len(reviews), mentions) for label, reviews in by_verdict.items()},
        samples={label: aspect.voices[label].sample for label in LABELS if by_verdict[label]},
        against=_side(aspect, "negative", 3),
        in_favour=_side(aspect, "positive", 2),
        trend=trend,
        change=_change(trend),
        comparisons={one.name: _largest(_slices(one, complains)) for one in groupings},
        mean_ratings={
            label: float(np.nanmean(stars[reviews]))
            for label, reviews in by_verdict.items()
            if rated[reviews].any()
        },
        rating_gap=rating_gap(stars[rated & complains], stars[rated & ~complains]),
    )


def _slices(parts: Periods | Grouping, complains: Flags) -> list[Slice]:
    places = np.array(parts.of_review) + 1  # reviews in no part fall in bin 0
    counts, totals = (
        np.bincount(some, minlength=len(parts.labels) + 1)[1:].tolist()
        for some in (places[complains], places)
    )
    return list(map(Slice, parts.labels, map(Share, counts, totals)))


def _pooled(slices: Sequence[Slice]) -> Share:
    return Share(sum(one.complaints.count for one in slices), sum(one.complaints.total for one in slices))


def _largest(groups: list[Slice]) -> list[Slice]:
    """The groups with the most complaints, in their own order, and then all the others as one."""
    if len(groups) <= _MOST_GROUPS + 1:
        return groups
    ranked = sorted(groups, key=lambda group: (-group.complaints.count, -group.complaints.total))
    kept, others = set(ranked[:_MOST_GROUPS]), ranked[_MOST_GROUPS:]
    return [*(group for group in groups if group in kept), Slice(f"{len(others):,} others", _pooled(others))]


def _change(trend: list[Slice]) -> Change | None:
    quarter = _pooled(trend).total / 4
    cut = min(range(1, len(trend)), key=lambda cut: abs(_pooled(trend[cut:]).total - quarter), default=0)
    return Change(trend[cut].label, _pooled(trend[:cut]), _pooled(trend[cut:])) if cut else None


def _side(aspect: AspectTally, label: Label, quotes: int) -> Side:
    """Typical quotes are confident ones with the commonest evidence, each with other evidence."""
    voices = aspect.voices[label]
    unquoted = Counter(voices.phrases)

    def typicality(opinion: Opinion) -> tuple[bool, int, float]:
        commonness = max((unquoted[phrase] for phrase in phrases_of(opinion.verdict)), default=0)
        return opinion.verdict.confidence >= 0.8, commonness, opinion.verdict.confidence

    candidates = list({opinion.text: opinion for opinion in voices.sample}.values())
    typical: list[Opinion] = []
    while candidates and len(typical) < quotes:
        typical.append(max(candidates, key=typicality))
        candidates.remove(typical[-1])
        for phrase in phrases_of(typical[-1].verdict):
            del unquoted[phrase]
    return Side([phrase for phrase in voices.phrases.most_common(_PHRASES) if phrase[1] > 1], typical)


def _notes(
    tally: Tally, dates: Column[date] | None, periods: Periods | None, ratings: Column[float] | None
) -> Iterable[str]:
    if tally.other_language:
        yield f"Reviews in another language, left out of every figure: {tally.other_language:,}."
    if tally.rejected:
        reasons = ", ".join(f"{rows:,} {code}" for code, rows in tally.rejected.most_common())
        yield f"Rows rejected in scoring, left out of every figure: {tally.rejected.total():,} ({reasons})."
    for kind, column in (("date", dates), ("rating", ratings)):
        if column and (missing := column.values.count(None)):
            note = f'Reviews with no {kind} in the column "{column.name}": {missing:,}'
            if column.unreadable:
                note += f' ({len(column.unreadable):,} unreadable, such as "{column.unreadable[0][:40]}")'
            yield f"{note}."
    if dates and periods and (strays := periods.of_review.count(-1) - dates.values.count(None)):
        yield f"Reviews dated far from all the others, left out of the trends: {strays:,}."
