"""Asks about an aspect under its other names too, and folds the answers into one verdict."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import TypeVar

from aspectlite.files.aspect_lists import Aspect
from aspectlite.request import MAX_ASPECTS, parse_review
from aspectlite.results import SENTIMENTS, Result, Span, Verdict
from aspectlite.text.words import NameFinder

_Place = TypeVar("_Place", bound=Span)


def score_under_all_names(
    score_many: Callable[[Iterable[object], list[str]], Iterable[Result]],
    reviews: Iterable[object],
    aspects: Sequence[Aspect],
    mixed_threshold: float,
) -> Generator[Result, None, None]:
    """What `score_many` gives, where an aspect is also heard under its other names."""
    names = [aspect.name for aspect in aspects]
    other_names = {aspect.name: aspect.other_names for aspect in aspects if aspect.other_names}
    waiting: deque[list[list[str]]] = deque()

    def questions() -> Iterator[object]:
        for review in reviews:
            groups = _groups(review, names, other_names) if other_names else []
            waiting.append(groups)
            asked = [name for group in groups for name in group]
            yield review | {"aspects": asked} if asked and isinstance(review, dict) else review

    for result in score_many(questions(), names):
        groups = waiting.popleft()
        yield fold_names(result, groups, mixed_threshold) if groups else result


def _groups(review: object, names: list[str], other_names: dict[str, tuple[str, ...]]) -> list[list[str]]:
    try:
        parsed = parse_review(review, tuple(names))
    except ValueError:  # the Analyzer will make it the row's error
        return []
    return names_to_ask(parsed.text, [Aspect(name, other_names.get(name, ())) for name in parsed.aspects])


def names_to_ask(text: str, aspects: Sequence[Aspect]) -> list[list[str]]:
    """For each aspect, its name and those of its other names that the text spells out.

    Asking all of them would cost time for each, and give each a chance of a false mention.
    """
    finder = NameFinder(text)
    room, groups = MAX_ASPECTS - len(aspects), []
    for name, other_names in aspects:
        spelt = [other for other in other_names if other != name and finder.find(other)][:room]
        room -= len(spelt)
        groups.append([name, *spelt])
    return groups


def fold_names(result: Result, groups: Sequence[Sequence[str]], mixed_threshold: float) -> Result:
    """Given the result for all the names in `groups`, gives a verdict for each group."""
    if result.error:
        return result
    verdicts = iter(result.aspects)
    folded = (_folded(list(islice(verdicts, len(group))), mixed_threshold) for group in groups)
    return replace(result, aspects=tuple(folded))


def _folded(verdicts: list[Verdict], mixed_threshold: float) -> Verdict:
    if len(verdicts) == 1:
        return verdicts[0]
    name, mentions = verdicts[0].aspect, _apart(at for verdict in verdicts for at in verdict.mentions)
    speaking = [verdict for verdict in verdicts if verdict.label != "not_mentioned"]
    if not speaking:
        return replace(verdicts[0], mentions=mentions)
    speaking = [verdict for verdict in speaking if verdict.mentions] or speaking
    # A passing, neutral mention under one name says nothing against an opinion under another.
    speaking = [verdict for verdict in speaking if verdict.label != "neutral"] or speaking
    scores = {key: round(fmean(one.scores[key] for one in speaking), 6) for key in speaking[0].scores}
    weaker_side = min(
        max(one.confidence if one.label == "mixed" else one.scores[side] for one in speaking)
        for side in ("positive", "negative")
    )
    evidence = _apart(span for verdict in speaking for span in verdict.evidence)
    if weaker_side >= mixed_threshold:
        return Verdict(name, "mixed", weaker_side, scores, mentions, evidence)
    label = max(SENTIMENTS, key=lambda sentiment: scores[sentiment])
    return Verdict(name, label, scores[label], scores, mentions, evidence)


def _apart(places: Iterable[_Place]) -> tuple[_Place, ...]:
    """In the text's order, without "battery" where "battery life" covers it."""
    kept: list[_Place] = []
    for place in sorted(places, key=lambda place: (place.start, -place.end)):
        if not kept or place.start >= kept[-1].end:
            kept.append(place)
    return tuple(kept)
