"""Splits a job's input into parts, and holds the two forms of a part: to be scored, and scored."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from aspectlite.errors import InputError
from aspectlite.files.packing import pack_review, unpack_review
from aspectlite.files.records import ScoredRow, to_line
from aspectlite.files.reviews import Columns, ReviewRow

# Splitting and merging must each fit in one call of the function.
MAX_INPUT_BYTES = 2 * 1024**3
MAX_ROWS = 2_000_000
MAX_VERDICTS = 30_000_000

# About 15 seconds for the default model, so that a pair classifier too gets through in a few calls.
_PART_ROWS = 500
_PART_VERDICTS = 2_500
_PART_BYTES = 1_000_000


def split(rows: Iterable[ReviewRow], aspects: int) -> Iterator[list[bytes]]:
    """The lines of each part. The same rows always give the same parts."""
    lines: list[bytes] = []
    size = verdicts = all_verdicts = 0
    for count, row in enumerate(rows, start=1):
        asked = _count_aspects(row) or aspects or 1
        all_verdicts += asked
        if count > MAX_ROWS or all_verdicts > MAX_VERDICTS:
            raise InputError(
                "job_too_large",
                f"A job takes up to {MAX_ROWS:,} rows, and {MAX_VERDICTS:,} rows times aspects. "
                "Cut the file into several.",
            )
        lines.append(_line(row))
        size, verdicts = size + len(lines[-1]), verdicts + asked
        if len(lines) >= _PART_ROWS or verdicts >= _PART_VERDICTS or size >= _PART_BYTES:
            yield lines
            lines, size, verdicts = [], 0, 0
    if lines:
        yield lines


def read_part(content: bytes) -> list[ReviewRow]:
    return list(map(unpack_review, content.splitlines()))


def _line(row: ReviewRow) -> bytes:
    return pack_review(row)


def _count_aspects(row: ReviewRow) -> int:
    own = row.review.get("aspects") if isinstance(row.review, dict) else None
    return len(own) if isinstance(own, list) else 0


@dataclass
class ScoredPart:
    """One object holds it all, so a row cannot be a result in one place and a rejection in another."""

    model: dict[str, str] | None = None
    results: bytearray = field(default_factory=bytearray)
    rejections: bytearray = field(default_factory=bytearray)

    @classmethod
    def parse(cls, content: bytes) -> "ScoredPart":
        model, results, rejections = content.split(b"\f")
        return cls(json.loads(model), bytearray(results), bytearray(rejections))

    def to_bytes(self) -> bytes:
        return b"\f".join([json.dumps(self.model).encode(), self.results, self.rejections])

    def add(self, row: ScoredRow, columns: Columns) -> None:
        lines = self.rejections if row.result.error else self.results
        lines.extend(to_line(row, columns, numbered=True).encode())

    @property
    def scored(self) -> int:
        return self.results.count(b"\n")

    @property
    def rejected(self) -> int:
        return self.rejections.count(b"\n")
