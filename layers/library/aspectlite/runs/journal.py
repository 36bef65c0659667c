"""Keeps a long run's results as they come, so that a run that was interrupted need not score them again."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, tee
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from aspectlite.errors import InputError
from aspectlite.files.records import result_from_dict
from aspectlite.files.stamps import Stamp
from aspectlite.results import Result
from aspectlite.runs.repeats import ScoreMany

_FORMAT_VERSION = 2


class Journal:
    """A line for each review: a digest of the model and the question, and the result.

    Lines count for as long as their digests match. So a changed file, other aspects, another model and a line
    cut short all need no case of their own, and standard input resumes as a file does.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.path = Path(file.name)
        self.was_interrupted = self.holds_results()
        self.reused = 0

    def score_many(self, score_many: ScoreMany, reviews: Iterable[object], stamp: Stamp) -> Iterator[Result]:
        """A run may call this several times, if always in the same order."""

        def digest(review: object) -> str:
            return hashlib.blake2b(
                ascii((_FORMAT_VERSION, stamp.key, review)).encode(), digest_size=12
            ).hexdigest()

        reviews = iter(reviews)
        for review in reviews:
            if (result := self._next_result(digest(review))) is None:
                reviews = chain([review], reviews)
                break
            self.reused += 1
            yield result
        asked, answered = tee(reviews)
        for result, review in zip(score_many(asked), answered, strict=True):
            self._file.write(json.dumps([digest(review), result.to_dict()]).encode() + b"\n")
            self._file.flush()
            yield result

    def holds_results(self) -> bool:
        return self.path.stat().st_size > 0

    def clear(self) -> None:
        self._file.truncate(0)

    def _next_result(self, digest: str) -> Result | None:
        """The next line's result if it is for this digest. Otherwise the file is cut there."""
        start, line = self._file.tell(), self._file.readline()
        with suppress(ValueError, KeyError, TypeError):
            stored, result = json.loads(line)
            if stored == digest and line.endswith(b"\n"):
                return result_from_dict(result)
        self._file.truncate(start)
        self._file.seek(start)
        return None


@contextmanager
def open_journal(output: Path, mode: int = 0o600) -> Iterator[Journal]:
    """Only one run at a time has it. It is deleted at the end, unless it then holds results."""
    # Without the output's ending, so that results too many for a workbook can go to CSV at no cost.
    path = output.resolve().with_suffix(".aspectlite-progress")
    lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            "output_in_use",
            f"Another run is writing {output.with_suffix('.*')}. Wait, or choose another name.",
        ) from None
    try:
        path.touch(mode)
        path.chmod(mode & path.stat().st_mode)
        with path.open("a+b") as file:
            file.seek(0)
            yield Journal(file)
    finally:
        if path.exists() and not path.stat().st_size:
            path.unlink()
        with suppress(OSError):  # Windows deletes no open file, and there the lock deletes its own
            Path(lock.lock_file).unlink()
        lock.release()
