"""What a person should check next, and the changes that their answers make to the checks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

from aspectlite.errors import InputError
from aspectlite.findings.audit import with_sample
from aspectlite.findings.checks import Check, with_check
from aspectlite.findings.reviews import Review, Reviews
from aspectlite.results import Label
from aspectlite.text.words import name_key

ROUND = 50  # of each part of the queue


class Checking:
    """The checks as they stand, beside the reviews. `places` holds a review's place for each key."""

    def __init__(self, checks: Sequence[Check], reviews: Reviews, places: Mapping[str, int]) -> None:
        self.reviews = reviews
        self._checks = checks
        self._places = places

    @cached_property
    def _deciding(self) -> dict[tuple[str, str], tuple[Label, Check]]:
        # Corrections last, since they overrule.
        ordered = sorted(self._checks, key=lambda check: not check.random)
        return {
            (one.key, name_key(name)): (label, one) for one in ordered for name, label in one.labels.items()
        }

    def label(self, review: Review, aspect: str) -> Label | None:
        """The one that a person gave."""
        return self._deciding.get((review.key, name_key(aspect)), (None,))[0]

    @property
    def measured(self) -> int:
        return sum(check.random and bool(check.labels) for check in self._checks)

    @property
    def corrected(self) -> int:
        return sum(len(check.labels) for check in self._checks if not check.random)

    def sample(self) -> list[int]:
        """The places of the random reviews that are waiting, in the order in which to take them."""
        waiting = (check.key for check in self._drawn() if check.is_waiting)
        return list(islice((self._places[key] for key in waiting if key in self._places), ROUND))

    def least_sure(self) -> list[tuple[int, str]]:
        """Places and aspects. The aspects take turns, and those with the fewest labels begin."""
        drawn = {check.key for check in self._drawn() if check.is_waiting}

        def open_places(aspect: str) -> Iterator[int]:
            passed = set(drawn)
            for place in map(int, self.reviews.aspects[aspect].unsure):
                review = self.reviews.all[place]
                if review.key not in passed and not self.label(review, aspect):
                    passed.add(review.key)
                    yield place

        had = Counter(aspect for _, aspect in self._deciding)
        aspects = sorted(self.reviews.aspects, key=lambda aspect: had[name_key(aspect)])
        each = -(-ROUND // max(len(aspects), 1))
        turns = [
            (turn, place, aspect)
            for aspect in aspects[:ROUND]
            for turn, place in enumerate(islice(open_places(aspect), each))
        ]
        return [(place, aspect) for _, place, aspect in sorted(turns, key=lambda turn: turn[0])[:ROUND]]

    def with_more_drawn(self) -> list[Check]:
        return with_sample(self._checks, self.reviews, self.measured + ROUND)

    def with_correction(self, key: str, aspect: str, label: Label | None, was: Label | None) -> list[Check]:
        """`was` is the checked label that the person saw. None takes a correction back."""
        review = self._review(key)
        now, check = self._deciding.get((key, name_key(aspect)), (None, None))
        if now != was or aspect not in self.reviews.aspects:
            raise _changed_elsewhere()
        return with_check(self._checks, review, {aspect: label}, random=bool(check and check.random))

    def with_answer(self, key: str, labels: Mapping[str, Label | None]) -> list[Check]:
        """For a review of the random sample. Labels that are all None put it back in the queue."""
        review, checks = self._review(key), self._drawn()
        is_undoing = not any(labels.values())
        if not any(one.key == key and one.random and one.is_waiting != is_undoing for one in checks):
            raise _changed_elsewhere()
        # An earlier correction would overrule the answer.
        outdated = [name for name, label in labels.items() if label and self.label(review, name) != label]
        checks = with_check(checks, review, dict.fromkeys(outdated))
        return with_check(checks, review, labels, random=True)

    def _drawn(self) -> list[Check]:
        return with_sample(self._checks, self.reviews, ROUND)

    def _review(self, key: str) -> Review:
        if key not in self._places:
            raise _changed_elsewhere()
        return self.reviews.all[self._places[key]]


def _changed_elsewhere() -> InputError:
    return InputError(
        "changed_elsewhere", "That was just changed in another tab, so here it is as it stands now."
    )
