"""The results so far of reviews that may take several calls."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from aspectlite.cloud.bucket import Bucket
from aspectlite.cloud.guard import CRASHED, NOT_REACHED, code_of
from aspectlite.results import Result

Kind = Literal["scored", "rejected", "wordless"]


class Entry(NamedTuple):
    kind: Kind
    line: bytes  # JSON, with its newline


@dataclass
class Draft:
    """Holds only final answers, by the review's place. A review that the service failed stays open."""

    entries: dict[int, Entry] = field(default_factory=dict)
    stamps: list[Any] = field(default_factory=list)  # JSON that says what scored them

    @classmethod
    def parse(cls, content: bytes | None) -> "Draft":
        if content is None:
            return cls()
        head, *lines = content.splitlines(keepends=True)
        stamps, places = json.loads(head)
        return cls({at: Entry(kind, line) for (at, kind), line in zip(places, lines, strict=True)}, stamps)

    def to_bytes(self) -> bytes:
        entries = sorted(self.entries.items())
        head = json.dumps([self.stamps, [(at, entry.kind) for at, entry in entries]])
        return b"".join([head.encode(), b"\n", *(entry.line for _, entry in entries)])

    def open_places(self, total: int) -> list[int]:
        return [at for at in range(total) if at not in self.entries]

    def fill(self, places: Iterable[int], results: Iterable[tuple[Result, Entry]]) -> bool:
        """Tells whether time ran out."""
        for at, (result, entry) in zip(places, results, strict=True):
            if code_of(result) == NOT_REACHED:
                return True
            if result.error != CRASHED:
                self.entries[at] = entry
        return False

    def joined(self, later: "Draft") -> "Draft":
        stamps = self.stamps + [stamp for stamp in later.stamps if stamp not in self.stamps]
        return Draft(later.entries | self.entries, stamps)

    def save(self, bucket: Bucket, key: str) -> None:
        """Adds to what is there, since a second delivery may be at work on the same reviews."""
        bucket.update(key, lambda stored: Draft.parse(stored).joined(self).to_bytes())

    def counts(self) -> Counter[Kind]:
        return Counter(entry.kind for entry in self.entries.values())
