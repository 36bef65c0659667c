"""What the reviews say about one aspect."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectlite.findings.audit import Accuracy
from aspectlite.findings.figures import Figure, Frame, Scope, Subject
from aspectlite.findings.issues import Issue
from aspectlite.findings.reviews import COMPLAINTS, LABELS, Answers
from aspectlite.findings.statistics import RatingGap, Share, rating_gap
from aspectlite.findings.terms import tells, words_of
from aspectlite.results import Label, Verdict

_PHRASES = 6
_LONGEST_PHRASE = 40
_CANDIDATE_QUOTES = 200


class Side(NamedTuple):
    """What the complaints or the praises have in common."""

    phrases: list[tuple[str, int]]
    typical: list[int]  # the reviews' places


@dataclass(frozen=True, eq=False)
class AspectFindings(Subject):
    mentions: Figure
    verdicts: dict[Label, Figure]  # of the mentions
    issues: list[Subject]  # the largest first
    ungrouped: Figure  # the complaints in no issue
    against: Side
    in_favour: Side
    comparisons: dict[str, list[Figure]]
    mean_ratings: dict[Label, float]
    rating_gap: RatingGap | None
    accuracy: Accuracy | None

    @property
    def complaining(self) -> Share:
        """Of the reviews that mention it."""
        return Share(self.complaints.count, self.mentions.count)


def about(
    answers: Answers,
    issues: Sequence[Issue],
    accuracy: Accuracy | None,
    frame: Frame,
    stars: NDArray[np.float64],
) -> AspectFindings:
    scope = Scope(frame, answers.name, answers.asked, answers.verdicts)
    whole = scope.subject(answers.name, complaints := answers.labelled(COMPLAINTS), "complaints")
    verdicts = {
        label: scope.figure(label, answers.labelled([label]), len(answers.verdicts)) for label in LABELS
    }
    grouped = [place for issue in issues for place in issue.reviews]
    rated, complains = answers.asked & ~np.isnan(stars), np.bincount(complaints, minlength=len(stars)) > 0
    return AspectFindings(
        **vars(whole),
        mentions=scope.figure("mentions", answers.labelled(LABELS)),
        verdicts=verdicts,
        issues=[scope.subject(*issue) for issue in issues],
        ungrouped=scope.figure("complaints in no issue", np.setdiff1d(complaints, grouped)),
        against=_side(verdicts["negative"], 3),
        in_favour=_side(verdicts["positive"], 2),
        comparisons={parts.name: scope.across(parts, whole.complaints) for parts in frame.groupings},
        mean_ratings={
            label: float(np.nanmean(stars[one.reviews]))
            for label, one in verdicts.items()
            if rated[one.reviews].any()
        },
        rating_gap=rating_gap(stars[rated & complains], stars[rated & ~complains]),
        accuracy=accuracy,
    )


def _side(figure: Figure, quotes: int) -> Side:
    """Typical quotes are confident ones with the commonest evidence, each with other evidence."""
    phrases = {place: _phrases_of(figure.verdicts[place]) for place in figure.reviews.tolist()}
    counts = Counter(phrase for some in phrases.values() for phrase in some)
    unquoted = counts.copy()

    def typicality(place: int) -> tuple[bool, int, float]:
        confidence = figure.verdicts[place].confidence
        return confidence >= 0.8, max((unquoted[phrase] for phrase in phrases[place]), default=0), confidence

    candidates = list(phrases)[:_CANDIDATE_QUOTES]
    typical: list[int] = []
    while candidates and len(typical) < quotes:
        typical.append(best := max(candidates, key=typicality))
        candidates = [place for place in candidates if phrases[place] != phrases[best]]
        for phrase in phrases[best]:
            del unquoted[phrase]
    return Side([phrase for phrase in counts.most_common(_PHRASES) if phrase[1] > 1], typical)


def _phrases_of(verdict: Verdict) -> list[str]:
    """Its evidence, less what says nothing out of context, such as "not" or "very"."""
    pieces = (words_of(span.text) for span in verdict.evidence if len(span.text) <= _LONGEST_PHRASE)
    return sorted({" ".join(words) for words in pieces if any(map(tells, words))})
