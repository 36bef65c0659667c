"""Draws the findings as one HTML page, with no scripts and nothing to fetch."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from aspectlite.findings.figures import Figure
from aspectlite.findings.find import Findings
from aspectlite.findings.statistics import FEWEST_RATINGS, Share
from aspectlite.report.document import line_for
from aspectlite.report.quotes import excerpt, sentence
from aspectlite.report.summary import extent, percent, plural, summary

# Together these keep the page small, however many reviews there are and however long.
_REVIEWS_ON_PAGE = 4_000
_REVIEWS_IN_LIST = 50
_REVIEW_CHARACTERS = 600
_QUOTE_CHARACTERS = 220
_GROUPS_IN_TABLE = 12
_GROUPS_IN_GRID = 24


@dataclass(frozen=True)
class _Others(Share):
    label: str


def render(findings: Findings, title: str, link: Callable[[Figure], str] | None = None) -> str:
    """`link` gives the address at which a server shows all the reviews behind a figure."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format,
        percent=percent,
        plural=plural,
        extent=lambda value, whole: f"{100 * min(value / whole, 1) if whole else 0:.1f}%",
        excerpt=partial(excerpt, length=_REVIEW_CHARACTERS),
        sentence=partial(sentence, length=_QUOTE_CHARACTERS),
        axis_end=_axis_end,
        line=line_for,
        leading=lambda groups: _pooled(groups, _leading([groups], _GROUPS_IN_TABLE)),
    )
    lists = sum(len(aspect.issues) + 1 + len(aspect.verdicts) for aspect in findings.aspects)
    environment.globals.update(
        findings=findings,
        reviews=findings.reviews,
        link=link,
        ranks={aspect.name: rank for rank, aspect in enumerate(findings.aspects, start=1)},
        listed=max(1, min(_REVIEWS_IN_LIST, _REVIEWS_ON_PAGE // max(lists, 1))),
        grid=partial(_grid, findings),
        fewest_ratings=FEWEST_RATINGS,
    )
    return environment.get_template("report.html").render(
        title=title, extent=extent(findings), summary=summary(findings)
    )


def _grid(findings: Findings, column: str) -> list[list[Share]]:
    rows = [aspect.comparisons[column] for aspect in findings.aspects]
    kept = _leading(rows, _GROUPS_IN_GRID)
    return [_pooled(row, kept) for row in rows]


def _leading(rows: Sequence[Sequence[Figure]], most: int) -> set[int]:
    """The places of the groups with the most complaints. One alone is not worth pooling."""
    sizes = [(sum(one.count for one in column), column[0].total) for column in zip(*rows, strict=True)]
    ranked = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)
    return set(ranked[:most] if ranked[most + 1 :] else ranked)


def _pooled(groups: Sequence[Figure], kept: set[int]) -> list[Share]:
    others = [one for place, one in enumerate(groups) if place not in kept]
    rest = _Others(sum(one.count for one in others), sum(one.total for one in others), "all others")
    return [*(groups[place] for place in sorted(kept)), *([rest] if others else [])]


def _axis_end(slices: Sequence[Share]) -> float:
    """A round share above every bar. The long interval of a nearly empty slice may run off the chart."""
    shares = [one for one in slices if one.total] or [Share(0, 0)]
    usual = 2 * statistics.median(share.high for share in shares)
    reach = max(max(share.value, min(share.high, usual)) for share in shares)
    unit: float = 10 ** math.floor(math.log10(reach))
    return min(1.0, next(step * unit for step in (1, 2, 3, 4, 6, 8, 10) if step * unit >= reach))
