"""The findings as JSON. docs/reports.md describes the shape, which only ever gains fields."""

from typing import Any

import numpy as np

from aspectlite.aspects import Aspect
from aspectlite.files.aspect_lists import format_aspects
from aspectlite.findings.aspect import AspectFindings
from aspectlite.findings.audit import Accuracy
from aspectlite.findings.figures import Figure, Subject
from aspectlite.findings.find import Findings
from aspectlite.findings.gaps import Gaps
from aspectlite.findings.statistics import Share
from aspectlite.report.summary import full_name, summary

Json = dict[str, Any]


def document(findings: Findings, title: str) -> Json:
    reviews = findings.reviews
    in_file_order = sorted(range(len(reviews.all)), key=lambda place: reviews.all[place].row)
    writer = _Writer(in_file_order)
    return {
        "title": title,
        "summary": list(map(str, summary(findings))),
        "since": findings.since,
        "alarms": list(map(full_name, findings.alarms)),
        "aspects": list(map(writer.aspect, findings.aspects)),
        "missed": findings.gaps and writer.gaps(findings.gaps),
        "overlaps": [
            {"aspects": [one, other], **writer.figure(shared)} for one, other, shared in findings.overlaps
        ],
        "notes": findings.notes,
        "reviews": [
            {
                "row": reviews.all[place].row,
                "id": reviews.all[place].id,
                "text": reviews.all[place].text,
                "date": day.isoformat() if reviews.dates and (day := reviews.dates.values[place]) else None,
                "rating": reviews.ratings.values[place] if reviews.ratings else None,
            }
            for place in in_file_order
        ],
    }


class _Writer:
    def __init__(self, in_file_order: list[int]) -> None:
        self._index = np.argsort(in_file_order)

    def figure(self, figure: Figure) -> Json:
        label = {"label": figure.label} if figure.among else {}
        return label | _share(figure) | {"reviews": np.sort(self._index[figure.reviews]).tolist()}

    def subject(self, subject: Subject) -> Json:
        change = subject.change
        return {
            "name": subject.name,
            "complaints": self.figure(subject.complaints),
            "trend": list(map(self.figure, subject.trend)),
            "change": change
            and {
                "direction": change.direction,
                "p": change.chance,
                "before": self.figure(change.before),
                "since": self.figure(change.lately),
            },
        }

    def aspect(self, aspect: AspectFindings) -> Json:
        gap = aspect.rating_gap
        return self.subject(aspect) | {
            "mentions": self.figure(aspect.mentions),
            "verdicts": {label: self.figure(one) for label, one in aspect.verdicts.items()},
            "issues": list(map(self.subject, aspect.issues)),
            "ungrouped": self.figure(aspect.ungrouped),
            "by": {name: list(map(self.figure, groups)) for name, groups in aspect.comparisons.items()},
            "mean_ratings": aspect.mean_ratings,
            "rating_gap": gap
            and {"complaining": gap.complaining, "others": gap.others, "margin": gap.margin},
            "accuracy": aspect.accuracy and _accuracy(aspect.accuracy),
        }

    def gaps(self, gaps: Gaps) -> Json:
        return {
            "unexplained": self.figure(gaps.unexplained),
            "themes": [
                self.subject(one) | {"line": line_for(one.aspect), "example": one.example}
                for one in gaps.themes
            ],
            "bare": self.figure(gaps.bare),
            "ungrouped": self.figure(gaps.scattered),
        }


def line_for(aspect: Aspect) -> str:
    return format_aspects([aspect]).rstrip("\n")


def _accuracy(accuracy: Accuracy) -> Json:
    return {"checked": accuracy.checked} | {
        name: {
            "precision": _share(one.precision),
            "recall": _share(one.recall),
            "corrected": dict(
                zip(("share", "low", "high"), (round(end, 6) for end in one.share), strict=True)
            ),
        }
        for name, one in accuracy.of.items()
    }


def _share(share: Share) -> Json:
    ends = {"share": share.value, "low": share.low, "high": share.high}
    return {"count": share.count, "of": share.total} | {
        name: round(end, 6) if share.total else None for name, end in ends.items()
    }
