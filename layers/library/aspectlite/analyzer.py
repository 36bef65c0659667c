"""The library's entry point."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from aspectlite.aspects import Aspect, Aspects, parse_aspects
from aspectlite.cores import usable_cores
from aspectlite.errors import AspectliteError, ModelError
from aspectlite.models.folder import DEFAULT_MODEL, Manifest, ModelFolder
from aspectlite.models.locations import S3_SCHEME, open_model
from aspectlite.request import Review, check_many, parse_review, sound_id
from aspectlite.results import Notice, Result
from aspectlite.scoring.reviews import ReviewScorer
from aspectlite.scoring.scorer import check_deadline
from aspectlite.text.language import parse_language

# Enough to keep the other threads busy while the first in line works on a long review.
_BATCHES_AHEAD_PER_THREAD = 16


class Analyzer:
    """Tells what reviews say about aspects. One instance can be shared between threads.

    `model` is a model folder or s3://bucket/prefix; without it, the model inside the package is used.
    `threads` is how many reviews `score_many` works on at once; without it, one for each core that the
    process may use.
    `language` is the code of the one that the model reads, or "any"; without it, the model says.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | ModelFolder | None = None,
        *,
        threads: int | None = None,
        language: str | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}.")
        self.language = parse_language(language)
        self.folder = model if isinstance(model, ModelFolder) else open_model(model)
        self.model: Manifest = self.folder.manifest
        self._reviews = ReviewScorer(self.folder)
        self.threads = threads
        is_remote = isinstance(model, str) and model.startswith(S3_SCHEME)
        # The default model lies elsewhere on each machine.
        path = None if self.folder.path == DEFAULT_MODEL else self.folder.path.absolute()
        self._location = str(model) if is_remote else path

    def __getstate__(self) -> dict[str, Any]:
        """Pickles where the model is, not the model."""
        return {key: value for key, value in vars(self).items() if key not in ("folder", "_reviews")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.folder = open_model(self._location)
        if (found := self.folder.manifest.version) != self.model.version:
            raise ModelError(
                "model_altered",
                f"{self._location or 'The default model'} has version {found} here, but the Analyzer was "
                f"pickled with {self.model.version}. Give every process the same model and release.",
            )
        self._reviews = _load_once(self.folder.path, found)

    def score(self, text: str, aspects: Aspects | None = None, *, language: str | None = None) -> Result:
        """Scores one review, or discovers its aspects if none are named. Bad input raises InputError."""
        review = parse_review({"text": text}, parse_aspects(aspects), self._language(language))
        return self._reviews.score([review], None)[0]

    def score_many(
        self,
        reviews: Iterable[object],
        aspects: Aspects | None = None,
        *,
        language: str | None = None,
        deadline: float | None = None,
    ) -> Iterator[Result]:
        """Streams a result for each review, in order. A bad review gets an `error` and stops nothing.

        A review is a string, or a mapping with `text` and perhaps `id` and its own `aspects`.
        Those not done when `time.monotonic()` reaches `deadline` get the error `not_reached`.
        """
        check_many(reviews)
        parse = partial(parse_review, default_aspects=self.check(aspects), language=self._language(language))
        return self._stream(iter(reviews), partial(self._score_batch, parse, deadline))

    def check(self, aspects: Aspects | None) -> tuple[Aspect, ...]:
        """The aspects as objects. Raises InputError for a faulty one, or one that this model cannot read."""
        parsed = parse_aspects(aspects)
        self._reviews.check(parsed)
        return parsed

    def _language(self, language: str | None) -> str | None:
        return parse_language(language) or self.language

    def _stream(
        self, reviews: Iterator[object], score: Callable[[list[object]], list[Result]]
    ) -> Iterator[Result]:
        batches = iter(lambda: list(islice(reviews, self._reviews.scorer.reviews_per_call)), [])
        threads = self.threads or usable_cores()
        if threads == 1:
            for batch in batches:
                yield from score(batch)
            return
        pool = ThreadPoolExecutor(threads)
        pending: deque[Future[list[Result]]] = deque()
        try:
            for batch in batches:
                pending.append(pool.submit(score, batch))
                while pending and (pending[0].done() or len(pending) > _BATCHES_AHEAD_PER_THREAD * threads):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _score_batch(
        self, parse: Callable[[object], Review], deadline: float | None, batch: list[object]
    ) -> list[Result]:
        try:
            reviews = list(map(parse, batch))
            check_deadline(deadline)
            return self._reviews.score(reviews, deadline)
        except AspectliteError as error:
            if len(batch) > 1:  # one at a time, so that the fault is its own review's alone
                return [self._score_batch(parse, deadline, [review])[0] for review in batch]
            return [Result(sound_id(batch[0]), error=Notice(error.code, error.message))]


@lru_cache(maxsize=2)
def _load_once(path: Path, version: str) -> ReviewScorer:
    """A worker process unpickles the Analyzer for every task, and keeps its model between them."""
    return ReviewScorer(ModelFolder.open(path))
