"""Keeps a folder's results and findings in memory, and knows when its files have left them behind."""

import gc
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from aspectlite.errors import InputError
from aspectlite.files.dates import DateOrder
from aspectlite.files.facets import Choices
from aspectlite.files.scored import open_scored
from aspectlite.findings.figures import Figure
from aspectlite.findings.find import find
from aspectlite.findings.reader import Reader
from aspectlite.findings.reviews import Reviews, gather
from aspectlite.report.page import render
from aspectlite.report.report import Report
from aspectlite.workspace.checking import Checking
from aspectlite.workspace.folder import Edition, Folder, edition
from aspectlite.workspace.tasks import Task


@dataclass(frozen=True)
class View:
    """As the options of `aspectlite report`."""

    since: str | None = None
    by: str | None = None
    date_order: DateOrder | None = None


class _Read(NamedTuple):
    source: tuple[Edition, Choices]
    reviews: Reviews
    places: dict[str, int]


class Drawn(NamedTuple):
    source: tuple[Edition, Edition, View]
    report: Report
    page: str
    figures: dict[str, Figure]


class Reporting:
    def __init__(self, folder: Folder, link: Callable[[Figure], str]) -> None:
        self.view = View()
        self.drawn: Drawn | None = None
        self._folder = folder
        self._link = link
        self._read: _Read | None = None
        self._last_day: date | None = None

    @property
    def source(self) -> tuple[Edition, Edition, View]:
        """All that a report depends on."""
        return edition(self._folder.results), edition(self._folder.checks_file), self.view

    @property
    def has_read(self) -> bool:
        return self._read is not None and self._read.source[0] == edition(self._folder.results)

    def checking(self) -> Checking:
        if not (read := self._read):
            raise InputError("not_ready", "The results have not been read yet. Open the report first.")
        return Checking(self._folder.checks(), read.reviews, read.places)

    def expect_news(self) -> None:
        """Before reviews are added: the next report tells what is new since the last of those so far."""
        periods = self._reviews().periods
        self._last_day = periods.last if periods else None

    def draw(self, task: Task, reader: Callable[[], Reader]) -> None:
        task.begin("Reading the results")
        results, checks, _ = self.source
        reviews = self._reviews()
        if self._last_day and reviews.periods and reviews.periods.last > self._last_day:
            self.view, self._last_day = replace(self.view, since=str(self._last_day + timedelta(1))), None
        task.begin("Working out the report")
        view = self.view
        findings = find(reviews, self._folder.checks(), since=view.since, reader=reader())
        report = Report(findings, self._folder.path.name)
        page = render(findings, report.title, self._link)
        self.drawn = Drawn((results, checks, view), report, page, findings.figures)

    def _reviews(self) -> Reviews:
        choices = Choices(date_order=self.view.date_order, by=(self.view.by,) if self.view.by else ())
        source = (edition(self._folder.results), choices)
        if not (read := self._read) or read.source != source:
            with open_scored(self._folder.results) as file:
                reviews = gather(file, choices)
            places = {review.key: place for place, review in enumerate(reviews.all)}
            read = self._read = _Read(source, reviews, places)
            gc.freeze()  # or each full collection would walk them all, and hold up every click
        return read.reviews
