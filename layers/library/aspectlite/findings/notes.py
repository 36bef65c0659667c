"""What was left out of the figures or set aside, in sentences."""

from collections.abc import Iterator

from aspectlite.findings.audit import Audit
from aspectlite.findings.reviews import Reviews
from aspectlite.text.masking import masked

_OUTGROWN = 0.2


def notes_on(reviews: Reviews, audit: Audit, top: int) -> Iterator[str]:
    yield from map(masked, (*_on_rows(reviews), *_on_columns(reviews), *reviews.passed_over))
    yield from _on_checks(audit)
    if partly := sum(not answers.asked.all() for answers in reviews.aspects.values()):
        yield f"Aspects that only some reviews were asked about, whose shares are of those: {partly:,}."
    if len(reviews.aspects) > top:
        yield f"Of {len(reviews.aspects):,} aspects, the first {top:,} are shown. --top sets how many."


def _on_rows(reviews: Reviews) -> Iterator[str]:
    left_out = reviews.left_out
    if left_out.other_language:
        yield f"Reviews in another language, left out of every figure: {left_out.other_language:,}."
    if left_out.wordless:
        yield f"Ratings with no words, left out of every figure: {left_out.wordless:,}."
    if left_out.rejected:
        reasons = ", ".join(f"{rows:,} {code}" for code, rows in sorted(left_out.rejected.items()))
        yield f"Rejected rows, left out of every figure: {left_out.rejected.total():,} ({reasons})."


def _on_columns(reviews: Reviews) -> Iterator[str]:
    dates, periods, ratings = reviews.dates, reviews.periods, reviews.ratings
    for kind, column in ("date", dates), ("rating", ratings):
        if column and (missing := column.values.count(None) - column.set_aside):
            note = f'Reviews with no {kind} in the column "{column.name}": {missing:,}'
            if column.unreadable:
                note += (
                    f' ({len(column.unreadable):,} unreadable, such as "{masked(column.unreadable[0])[:40]}")'
                )
            yield f"{note}."
    if ratings and ratings.set_aside:
        yield f'Ratings of 0, taken to mean "none given" and set aside: {ratings.set_aside:,}.'
    if dates and periods and (strays := periods.of_review.count(-1) - dates.values.count(None)):
        yield f"Reviews dated far from all the others, left out of the trends: {strays:,}."


def _on_checks(audit: Audit) -> Iterator[str]:
    if audit.waiting:
        yield f"Reviews of the random sample that nobody has checked yet: {audit.waiting:,}."
    if audit.absent:
        yield f"Checked reviews that are not in these results, and count for nothing here: {audit.absent:,}."
    if audit.unknown_aspects:
        yield f"Checked aspects that are not in these results: {', '.join(audit.unknown_aspects)}."
    if audit.outgrown.value >= _OUTGROWN:
        yield (
            f"About {audit.outgrown.value:.0%} of the reviews came after the sample was drawn. The corrected "
            "shares take the model to err on them as it did before. --sample draws from them too."
        )
