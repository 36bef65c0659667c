"""Calls a deployed stack from Python, with no model on this machine."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from aspectlite.aspects import Aspects, parse_aspects
from aspectlite.client.api import Api
from aspectlite.client.batches import batches, score_batch
from aspectlite.cloud.ahead import map_ahead
from aspectlite.cloud.guard import CRASHED, NOT_REACHED
from aspectlite.cloud.stack import Stack
from aspectlite.errors import AspectliteError, InputError
from aspectlite.files.layouts import Layout
from aspectlite.files.reviews import ReadOptions, open_reviews
from aspectlite.jobs import control
from aspectlite.jobs.fetching import Results
from aspectlite.jobs.job import Status
from aspectlite.request import check_many
from aspectlite.results import Result
from aspectlite.text.language import parse_language

StrPath = str | os.PathLike[str]


class Client:
    """Scores as an Analyzer does, but on the stack's API, and runs its jobs. Threads can share one.

    The API and the bucket are the stack's, unless `url` or `bucket` is given.
    `threads` is how many requests `score_many` has under way at once.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        stack: str = "aspectlite",
        bucket: str | None = None,
        region: str | None = None,
        profile: str | None = None,
        threads: int = 4,
    ) -> None:
        if threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}.")
        self._stack = Stack(stack, bucket=bucket, region=region, profile=profile)
        self._url, self._threads = url, threads

    def score(self, text: str, aspects: Aspects | None = None, *, language: str | None = None) -> Result:
        """Scores one review, or discovers its aspects if none are named. Bad input raises InputError."""
        (result,) = self.score_many([{"text": text}], aspects, language=language)
        if error := result.error:
            kind = AspectliteError if error.code in (NOT_REACHED, CRASHED.code) else InputError
            raise kind(error.code, error.message)
        return result

    def score_many(
        self,
        reviews: Iterable[object],
        aspects: Aspects | None = None,
        *,
        language: str | None = None,
        deadline: float | None = None,
    ) -> Iterator[Result]:
        """Streams a result for each review, in order. A bad review gets an `error` and stops nothing.

        No request is begun after `deadline`, by `time.monotonic()`: its reviews get the error `not_reached`.
        """
        check_many(reviews)
        parsed = parse_aspects(aspects)
        settings = {"aspects": [aspect.to_json() for aspect in parsed], "language": parse_language(language)}
        score = partial(score_batch, self._api, settings, deadline)
        return chain.from_iterable(map_ahead(score, batches(reviews, parsed), self._threads))

    def submit(
        self,
        files: StrPath | Sequence[StrPath],
        aspects: Aspects | None = None,
        *,
        language: str | None = None,
        **read_options: Any,
    ) -> str:
        """Starts a job on anything that `aspectlite score` reads, and gives its id."""
        parsed, language = parse_aspects(aspects), parse_language(language)
        with open_reviews(files, ReadOptions(**read_options)) as reviews:
            return control.submit(self._stack.bucket, reviews, parsed, language).id

    def wait(self, job: str, *, timeout: float | None = None) -> Status:
        """Raises unless the job completes."""
        now = control.wait(control.find(self._stack.bucket, job), timeout)
        if now.status.state != "complete":
            raise AspectliteError(now.status.error["code"] if now.status.error else "job_ended", str(now))
        return now.status

    def results(self, job: str) -> Iterator[Result]:
        """A result for each row of a job that has ended, in order."""
        return (row.result for row in Results(control.find(self._stack.bucket, job)))

    def fetch(self, job: str, output: StrPath, *, layout: Layout | None = None) -> None:
        """Writes the file that `aspectlite score --output` would have."""
        Results(control.find(self._stack.bucket, job)).write(Path(output), layout)

    @cached_property
    def _api(self) -> Api:
        return Api(self._url or self._stack.output("ApiUrl"), self._stack.session)
