"""Counts a run's reviews, rejections and warnings, to tell of them when it ends."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from aspectlite.errors import InputError
from aspectlite.files.columns import SOURCE
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReviewFile

_ROWS_LISTED = 50
_MESSAGE_SHOWN = 400


class Tally:
    def __init__(self, reviews: ReviewFile | None = None) -> None:
        self.scored = self.rejected = self.wordless = 0
        # When adding: the earlier rows that stayed, those scored again, and the input's that were among them.
        self.kept = self.updated = self.already_there = 0
        self._duplicates = reviews.duplicates if reviews else Counter[str]()
        self._has_words = False
        self._counts: Counter[tuple[str, str]] = Counter()
        self._rows: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._messages: dict[tuple[str, str], str] = {}

    def counting(self, rows: Iterable[ScoredRow]) -> Iterator[ScoredRow]:
        for row in rows:
            if row.is_wordless:
                self.wordless += 1
            else:
                self._count(row)
            yield row

    def of_reviews(self, rows: Iterable[ScoredRow]) -> Iterator[ScoredRow]:
        """As `counting`, but raises at the end if no row held a review."""
        yield from self.counting(rows)
        self.require_reviews()

    def require_reviews(self) -> None:
        if not self._has_words:
            found = " ".join(line.strip() for line in self._faults())
            rated = f"Rows with a rating and no words: {self.wordless:,}. " * bool(self.wordless)
            raise InputError("no_reviews", f"The input holds no review. {rated}{found}".strip())

    def _count(self, row: ScoredRow) -> None:
        error = row.result.error
        self.rejected += bool(error)
        self.scored += not error
        self._has_words |= not error or (bool(row.text.strip()) and error.code != "wrong_type")
        notices = {("Warning", notice.code): notice for notice in row.result.warnings}
        for kind, notice in (notices | ({("Rejected", error.code): error} if error else {})).items():
            self._counts[kind] += 1
            self._messages.setdefault(kind, notice.message[:_MESSAGE_SHOWN])
            if self._counts[kind] <= _ROWS_LISTED:
                source = row.values.get(SOURCE)
                self._rows[kind].append(f"{row.number} of {source}" if source else str(row.number))

    def lines(self) -> Iterator[str]:
        is_added = self.kept or self.updated
        rejected = f", rejected {self.rejected:,}" if self.rejected else ""
        counts = {
            "Rows with a rating and no words": self.wordless,
            "Left out, as also in an earlier file": self._duplicates.total(),
            "Already in the results": self.already_there,
            "Earlier rows kept as they were": self.kept,
            "Earlier rows scored for new or changed aspects": self.updated,
        }
        others = "".join(f" {name}: {count:,}." for name, count in counts.items() if count)
        reviews = f"{'new ' * bool(is_added)}review{'s' * (self.scored != 1)}"
        yield f"Scored {self.scored:,} {reviews}{rejected}.{others}"
        yield from self._faults()

    def _faults(self) -> Iterator[str]:
        for kind, count in sorted(self._counts.items()):
            rows = self._rows[kind]
            listed = f"row{'' if count == 1 else 's'} {', '.join(rows)}"
            more = f" and {count - len(rows):,} more, marked in the output" if count > len(rows) else ""
            yield f"{kind[0]} ({kind[1]}): {listed}{more}."
            yield f"  Row {rows[0]}: {self._messages[kind]}"
