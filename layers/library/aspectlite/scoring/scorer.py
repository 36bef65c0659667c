"""What every kind of model offers to the Analyzer."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from aspectlite.errors import AspectliteError
from aspectlite.results import Verdict
from aspectlite.scoring.names import Name
from aspectlite.scoring.tokens import Tokens


class Question(NamedTuple):
    tokens: Tokens
    names: list[Name] | None  # None: discover them


class Scorer(Protocol):
    reviews_per_call: int

    def answer(self, questions: Sequence[Question], deadline: float | None) -> Iterator[list[Verdict]]:
        """For each question, a verdict for each name. A fault in any is raised before the first answer."""


def check_deadline(deadline: float | None) -> None:
    if deadline is not None and time.monotonic() >= deadline:
        raise AspectliteError("not_reached", "Time ran out before this review was scored. Send it again.")
