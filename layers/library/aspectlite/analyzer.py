"""The library's entry point."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

from aspectlite.errors import AspectliteError, InputError
from aspectlite.models.folder import Manifest, ModelFolder
from aspectlite.models.locations import open_model
from aspectlite.request import Review, parse_aspects, parse_review, parse_text, sound_id
from aspectlite.results import Notice, Result
from aspectlite.scoring.loading import load_scorer
from aspectlite.scoring.scorer import check_deadline

# Enough to keep the other threads busy while the first in line works on a long review.
_BATCHES_AHEAD_PER_THREAD = 16


class Analyzer:
    """Tells what reviews say about aspects. One instance can be shared between threads.

    `model` is a model folder or s3://bucket/prefix; without it, the model inside the package is used.
    `threads` is how many reviews `score_many` works on at once; without it, one for each core.
    """

    def __init__(
        self, model: str | os.PathLike[str] | ModelFolder | None = None, *, threads: int | None = None
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}.")
        folder = model if isinstance(model, ModelFolder) else open_model(model)
        self.model: Manifest = folder.manifest
        self._scorer = load_scorer(folder)
        self._threads = threads or os.cpu_count() or 1

    def score(self, text: str, aspects: Sequence[str] | None = None) -> Result:
        """Scores one review, or discovers its aspects if none are named. Bad input raises InputError."""
        review = self._answerable(Review(parse_text(text), parse_aspects(aspects)))
        return self._scorer.score([review], None)[0]

    def score_many(
        self,
        reviews: Iterable[object],
        aspects: Sequence[str] | None = None,
        *,
        deadline: float | None = None,
    ) -> Iterator[Result]:
        """Streams a result for each review, in order. A bad review gets an `error` and stops nothing.

        A review is a string, or a mapping with `text` and perhaps `id` and its own `aspects`.
        Those not done when `time.monotonic()` reaches `deadline` get the error `not_reached`.
        """
        if isinstance(reviews, str | bytes | Mapping) or not isinstance(reviews, Iterable):
            raise InputError(
                "wrong_type", '"reviews" must be a list or other iterable. For one, use score().'
            )
        return self._stream(iter(reviews), parse_aspects(aspects), deadline)

    def _stream(
        self, reviews: Iterator[object], aspects: tuple[str, ...], deadline: float | None
    ) -> Iterator[Result]:
        batches = iter(lambda: list(islice(reviews, self._scorer.reviews_per_call)), [])
        if self._threads == 1:
            for batch in batches:
                yield from self._score_batch(batch, aspects, deadline)
            return
        pool = ThreadPoolExecutor(self._threads)
        pending: deque[Future[list[Result]]] = deque()
        try:
            for batch in batches:
                pending.append(pool.submit(self._score_batch, batch, aspects, deadline))
                while pending and (
                    pending[0].done() or len(pending) > _BATCHES_AHEAD_PER_THREAD * self._threads
                ):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _score_batch(
        self, batch: list[object], aspects: tuple[str, ...], deadline: float | None
    ) -> list[Result]:
        try:
            reviews = [self._answerable(parse_review(review, aspects)) for review in batch]
            check_deadline(deadline)
            return self._scorer.score(reviews, deadline)
        except AspectliteError as error:
            if len(batch) > 1:  # one at a time, so that the fault is its own review's alone
                return [self._score_batch([review], aspects, deadline)[0] for review in batch]
            return [Result(sound_id(batch[0]), error=Notice(error.code, error.message))]

    def _answerable(self, review: Review) -> Review:
        if not review.aspects and "discovery" not in self.model.abilities:
            raise InputError(
                "cannot_discover", 'This model cannot find aspects by itself. Name them in "aspects".'
            )
        return review
