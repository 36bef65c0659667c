"""Cuts a stretch of dates into days, weeks, months, quarters or years."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

_MOST_PERIODS = 36
# Finer periods than this allows show only noise.
_REVIEWS_PER_PERIOD = 30
_ALWAYS_ALLOWED = 12
_LONG_SILENCE = timedelta(days=180)


class _Unit(NamedTuple):
    name: str
    number: Callable[[date], int]
    label: Callable[[int], str]


def spelt(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _day_label(ordinal: int) -> str:
    return spelt(date.fromordinal(ordinal))


_UNITS = (
    _Unit("day", date.toordinal, _day_label),
    _Unit("week", lambda day: (day.toordinal() - 1) // 7, lambda week: _day_label(week * 7 + 1)),
    _Unit(
        "month",
        lambda day: day.year * 12 + day.month - 1,
        lambda month: f"{date(month // 12, month % 12 + 1, 1):%b %Y}",
    ),
    _Unit("quarter", lambda day: day.year * 4 + (day.month - 1) // 3, lambda q: f"Q{q % 4 + 1} {q // 4}"),
    _Unit("year", lambda day: day.year, str),
)


class Periods(NamedTuple):
    unit: str
    labels: list[str]
    of_review: list[int]  # an index into `labels`, or -1
    first: date
    last: date


def split_into_periods(days: Sequence[date | None]) -> Periods:
    """Consecutive periods, the empty ones too. A few stray dates far from the rest fall in none."""
    known = sorted(filter(None, days))
    few = max(1, len(known) // 20) if len(known) > 4 else 0
    far = max(_LONG_SILENCE, known[-1 - few] - known[few])
    first, last = _before_a_gap(known[few::-1], far), _before_a_gap(known[-1 - few :], far)
    wanted = min(_MOST_PERIODS, max(_ALWAYS_ALLOWED, len(known) // _REVIEWS_PER_PERIOD))
    unit = next((unit for unit in _UNITS if unit.number(last) - unit.number(first) < wanted), _UNITS[-1])
    start = unit.number(first)
    of_review = [unit.number(day) - start if day and first <= day <= last else -1 for day in days]
    return Periods(
        unit.name, list(map(unit.label, range(start, unit.number(last) + 1))), of_review, first, last
    )


def _before_a_gap(outwards: Sequence[date], far: timedelta) -> date:
    return next((day for day, further in pairwise(outwards) if abs(further - day) > far), outwards[-1])
