"""Keeps a long run's results as they come, so that a run that was interrupted need not score them again."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, tee
from pathlib import Path
from typing import BinaryIO

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.files.records import result_from_dict
from aspectlite.results import Result

_FORMAT_VERSION = 1


class Journal:
    """A line for each review: a digest of the model and the question, and the result.

    Lines count for as long as their digests match. So a changed file, other aspects, another model and a line
    cut short all need no case of their own, and standard input resumes as a file does.
    """

    def __init__(self, output: Path, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        # Without the output's ending, so that results too many for a workbook can go to CSV at no cost.
        self.path = output.with_suffix(".aspectlite-progress")
        self.reused = 0

    def score_many(
        self,
        reviews: Iterable[object],
        aspects: Sequence[Aspect],
        *,
        language: str | None = None,
        deadline: float | None = None,
    ) -> Iterator[Result]:
        analyzer = self._analyzer

        def digest(review: object) -> str:
            asked = repr((_FORMAT_VERSION, analyzer.model.version, aspects, language, review))
            return hashlib.blake2b(asked.encode(errors="backslashreplace"), digest_size=12).hexdigest()

        reviews = iter(reviews)
        with self.path.open("a+b") as file:
            file.seek(0)
            for review in reviews:
                if (result := _next_result(file, digest(review))) is None:
                    reviews = chain([review], reviews)
                    break
                self.reused += 1
                yield result
            asked, answered = tee(reviews)
            for result, review in zip(
                analyzer.score_many(asked, aspects, language=language, deadline=deadline),
                answered,
                strict=True,
            ):
                file.write(json.dumps([digest(review), result.to_dict()]).encode() + b"\n")
                file.flush()
                yield result

    def holds_results(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)


def _next_result(file: BinaryIO, digest: str) -> Result | None:
    """The next line's result if it is for this digest. Otherwise the file is cut there."""
    start, line = file.tell(), file.readline()
    try:
        stored, result = json.loads(line)
        if stored == digest and line.endswith(b"\n"):
            return result_from_dict(result)
    except (ValueError, KeyError, TypeError):
        pass
    file.truncate(start)
    file.seek(start)
    return None
