"""Suggests the aspects that are worth tracking in reviews that nobody has scored."""

import heapq
import itertools
import random
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from aspectlite.aspects import Aspect
from aspectlite.errors import InputError
from aspectlite.findings.reader import Advance, Reader, clauses_of
from aspectlite.findings.terms import Product
from aspectlite.findings.themes import find_themes
from aspectlite.request import Part, parse_review
from aspectlite.text.language import check_language
from aspectlite.text.masking import masked

Item = TypeVar("Item")

_EXAMPLES = 3


class Topic(NamedTuple):
    aspect: Aspect
    reviews: int  # that praise it or complain of it
    complaints: int
    examples: list[str]  # typical clauses, complaints first


def seeded_sample(items: Iterable[Item], size: int | None) -> tuple[list[Item], int]:
    """At most `size` items in random order, the same on every run, and how many there were."""
    chance, places = random.Random(0), itertools.count()
    lots = ((chance.random(), next(places), item) for item in items)
    drawn = heapq.nsmallest(size, lots) if size else sorted(lots)
    return [item for _, _, item in drawn], next(places)


def readable(reviews: Iterable[object], reader: Reader) -> list[tuple[Part, ...]]:
    """The parts, masked, of those reviews that scoring would accept."""
    analyzer, found = reader.analyzer, []
    for given in reviews:
        try:
            review = parse_review({"text": given.get("text")} if isinstance(given, dict) else given)
            check_language(
                review.text, [analyzer.language] if analyzer.language else analyzer.model.languages
            )
        except InputError:
            continue
        found.append(
            tuple(part._replace(text=masked(part.text)) for part in review.parts or [Part("", review.text)])
        )
    return found


class Topics(list[Topic]):
    """Most complaints first."""

    read = 0  # the reviews that were neither faulty nor in another language


def suggest_topics(
    reviews: Iterable[object], reader: Reader, top: int = 20, advance: Advance | None = None
) -> Topics:
    """`reviews` are as for `Analyzer.score_many`. Raises InputError if they have no topic."""
    read = readable(reviews, reader)
    clauses = [clause for place, parts in enumerate(read) for clause in clauses_of(parts, place)]
    tones = dict(zip(clauses, reader.tones(clauses, advance), strict=True))
    complaints, praise = ([one for one in clauses if tones[one] == tone] for tone in ("negative", "positive"))
    product = Product(["\n".join(part.text for part in parts) for parts in read])
    topics = Topics(
        Topic(
            aspect,
            len({clause.review for clause in some}),
            len({clause.review for clause in some if tones[clause] == "negative"}),
            list(
                dict.fromkeys(
                    clause.text for clause in sorted(some, key=lambda one: tones[one] != "negative")
                )
            )[:_EXAMPLES],
        )
        for aspect, some in find_themes(complaints, praise, product, reader, top).found
    )
    if not topics:
        raise InputError(
            "no_topics",
            f"No topic recurs in the {len(read):,} reviews that could be read. "
            "Is --text-column the column with the reviews?",
        )
    topics.sort(key=lambda topic: (-topic.complaints, -topic.reviews, topic.aspect.name))
    topics.read = len(read)
    return topics
