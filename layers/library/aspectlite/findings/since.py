"""Parts the reviews into the recent ones and those before."""

import re
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from aspectlite.errors import InputError
from aspectlite.files.dates import read_dates
from aspectlite.files.facets import BLANK, Grouping
from aspectlite.findings.periods import spelt
from aspectlite.findings.reviews import Flags, Reviews
from aspectlite.text.words import fold

_DAYS = re.compile(r"(\d{1,4}) ?(d|days?|w|weeks?)", re.IGNORECASE)
_VERSION = re.compile(r"v?\d{1,4}(\.\d+)*", re.IGNORECASE)


class Cut(NamedTuple):
    """A review with no date, or no version, is on neither side."""

    since: str
    before: Flags
    lately: Flags


def cut_at(since: str | date | None, reviews: Reviews) -> Cut | None:
    """`since` is a date, a number of days such as "7d", or a version. Without it, about the last quarter."""
    if since is None:
        return _last_quarter(reviews)
    since = str(since).strip()
    cut = _at_version(since, reviews) or _at_date(since, reviews)
    if not (cut.before.any() and cut.lately.any()):
        side = "before" if cut.lately.any() else "since"
        raise InputError("nothing_to_compare", f"No review is from {side} {cut.since}. Give --since another.")
    return cut


def _last_quarter(reviews: Reviews) -> Cut | None:
    if not reviews.periods or len(reviews.periods.labels) < 2:
        return None
    period = np.array(reviews.periods.of_review)
    dated = period >= 0
    first = min(range(1, period.max() + 1), key=lambda first: abs((period >= first).sum() - dated.sum() / 4))
    return Cut(reviews.periods.labels[first], dated & (period < first), period >= first)


def _at_version(since: str, reviews: Reviews) -> Cut | None:
    """By a column that holds the version, or else by one of versions among which it has a place."""
    wanted = _in_order(since)
    holding = [
        one for one in reviews.versions if wanted in map(_in_order, one.labels) and re.search(r"\d", since)
    ]
    fitting = [one for one in reviews.versions if _VERSION.fullmatch(since) and _fits(since, one)]
    for column in (*holding, *fitting):
        numbered = np.array([label != BLANK and bool(re.search(r"\d", label)) for label in column.labels])
        later = np.array([_in_order(label) >= wanted for label in column.labels])
        return Cut(
            f"{column.name} {since}",
            (numbered & ~later)[column.of_review],
            (numbered & later)[column.of_review],
        )
    return None


def _fits(version: str, column: Grouping) -> bool:
    """Not a date such as 15.01.2025, whose year no version here comes near."""
    return not re.search(r"(?<!\d)20\d\d(?!\d)", version) and any("." in label for label in column.labels)


def _in_order(version: str) -> str:
    """Sorts 2.10 after 2.9, and makes v2.0 the 2 that a spreadsheet shows."""
    bare = re.sub(r"^(version|v)\.? ?(?=\d)|(\.0+)+$", "", fold(version))
    return re.sub(r"\d+", lambda number: number[0].zfill(20), bare)


def _at_date(since: str, reviews: Reviews) -> Cut:
    if not (reviews.dates and reviews.periods):
        raise InputError(
            "nothing_to_compare",
            f'--since "{since}" needs a column of dates or versions. Name it with --date-column or --by.',
        )
    if days := _DAYS.fullmatch(since):
        first = reviews.periods.last - timedelta(int(days[1]) * (7 if days[2][0] in "wW" else 1) - 1)
    else:
        try:
            first = read_dates("--since", [since])[since]
        except (InputError, KeyError):
            raise InputError(
                "nothing_to_compare",
                f'--since "{since}" is no clear date, nor a version in the file. Write it as '
                "2025-03-31 or as 7d for the last seven days, or name the versions' column with --by.",
            ) from None
    dated = np.array(reviews.periods.of_review) >= 0
    later = np.array([bool(day and day >= first) for day in reviews.dates.values])
    return Cut(spelt(first), dated & ~later, dated & later)
