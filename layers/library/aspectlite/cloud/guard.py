"""Scoring in a function: within a call's time, and past a review that crashes the scorer."""

import math
import time
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Protocol

from aspectlite.aspects import Aspect
from aspectlite.cloud.faults import judge
from aspectlite.request import sound_id
from aspectlite.results import Notice, Result

if TYPE_CHECKING:
    from aspectlite.analyzer import Analyzer

NOT_REACHED = "not_reached"
CRASHED = Notice("internal_error", "Scoring this review failed. The service's log has the details.")
TOO_LARGE = Notice(
    "result_too_large", "The result is too large. Send the review alone, in pieces, or with fewer aspects."
)
_TOO_SLOW = Notice(
    "too_slow",
    "The review takes longer than a whole call, so sending it again will not help. "
    "Shorten it, or name fewer aspects.",
)
# For the pass of the model that is under way, and for writing the response.
_SPARE_SECONDS = 5
# The rest of a call may have gone to reading the request, or to a cold start.
_WHOLE_CALL = 0.8
# Checked before a result is written out, since a name given many times repeats all its mentions.
_MAX_SPANS = 200_000


class Context(Protocol):
    """What is needed of Lambda's context."""

    def get_remaining_time_in_millis(self) -> int: ...


class Budget(NamedTuple):
    """When to stop scoring, by `time.monotonic()`, and how long that gave the whole call."""

    deadline: float = math.inf
    seconds: float = math.inf

    @classmethod
    def of(cls, context: Context, longest_wait: float = math.inf) -> "Budget":
        """Leaves time for an answer to get out before the function or its caller gives up."""
        left = min(context.get_remaining_time_in_millis() / 1000, longest_wait)
        seconds = max(left - _SPARE_SECONDS, left / 2)
        return cls(time.monotonic() + seconds, seconds)


@dataclass(frozen=True)
class Guard:
    """Stands before an Analyzer. Whatever befalls one review, each gets a result of a bounded size."""

    analyzer: "Analyzer"
    budget: Budget

    def score_many(
        self,
        reviews: Iterable[object],
        aspects: Sequence[Aspect],
        *,
        language: str | None = None,
        deadline: float | None = None,
    ) -> Generator[Result, None, None]:
        self.analyzer.check(aspects)
        asked, deadline = list(reviews), min(deadline or math.inf, self.budget.deadline)
        # Only a review that is scored alone can be blamed: the first for its time, any for a crash.
        done, alone = 0, True
        while done < len(asked):
            has_whole_call = deadline - time.monotonic() > _WHOLE_CALL * self.budget.seconds
            some = islice(asked, done, done + 1 if alone else None)
            try:
                for result in self.analyzer.score_many(some, aspects, language=language, deadline=deadline):
                    done += 1
                    is_too_slow = alone and has_whole_call and code_of(result) == NOT_REACHED
                    yield Result(result.id, error=_TOO_SLOW) if is_too_slow else _bounded(result)
                alone = False
            except Exception as error:
                if alone:
                    judge(error, "A review crashed the scorer")
                    yield Result(sound_id(asked[done]), error=CRASHED)
                    done += 1
                alone = not alone


def code_of(result: Result) -> str | None:
    return result.error.code if result.error else None


def model_of(analyzer: "Analyzer") -> dict[str, str]:
    return {"name": analyzer.model.name, "version": analyzer.model.version}


def _bounded(result: Result) -> Result:
    spans = sum(len(verdict.mentions) + len(verdict.evidence) for verdict in result.aspects)
    return result if spans <= _MAX_SPANS else Result(result.id, error=TOO_LARGE)
