"""Finds the unhappy reviews that no aspect explains, and what they say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from aspectlite.aspects import Aspect
from aspectlite.findings.figures import Figure, Frame, Scope, Subject
from aspectlite.findings.reader import Clause, Reader, clauses_of
from aspectlite.findings.reviews import Flags, Places, Review, Reviews
from aspectlite.findings.terms import Product
from aspectlite.findings.themes import find_themes
from aspectlite.results import Span, Verdict

_CLAUSES_READ = 2_500  # different ones; about half a minute
_MOST_THEMES = 10
_FEWEST = 3, 5  # reviews in a theme, among few and among many


@dataclass(frozen=True, eq=False)
class Gap(Subject):
    aspect: Aspect  # to add to the list
    example: str


@dataclass(frozen=True)
class Gaps:
    """A review is unhappy if its rating is low or, with no rating, if it complains of anything."""

    unexplained: Figure  # of the unhappy reviews
    read: int  # all the reviews, or a random part if that would take long; the next figures count only those
    themes: list[Gap]  # a review may be in several
    bare: Figure  # verdicts with no reason, such as "worst app"
    scattered: Figure  # the rest


def low_ratings(reviews: Reviews) -> Flags:
    """One or two of five, up to four of ten, or a thumb down."""
    return reviews.stars <= 0.45 * (reviews.ratings.top if reviews.ratings else 0)


def find_gaps(reviews: Reviews, explained: Flags, frame: Frame, product: Product, reader: Reader) -> Gaps:
    low, unrated = low_ratings(reviews), np.isnan(reviews.stars)
    everyone, in_doubt = np.arange(len(reviews.all)), ~explained & (low | unrated)
    clauses, read = _as_many_as_time_allows(reviews.all, np.flatnonzero(in_doubt).tolist())
    tones = dict(zip(clauses, reader.tones(clauses), strict=True))
    complaints = [one for one in clauses if tones[one] == "negative"]
    # With one star, a calm "it asks for my PIN twice" is a complaint too.
    calm = low & ~np.isin(everyone, _places(complaints))
    complaints += [one for one in clauses if tones[one] == "neutral" and calm[one.review]]
    found, bare = find_themes(complaints, [], product, reader, _MOST_THEMES)

    unhappy = low | (unrated & (explained | np.isin(everyone, _places(complaints))))
    if (in_doubt & unrated)[read:].any():  # then who is unhappy is known only of those read
        unhappy[read:] = False
    unexplained = np.flatnonzero(unhappy & ~explained)
    scope = Scope(frame, None, everyone < read, _marking(complaints))

    # Among many reviews, three that are somewhat alike are mostly chance.
    fewest = np.clip(len(unexplained) // 15, *_FEWEST)
    found = [theme for theme in found if len(_places(theme.clauses)) >= fewest]
    themes = [
        Gap(
            **vars(replace(scope, verdicts=_marking(some)).subject(aspect.name, _places(some))),
            aspect=aspect,
            example=some[0].text,
        )
        for aspect, some in found
    ]
    only_bare = np.setdiff1d(_places(bare), _places(set(complaints) - set(bare)))
    grouped = _places(clause for theme in found for clause in theme.clauses)
    scattered = np.setdiff1d(unexplained[unexplained < read], np.union1d(only_bare, grouped))
    return Gaps(
        scope.figure("unhappy, under no aspect", unexplained, int(unhappy.sum())),
        read,
        themes,
        scope.figure("bare verdicts", only_bare),
        scope.figure("under no aspect and in no group", scattered),
    )


def _as_many_as_time_allows(reviews: Sequence[Review], places: Iterable[int]) -> tuple[list[Clause], int]:
    """The clauses of those reviews, and the place before which all were taken."""
    clauses: list[Clause] = []
    different: set[str] = set()
    for place in places:
        if len(different) >= _CLAUSES_READ:
            return clauses, place
        its = clauses_of((part for _, part in reviews[place].shown_parts()), place)
        clauses += its
        different.update(clause.text for clause in its)
    return clauses, len(reviews)


def _places(clauses: Iterable[Clause]) -> Places:
    return np.array(sorted({clause.review for clause in clauses}), np.intp)


def _marking(clauses: Sequence[Clause]) -> dict[int, Verdict]:
    """For each review, a verdict whose evidence is the first of its clauses here."""
    spans = {one.review: Span(one.text, one.start, one.start + len(one.text)) for one in reversed(clauses)}
    return {place: Verdict("", "negative", 1.0, {}, (), (span,)) for place, span in spans.items()}
