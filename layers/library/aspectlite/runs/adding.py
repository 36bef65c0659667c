"""Adds to earlier results: scores the reviews that are new, and of the others only what would now differ."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import tee
from typing import Any

from aspectlite.aspects import Aspect
from aspectlite.files.columns import SOURCE, Columns
from aspectlite.files.identity import identity, is_distinctive
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import ReviewFile, ReviewRow
from aspectlite.files.rows import parts_of
from aspectlite.files.scored import ScoredFile
from aspectlite.files.stamps import Stamp
from aspectlite.request import Part
from aspectlite.results import Result

Score = Callable[[ReviewFile], Iterator[ScoredRow]]

# The other errors lie in the row, and would only come again.
_PASSING_ERRORS = ("other_language", "not_reached", "too_slow", "part_failed", "internal_error")


def joint_aspects(earlier: ScoredFile, asked: Sequence[Aspect]) -> list[Aspect]:
    """Those asked now, and the earlier ones that are still in the file, each in its old place."""
    recorded = {aspect.name: aspect for aspect in earlier.stamp.aspects} if earlier.stamp else {}
    if earlier.layout == "wide" and (recorded or not earlier.stamp):
        recorded = {name: recorded.get(name, Aspect(name)) for name in earlier.aspects}
    return list((recorded | {aspect.name: aspect for aspect in asked}).values())


class Addition:
    """Gives the earlier rows, brought up to `stamp`, and then the new ones."""

    def __init__(self, earlier: ScoredFile, reviews: ReviewFile | None, stamp: Stamp, score: Score) -> None:
        self._earlier, self._reviews, self._stamp, self._score = earlier, reviews, stamp, score
        self._new = reviews.columns if reviews and reviews.columns.names else earlier.columns
        self._seen: Counter[tuple[bytes, object]] = Counter()
        names = (
            *(earlier.columns.names if earlier.layout else ()),
            *self._new.names,
            *([SOURCE] if reviews else []),
        )
        self.columns = self._new._replace(names=tuple(dict.fromkeys(names)))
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
        if old and old.aspects and not set(had) <= {*old.fingerprints, *self._stamp.fingerprints}:
            return row, had, Result() if is_same_model else row.review | {"aspects": had}  # the row's own
        if not self._stamp.aspects:
            return row, [], Result() if is_same_model and old and not old.aspects else row.review
        current = (
            {name for name, _ in self._stamp.fingerprints.items() & old.fingerprints.items()}
            if old
            else set()
        )
        missing = [one for one in self._stamp.aspects if one.name not in current or one.name not in had]
        return row, list(self._stamp.fingerprints), row.review | {"aspects": missing} if missing else Result()

    def _as_the_new(self, row: ScoredRow, *, rereads: bool) -> ScoredRow:
        """The row as the new ones are laid out. It is noted as seen."""
        new, values = self._new, row.values
        if self._reviews:
            values = {**values, SOURCE: values.get(SOURCE) or self._earlier.columns.file}
            # JSON has the review under "text" and its id under "id", and a clashing name got a prefix.
            stand_ins = {new.text: row.text, new.id: row.result.id}
            cells = {
                name: values.get(f"input_{name}", values.get(name, stand_ins.get(name))) for name in new.names
            }
            key = identity(cells, cells.get(new.id or "") or row.result.id, new)
            self._seen.update([(key, None), (key, values[SOURCE])])
            # The first release read one column of several.
            if rereads and new.headings and (parts := parts_of(cells, new)) and not row.parts:
                values |= {part.column: part.text for part in parts}
                return ScoredRow(
                    row.number, "\n".join(part.text for part in parts), values, Result(row.result.id), parts
                )
        if self._earlier.layout and not row.parts and row.text and self._earlier.columns.text != new.text:
            return row._replace(values=values, parts=(Part(self._earlier.columns.text, row.text),))
        return row._replace(values=values)
