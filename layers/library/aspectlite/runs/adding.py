"""Adds to earlier results: scores the reviews that are new, and of the others only what would now differ."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice, tee
from typing import Any

from aspectlite.aspects import Aspect
from aspectlite.files.columns import SOURCE, Columns
from aspectlite.files.identity import identity, is_distinctive
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReviewFile, ReviewRow
from aspectlite.files.rows import parts_of
from aspectlite.files.scored import ScoredFile
from aspectlite.files.stamps import Stamp
from aspectlite.files.table import SAMPLE_ROWS, is_blank
from aspectlite.request import Part
from aspectlite.results import Result

Score = Callable[[ReviewFile], Iterator[ScoredRow]]

# The other errors lie in the row, and would only come again.
_PASSING_ERRORS = ("other_language", "not_reached", "too_slow", "part_failed", "internal_error")


def with_its_aspects(earlier: ScoredFile) -> tuple[ScoredFile, dict[str, Aspect]]:
    """The file, still unread, and the list that it was scored for, less any aspect whose columns are gone."""
    recorded = {aspect.name: aspect for aspect in earlier.stamp.aspects} if earlier.stamp else {}
    if earlier.layout == "wide" and (recorded or not earlier.stamp):
        return earlier, {name: recorded.get(name, Aspect(name)) for name in earlier.aspects}
    if earlier.stamp:
        return earlier, recorded
    # The first release recorded no list, but where there was one, every review has it.
    first = list(islice(earlier, SAMPLE_ROWS))
    lists = [[one.aspect for one in row.result.aspects] for row in first if not row.result.error]
    shared = lists[0] if lists and all(set(names) == set(lists[0]) for names in lists) else []
    return replace(earlier, rows=chain(first, earlier)), {name: Aspect(name) for name in shared}


class Addition:
    """Gives the earlier rows, brought up to `stamp`, and then the new ones."""

    def __init__(self, earlier: ScoredFile, reviews: ReviewFile | None, stamp: Stamp, score: Score) -> None:
        self._earlier, self._reviews, self._stamp, self._score = earlier, reviews, stamp, score
        self._new = reviews.columns if reviews and reviews.columns.names else earlier.columns
        self._seen: Counter[tuple[bytes, object]] = Counter()
        names = dict.fromkeys((*self._new.names, SOURCE) if reviews else self._new.names)
        self.columns = self._new._replace(names=tuple(names))
        self.kept = self.updated = self.already_there = 0

    def earlier_rows(self) -> Iterator[ScoredRow]:
        rows, asked = tee(map(self._plan, self._earlier))
        questions = ReviewFile(Columns(), (ReviewRow(row.number, {}, review) for row, _, review in asked))
        for answered, (row, names, review) in zip(self._score(questions), rows, strict=True):
            self.kept += isinstance(review, Result)
            self.updated += not isinstance(review, Result)
            result = row.result if isinstance(review, Result) else answered.result
            if names and not result.error:
                verdicts = {one.aspect: one for one in (*row.result.aspects, *result.aspects)}
                result = replace(result, aspects=tuple(verdicts[name] for name in names))
            yield row._replace(result=replace(result, id=row.result.id))

    def new_rows(self) -> Iterator[ScoredRow]:
        """Once `earlier_rows` are through."""
        if self._reviews:
            yield from self._score(replace(self._reviews, rows=self._unseen(self._reviews)))

    def _unseen(self, reviews: ReviewFile) -> Iterator[ReviewRow]:
        for row in reviews:
            source = row.values.get(SOURCE, self._new.file)
            key = identity(row.values, row.id, self._new)
            # With no id and no date, a row was seen only if it was in a file of this name, which has grown.
            sources = [None] if is_distinctive(row.values, row.id, self._new) else [source, ""]
            if found := next(((key, one) for one in sources if self._seen[key, one] > 0), None):
                self._seen[found] -= 1
                self.already_there += 1
            else:
                yield row._replace(values=row.values | {SOURCE: source})

    def _plan(self, row: ScoredRow) -> tuple[ScoredRow, list[str], dict[str, Any] | Result]:
        """The row, the aspects that it is to have, and what to ask for that: a blank Result if nothing."""
        old = self._earlier.stamp
        old = old if old and row.scored_with == old.key else None
        row = self._as_the_new(row, rereads=old is None)
        if row.is_wordless or (row.result.error and row.result.error.code not in _PASSING_ERRORS):
            return row, [], Result()
        had = [verdict.aspect for verdict in row.result.aspects]
        is_same_model = old is not None and old.model == self._stamp.model and not row.result.error
        if self._has_its_own(row, old):
            return row, had, Result() if is_same_model else row.review | {"aspects": had}
        if not self._stamp.aspects:
            return row, [], Result() if is_same_model and old and not old.aspects else row.review
        now, then = self._stamp.fingerprints, old.fingerprints if old else {}
        missing = [
            one for one in self._stamp.aspects if one.name not in had or now[one.name] != then.get(one.name)
        ]
        return row, list(now), row.review | {"aspects": missing} if missing else Result()

    def _has_its_own(self, row: ScoredRow, old: Stamp | None) -> bool:
        """Whether its aspects came with the row, and were neither listed nor discovered."""
        if old and old.aspects:
            listed = {*old.fingerprints, *self._stamp.fingerprints}
            return any(one.aspect not in listed for one in row.result.aspects)
        return not self._stamp.aspects and any(one.label == "not_mentioned" for one in row.result.aspects)

    def _as_the_new(self, row: ScoredRow, *, rereads: bool) -> ScoredRow:
        """The row with its columns named as the new ones are. It is noted as seen."""
        new = self._new
        if self._reviews:
            given = {f"input_{name}": name for name in new.names if name not in row.values}
            values = {given.get(name, name): cell for name, cell in row.values.items()}
            values[SOURCE] = values.get(SOURCE) or self._earlier.columns.file
            # JSON has the review under "text", and its id under "id".
            cells = {new.text: row.text, new.id or "": row.result.id} | values
            said = {part.column for part in row.parts}
            if said & new.texts.keys() and new.text not in said and cells[new.text] == row.text:
                del cells[new.text]  # only the other parts, joined
            row = row._replace(values=(values := self._earlier.columns.lent(values, new)))
            key = identity(cells, None if is_blank(id_ := cells[new.id or ""]) else id_, new)
            self._seen.update([(key, None), (key, values[SOURCE])])
            # The first release read one column of several.
            if rereads and new.headings and not row.parts and (parts := parts_of(cells, new)):
                values |= {part.column: part.text for part in parts}
                text = "\n".join(part.text for part in parts)
                return ScoredRow(row.number, text, values, Result(row.result.id), parts)
        if self._earlier.layout and row.text and not row.parts and str(row.values.get(new.text)) != row.text:
            column = next(name for name, cell in row.values.items() if str(cell) == row.text)
            return row._replace(parts=(Part(column, row.text),))
        return row
