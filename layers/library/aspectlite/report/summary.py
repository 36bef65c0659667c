"""What to fix first, in a few sentences. The page, the digest and the workbook all open with them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aspectlite.findings.aspect import AspectFindings
from aspectlite.findings.figures import Subject
from aspectlite.findings.find import Findings
from aspectlite.findings.periods import spelt

_NAMED = 3


class Line(NamedTuple):
    kind: str  # "first", "new", "rating", "missed", "praise" or "trust"
    heading: str
    subject: str  # in the users' own words; it may be empty
    text: str
    aspect: str | None = None  # where to read on

    def __str__(self) -> str:
        return (
            f"{self.heading}: {self.subject}. {self.text}" if self.subject else f"{self.heading}. {self.text}"
        )


def percent(share: float) -> str:
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 <= share < 1 else f"{share:.0%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def extent(findings: Findings) -> str:
    """How many reviews, and from when."""
    periods = findings.reviews.periods
    days = dict.fromkeys(map(spelt, (periods.first, periods.last))) if periods else ()
    return " · ".join(filter(None, (plural(len(findings.reviews.all), "review"), " to ".join(days))))


def full_name(subject: Subject) -> str:
    if isinstance(subject, AspectFindings):
        return subject.name
    return f"“{subject.name}” ({subject.complaints.aspect or 'under no aspect'})"


def complaints_about(aspect: AspectFindings) -> str:
    count, total = aspect.complaints.count, aspect.complaints.total
    verb = "complains" if count == 1 else "complain"
    text = f"{count:,} of {plural(total, 'review')} ({percent(count / total)}) {verb} of it"
    for issue in aspect.issues[:1]:
        text += f", most often “{issue.name}” ({issue.complaints.count:,})"
    if aspect.accuracy:
        share, low, high = map(percent, aspect.accuracy.of["complaints"].share)
        text += f". Corrected by the checks, the share is {share} ({low} to {high})"
    return f"{text}."


def summary(findings: Findings) -> Iterator[Line]:
    if worst := findings.worst:
        text = (
            f"Each has {plural(worst[0].complaints.count, 'complaint')}."
            if worst[1:]
            else complaints_about(worst[0])
        )
        yield Line("first", "Fix first", _listed(worst), text, worst[0].name)
    else:
        yield Line("first", "No complaints", "", "No review complains of any aspect.")
    if findings.since:
        yield _news(findings)
    if (costliest := findings.costliest) and (gap := costliest[0].rating_gap):
        text = f"The average would be {gap.at_stake:.2f} higher if those who complain rated like the rest."
        yield Line("rating", "Weighs most on the rating", _listed(costliest), text, costliest[0].name)
    if (gaps := findings.gaps) and (missed := gaps.unexplained).count:
        text = f"No aspect explains {missed.count:,} of {plural(missed.total, 'unhappy review')}."
        text += f" Their largest theme is “{gaps.themes[0].name}”." if gaps.themes else ""
        yield Line("missed", "Not on your list", f"{percent(missed.value)} of unhappy reviews", text)
    if praised := findings.praised:
        often = plural(praised[0].verdicts["positive"].count, "review")
        text = f"Each is praised in {often}." if praised[1:] else f"Praised in {often}."
        yield Line("praise", "Most praise", _listed(praised), text, praised[0].name)
    yield _trust(findings)


def _news(findings: Findings) -> Line:
    alarms = findings.alarms
    if not (change := alarms[0].change if alarms else None):
        return Line("new", f"Nothing new since {findings.since}", "", "No complaint has risen beyond chance.")
    text = f"From {percent(change.before.value)} of reviews to {percent(change.lately.value)}."
    text += f" {len(alarms) - 1} more {'are' if alarms[2:] else 'is'} new or rising." if alarms[1:] else ""
    return Line(
        "new", f"{change.direction} since ".capitalize() + str(findings.since), full_name(alarms[0]), text
    )


def _trust(findings: Findings) -> Line:
    measured = [one.accuracy for one in findings.all_aspects if one.accuracy]
    if not measured:
        text = "A model gave the verdicts, and no sample has measured it."
        return Line("trust", "These figures are unchecked", "", text)
    measures = [one.of["complaints"] for one in measured]
    right = sum(one.precision.count for one in measures)
    counted, true = sum(one.precision.total for one in measures), sum(one.recall.total for one in measures)
    text = f"There the model counted {plural(counted, 'complaint')}: {right:,} rightly."
    text += f" It missed {true - right:,}."
    if unmeasured := len(findings.all_aspects) - len(measured):
        text += f" Still unchecked: {plural(unmeasured, 'aspect')}."
    return Line(
        "trust", f"Checked on {plural(max(one.checked for one in measured), 'random review')}", "", text
    )


def _listed(aspects: Sequence[AspectFindings]) -> str:
    names = [one.name for one in aspects[:_NAMED]]
    *others, last = [*names, f"{len(aspects) - _NAMED:,} more"] if aspects[_NAMED:] else names
    return f"{', '.join(others)} and {last}" if others else last
