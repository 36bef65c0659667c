"""Counts a run's reviews, rejections and warnings, to tell of them when it ends."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from aspectlite.files.records import ScoredRow

_ROWS_LISTED = 50


class Tally:
    def __init__(self) -> None:
        self.scored = 0
        self.rejected = 0
        self._counts: Counter[tuple[str, str]] = Counter()
        self._rows: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._messages: dict[tuple[str, str], str] = {}

    def counting(self, rows: Iterable[ScoredRow]) -> Iterator[ScoredRow]:
        for row in rows:
            error = row.result.error
            self.rejected += bool(error)
            self.scored += not error
            notices = {("Warning", notice.code): notice for notice in row.result.warnings}
            for kind, notice in (notices | ({("Rejected", error.code): error} if error else {})).items():
                self._counts[kind] += 1
                self._messages.setdefault(kind, notice.message)
                if self._counts[kind] <= _ROWS_LISTED:
                    self._rows[kind].append(row.number)
            yield row

    def lines(self) -> Iterator[str]:
        if not self.scored + self.rejected:
            yield "The input is empty: it holds no reviews."
            return
        rejected = f", rejected {self.rejected:,}" if self.rejected else ""
        yield f"Scored {self.scored:,} review{'' if self.scored == 1 else 's'}{rejected}."
        for kind, count in sorted(self._counts.items()):
            rows = self._rows[kind]
            listed = f"row{'' if count == 1 else 's'} {', '.join(map(str, rows))}"
            more = f" and {count - len(rows):,} more, marked in the output" if count > len(rows) else ""
            yield f"{kind[0]} ({kind[1]}): {listed}{more}."
            yield f"  Row {rows[0]}: {self._messages[kind]}"
