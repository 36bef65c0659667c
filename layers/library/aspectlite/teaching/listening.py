"""Runs the model over labelled reviews, and keeps what it heard at each aspect's name."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectlite.aspects import Aspect
from aspectlite.cores import usable_cores
from aspectlite.errors import InputError, ModelError
from aspectlite.evaluation.labels import Labelled
from aspectlite.models.folder import ModelFolder
from aspectlite.request import Review
from aspectlite.results import Verdict
from aspectlite.scoring.lessons import Array, corrected, window_key
from aspectlite.scoring.names import Name
from aspectlite.scoring.one_pass import OnePassScorer
from aspectlite.scoring.reviews import ReviewScorer
from aspectlite.scoring.verdicts import Reading, decide
from aspectlite.text.language import ANY
from aspectlite.text.words import name_key

Progress = Callable[[int, int], None]  # done and total; it may raise to cancel


class Window(NamedTuple):
    key: str
    state: NDArray[np.float32]
    reading: Reading

    def shifts(self, weights: Array) -> Array:
        return weights[:, :-1] @ self.state + weights[:, -1]


@dataclass(frozen=True)
class Example:
    """One review, heard for one aspect."""

    label: str | None  # None where nobody judged it
    is_random: bool
    wording: str
    windows: list[Window]
    others: list[Reading]  # under the aspect's other names, which no lesson changes

    @property
    def loudest(self) -> Window:
        return max(self.windows, key=lambda window: window.reading.presence)

    def verdict(self, weights: Array) -> Verdict:
        readings = [corrected(window.reading, window.shifts(weights).tolist()) for window in self.windows]
        return decide(self.wording, readings + self.others, (), (), mixed_threshold=1.0)


class Listener:
    def __init__(self, folder: ModelFolder, threads: int | None) -> None:
        self._reviews = ReviewScorer(folder)
        self._threads = threads or usable_cores()
        scorer = self._reviews.scorer
        if not isinstance(scorer, OnePassScorer):
            raise ModelError(
                "cannot_teach", f"{folder.path} holds a {folder.manifest.kind} model. Teach a one-pass one."
            )
        if not scorer.gives_states:
            raise ModelError(
                "cannot_teach",
                f"{folder.path} is from an earlier release. Run `aspectlite model export {folder.path} NEW`, "
                "then teach NEW.",
            )
        self._scorer = scorer

    def examples(
        self, asked: Sequence[tuple[Labelled, Sequence[Aspect]]], progress: Progress
    ) -> Iterator[tuple[Aspect, Example]]:
        pool = ThreadPoolExecutor(self._threads)
        try:
            for done, examples in enumerate(pool.map(lambda pair: list(self._listen(*pair)), asked), start=1):
                yield from examples
                progress(done, len(asked))
        finally:
            pool.shutdown(cancel_futures=True)

    def _listen(self, review: Labelled, aspects: Sequence[Aspect]) -> Iterable[tuple[Aspect, Example]]:
        try:
            questions = self._reviews.questions(Review(review.text, tuple(aspects), None, ANY, review.parts))
        except InputError as error:
            raise InputError("invalid_labels", f"A labelled review cannot be scored: {error}") from None
        labels = {name_key(name): label for name, label in review.aspects.items()}
        examples: dict[Aspect, Example] = {}
        for _, (tokens, asked) in questions:
            names: list[Name] = asked or []
            for name, hearings in zip(names, self._scorer.listen(tokens, names), strict=True):
                label = labels.get(name_key(name.aspect.name))
                # An aspect's own name comes before its others.
                example = examples.setdefault(
                    name.aspect, Example(label, review.is_random, name.wording, [], [])
                )
                for ids, (reading, _, heard) in hearings:
                    if name.wording == example.wording and heard and heard.state is not None:
                        example.windows.append(Window(window_key(ids), heard.state.copy(), reading))
                    else:
                        example.others.append(reading)
        return examples.items()
