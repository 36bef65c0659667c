"""The findings as worksheets. Filtering the sheet of reviews gives those behind any figure."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from aspectlite.files.grids import Sheet
from aspectlite.findings.aspect import AspectFindings
from aspectlite.findings.figures import Figure, Subject
from aspectlite.findings.find import Findings
from aspectlite.findings.gaps import Gap
from aspectlite.findings.statistics import Share
from aspectlite.report.document import line_for
from aspectlite.report.summary import extent, summary

_NO_ASPECT = "(no aspect)"

Cells = dict[str, Any]


def sheets(findings: Findings, title: str) -> dict[str, Sheet]:
    lines = (f"{title} · {extent(findings)}", *summary(findings), *findings.notes)
    issues = [
        *(issue for aspect in findings.aspects for issue in aspect.issues),
        *(findings.gaps.themes if findings.gaps else ()),
    ]
    shown = {None, *(aspect.name for aspect in findings.aspects)}
    return {
        "Summary": _sheet(({"summary": str(line)} for line in lines), "summary"),
        "Aspects": _sheet(map(_aspect, findings.aspects)),
        "Issues": _sheet(map(_issue, issues), "issue"),
        "Figures": _sheet(
            (_figure(one) for one in findings.figures.values() if one.aspect in shown), "figure"
        ),
        "Reviews": _sheet(_reviews(findings), "text"),
    }


def _sheet(rows: Iterable[Cells], wide: str = "") -> Sheet:
    """All the rows have the same keys."""
    rest = iter(rows)
    first = next(rest, {"none": None})
    return Sheet({name: set() for name in first}, (list(row.values()) for row in chain([first], rest)), wide)


def _share(share: Share, counted: str) -> Cells:
    ends = {"share": share.value, "low": share.low, "high": share.high}
    return {counted: share.count, "of": share.total} | {
        name: round(end, 4) if share.total else None for name, end in ends.items()
    }


def _subject(subject: Subject) -> Cells:
    change = subject.change
    return _share(subject.complaints, "complaints") | {
        "change": change and change.direction,
        "share before": change and round(change.before.value, 4),
        "share since": change and round(change.lately.value, 4),
    }


def _aspect(aspect: AspectFindings) -> Cells:
    measure = aspect.accuracy and aspect.accuracy.of["complaints"]
    rates = {name: measure and getattr(measure, name) for name in ("precision", "recall")}
    return {
        "aspect": aspect.name,
        **_subject(aspect),
        "mentions": aspect.mentions.count,
        **{label: figure.count for label, figure in aspect.verdicts.items()},
        "rating gap": aspect.rating_gap and round(aspect.rating_gap.gap, 2),
        "checked": aspect.accuracy.checked if aspect.accuracy else 0,
        **{name: round(rate.value, 4) if rate and rate.total else None for name, rate in rates.items()},
        **{
            f"corrected {name}": measure and round(measure.share[at], 4)
            for at, name in enumerate(("share", "low", "high"))
        },
    }


def _issue(issue: Subject) -> Cells:
    line = line_for(issue.aspect) if isinstance(issue, Gap) else None
    return {
        "aspect": issue.complaints.aspect or _NO_ASPECT,
        "issue": issue.name,
        **_subject(issue),
        "line to add": line,
    }


def _figure(figure: Figure) -> Cells:
    where = {
        "aspect": figure.aspect or _NO_ASPECT,
        "figure": figure.subject,
        "by": figure.among,
        "part": figure.label,
    }
    return where | _share(figure, "reviews")


def _reviews(findings: Findings) -> Iterator[Cells]:
    """A row for each verdict that mentions an aspect, and for each unhappy review under none."""
    reviews, frame = findings.reviews, findings.frame
    ways = [*filter(None, (frame.periods, frame.cut)), *frame.groupings]

    def rows(figure: Figure, issue_of: dict[int, str]) -> Iterator[Cells]:
        for place, review, verdict, checked in sorted(
            findings.opinions(figure), key=lambda one: one.review.row
        ):
            yield {
                "aspect": figure.aspect or _NO_ASPECT,
                "verdict": verdict.label if verdict and figure.aspect else None,
                "issue": issue_of.get(place),
                "text": review.text,
                "row": review.row,
                "id": review.id,
                "checked": checked,
                "date": reviews.dates and reviews.dates.values[place],
                "rating": reviews.ratings and reviews.ratings.values[place],
                **{
                    f"by {one.name}": one.labels[at] if (at := one.of_review[place]) >= 0 else None
                    for one in ways
                },
            }

    for aspect in findings.aspects:
        yield from rows(aspect.mentions, _names(aspect.issues))
    if gaps := findings.gaps:
        yield from rows(
            gaps.unexplained,
            _names(gaps.themes) | dict.fromkeys(gaps.bare.reviews.tolist(), "(bare verdict)"),
        )


def _names(subjects: Iterable[Subject]) -> dict[int, str]:
    names: dict[int, str] = {}
    for subject in subjects:
        for place in subject.complaints.reviews.tolist():
            names[place] = f"{names[place]} | {subject.name}" if place in names else subject.name
    return names
