"""Cuts reviews into parts, from which they come back whole."""

import gzip
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from aspectlite.cloud.ahead import map_ahead
from aspectlite.errors import InputError
from aspectlite.files.packing import pack_review, unpack_review
from aspectlite.files.reviews import ReviewFile, ReviewRow
from aspectlite.jobs.job import Job, Status

# Splitting and merging must each fit in one call of the function.
MAX_INPUT_BYTES = 2 * 1024**3
MAX_ROWS = 2_000_000
MAX_VERDICTS = 30_000_000
CALLS_AT_ONCE = 16

# About 15 seconds for the default model, so that a pair classifier too gets through in a few calls.
_PART_ROWS = 500
_PART_VERDICTS = 2_500
_PART_BYTES = 1_000_000


@dataclass
class Parts:
    """Iterate once for each part's bytes; the counts are then right. The same rows give the same parts."""

    file: ReviewFile
    aspects: int
    count: int = 0
    rows: int = 0
    has_own_aspects: bool = False

    def __iter__(self) -> Iterator[bytes]:
        for lines in self._lines():
            self.count += 1
            yield gzip.compress(b"".join(lines), compresslevel=1, mtime=0)

    def running(self, status: Status) -> Status:
        columns = self.file.columns.to_json()
        return replace(status, state="running", columns=columns, rows=self.rows, parts=self.count)

    def _lines(self) -> Iterator[list[bytes]]:
        lines: list[bytes] = []
        size = verdicts = all_verdicts = 0
        for self.rows, row in enumerate(self.file, start=1):  # noqa: B020
            own = row.review.get("aspects") if isinstance(row.review, dict) else None
            self.has_own_aspects |= own is not None
            asked = max(len(own) if isinstance(own, list) else 0, self.aspects, 1)
            all_verdicts += asked
            if self.rows > MAX_ROWS or all_verdicts > MAX_VERDICTS:
                raise too_large(f"{MAX_ROWS:,} rows, and {MAX_VERDICTS:,} rows times aspects")
            lines.append(pack_review(row))
            size, verdicts = size + len(lines[-1]), verdicts + asked
            if len(lines) >= _PART_ROWS or verdicts >= _PART_VERDICTS or size >= _PART_BYTES:
                yield lines
                lines, size, verdicts = [], 0, 0
        if lines:
            yield lines


def store_parts(job: Job, parts: Iterable[bytes]) -> None:
    list(
        map_ahead(
            lambda part: job.bucket.write(job.part_key(part[0]), part[1]), enumerate(parts), CALLS_AT_ONCE
        )
    )


def read_part(job: Job, part: int) -> list[ReviewRow]:
    content = job.read(job.part_key(part))
    lines = content if content.startswith(b"[") else gzip.decompress(content)  # the first release's are plain
    return list(map(unpack_review, lines.splitlines()))


def check_size(size: int) -> None:
    if size > MAX_INPUT_BYTES:
        raise too_large(f"{MAX_INPUT_BYTES:,} bytes, and this has {size:,}")


def too_large(limit: str) -> InputError:
    return InputError("job_too_large", f"A job takes up to {limit}. Cut the input into several.")
