"""Reads a column of dates, however people and spreadsheets spell them."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Literal, get_args

from dateutil import parser

from aspectlite.errors import InputError

DateOrder = Literal["dmy", "mdy", "ymd"]

_THREE_NUMBERS = re.compile(r"(?<![\d:])(\d{1,2})[-/. ] ?(\d{1,2})[-/., ] ?(\d{4}|\d{2})(?![\d:])")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
# A spreadsheet's count of days, or Unix time. Not 20240131 or 20240131120000.
_NUMBER = re.compile(r"(\d{5}|\d{9,10}|\d{12,13}|\d{16}|\d{19})([.,]\d+)?")
_SPREADSHEET_ZERO = date(1899, 12, 30)
_LONGEST = 100
# Exports fill unknown dates with 1900-01-01, 1970-01-01 or 9999-12-31.
_YEARS = range(1980, 2100)


def read_dates(column: str, cells: Iterable[str], order: DateOrder | None = None) -> dict[str, date]:
    """The date in each cell that holds one. A time with an offset keeps its own day.

    Without `order`, cells such as 01/02/2024 are read in the one order that fits all the others.
    """
    dates = {}
    readings: dict[str, dict[DateOrder, date]] = {}
    for cell in cells:
        text = _cleaned(cell)
        if numbers := _THREE_NUMBERS.match(text):
            if possible := _in_every_order(*numbers.groups()):
                readings[cell] = possible
        elif (day := _unambiguous(text)) and day.year in _YEARS:
            dates[cell] = day
    order = order or _only_order(column, readings)
    return dates | {cell: possible[order] for cell, possible in readings.items() if order in possible}


def is_date(cell: str) -> bool:
    """In one order of day and month or another."""
    if numbers := _THREE_NUMBERS.match(_cleaned(cell)):
        return bool(_in_every_order(*numbers.groups()))
    return bool(read_dates("", [cell]))


def _cleaned(cell: str) -> str:
    return _WEEKDAY.sub("", unicodedata.normalize("NFKC", cell[:_LONGEST]).strip())


def _in_every_order(first: str, second: str, third: str) -> dict[DateOrder, date]:
    orders: dict[DateOrder, tuple[str, str, str]] = {
        "dmy": (third, second, first),
        "mdy": (third, first, second),
        "ymd": (first, second, third),
    }
    possible = {}
    for order, (year, month, day) in orders.items():
        try:
            reading = datetime.strptime(f"{year} {month} {day}", f"%{'Y' if len(year) == 4 else 'y'} %m %d")
        except ValueError:
            continue
        # 31/01/24 is not a review from 2031.
        if reading.year in _YEARS and (order != "ymd" or reading.year <= date.today().year):
            possible[order] = reading.date()
    return possible


def _only_order(column: str, readings: dict[str, dict[DateOrder, date]]) -> DateOrder:
    fitting: list[DateOrder] = list(get_args(DateOrder))
    decisive = ""
    for cell, possible in readings.items():
        still_fitting = [order for order in fitting if order in possible]
        if not still_fitting:
            raise InputError(
                "ambiguous_dates",
                f'The column "{column}" holds both "{decisive}" and "{cell}", which put day and month in '
                "different orders. Mend it, or give --date-order to leave the misfits undated.",
            )
        if still_fitting != fitting:
            fitting, decisive = still_fitting, cell
    for cell, possible in readings.items():
        if len({possible[order] for order in fitting}) > 1:
            choices = " or ".join(f"--date-order {order} ({possible[order]:%d %B %Y})" for order in fitting)
            raise InputError(
                "ambiguous_dates",
                f'"{cell}" in the column "{column}" can be read in more than one way, and no other date '
                f"there settles it. Give {choices}.",
            )
    return fitting[0]


def _unambiguous(text: str) -> date | None:
    try:
        if _NUMBER.fullmatch(text):
            return _from_number(float(text.replace(",", ".")))
        moment = _from_text(text)
        return moment and moment.date()
    except (ValueError, OverflowError):
        return None


def _from_number(number: float) -> date:
    if number < 100_000:
        return _SPREADSHEET_ZERO + timedelta(days=int(number))
    while number > 1e10:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    return datetime.fromtimestamp(number, UTC).date()


def _from_text(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)  # by far the commonest, and a hundred times quicker
    except ValueError:
        # dateutil fills in what is missing, so "3 days ago" would pass. Two fillings expose that.
        with warnings.catch_warnings(action="ignore"):  # about zones such as PST, which it passes over
            one, other = (parser.parse(text, default=datetime(n, n, 1), fuzzy=True) for n in (1, 2))
        return one if one == other else None
