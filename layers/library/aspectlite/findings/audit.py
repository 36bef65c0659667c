"""Draws a sample for a person to check, and uses the checks: to measure the model, and in its place.

A taught model answers each review of the sample with a lesson that was learnt without that review, so the
verdicts that are measured here never saw their own labels.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from aspectlite.findings.checks import Check
from aspectlite.findings.reviews import COMPLAINTS, LABELS, Answers, Reviews
from aspectlite.findings.statistics import Estimate, Share, corrected
from aspectlite.results import Label, Verdict
from aspectlite.text.words import fold

FEWEST_CHECKS = 20

_COUNTED: dict[str, Sequence[Label]] = {"complaints": COMPLAINTS, "mentions": LABELS}
_COUNTED |= {label: [label] for label in LABELS}


@dataclass(frozen=True)
class Measure:
    """How one count stands up to the checks."""

    precision: Share  # of the sample's reviews that the model counted, those that should be
    recall: Share  # of those that should be, those that it did
    share: Estimate  # of the reviews that were asked


@dataclass(frozen=True)
class Accuracy:
    checked: int
    of: dict[str, Measure]  # "complaints", "mentions" and each verdict


def with_sample(checks: Sequence[Check], reviews: Reviews, size: int = 100) -> list[Check]:
    """The checks, with a waiting row for each review of today's sample that they lack."""
    drawn = Counter(one.key for one in checks if one.random)
    rows = list(checks)
    for review in reviews.all[:size]:
        drawn[review.key] -= 1
        if drawn[review.key] < 0:
            rows.append(Check(review.key, review.parts, random=True))
    return rows


class Audit:
    """The checks that bear on these reviews. One holds for every review with the same words."""

    def __init__(self, checks: Sequence[Check], reviews: Reviews) -> None:
        places: dict[str, list[int]] = {one.key: [] for one in checks}
        for place, review in enumerate(reviews.all):
            if review.key in places:
                places[review.key].append(place)
        self._labels: defaultdict[str, dict[int, Label]] = defaultdict(dict)
        self._sample: defaultdict[str, dict[int, Label]] = defaultdict(dict)
        draws: Counter[str] = Counter()
        # Corrections last, since they overrule.
        for one in sorted(checks, key=lambda one: not one.random):
            its = places[one.key]
            for name, label in one.labels.items():
                self._labels[_key(name)] |= dict.fromkeys(its, label)
                if one.random and draws[one.key] < len(its):
                    self._sample[_key(name)][its[draws[one.key]]] = label
            draws[one.key] += bool(one.random and one.labels)

        self.waiting = sum(one.is_waiting for one in checks)
        self.absent = sum(bool(one.labels) and not places[one.key] for one in checks)
        known = set(map(_key, reviews.aspects))
        self.unknown_aspects = sorted(
            {name for one in checks for name in one.labels if _key(name) not in known}
        )
        drawn = [one for one in checks if one.random and places[one.key]]
        # Were the sample drawn today, this many of it would be reviews that it lacks.
        self.outgrown = Share(len(with_sample(drawn, reviews, len(drawn))) - len(drawn), len(drawn))

    def labels(self, answers: Answers) -> dict[int, Label]:
        return {
            at: label for at, label in self._labels.get(_key(answers.name), {}).items() if answers.asked[at]
        }

    def applied(self, answers: Answers) -> Answers:
        """With the checked labels in place of the model's."""
        verdicts = dict(answers.verdicts)
        for place, label in self.labels(answers).items():
            said = verdicts.pop(place, Verdict(answers.name, label, 1.0, {}))
            if label != "not_mentioned":
                verdicts[place] = replace(said, label=label, confidence=1.0)
        return replace(answers, verdicts=dict(sorted(verdicts.items())))

    def accuracy(self, answers: Answers) -> Accuracy | None:
        """Of the model's own answers."""
        sample = {
            at: label for at, label in self._sample.get(_key(answers.name), {}).items() if answers.asked[at]
        }
        if len(sample) < min(FEWEST_CHECKS, answers.asked.sum()):
            return None
        return Accuracy(
            len(sample), {name: _measure(answers, sample, labels) for name, labels in _COUNTED.items()}
        )


def _measure(answers: Answers, sample: dict[int, Label], labels: Sequence[Label]) -> Measure:
    counted = set(answers.labelled(labels).tolist())
    true = {place for place, label in sample.items() if label in labels}
    precision = Share(len(true & counted), len(sample.keys() & counted))
    missed = Share(len(true - counted), len(sample) - precision.total)
    share = corrected(Share(len(counted), int(answers.asked.sum())), precision, missed)
    return Measure(precision, Share(precision.count, len(true)), share)


def _key(aspect: str) -> str:
    return fold(aspect).strip()
