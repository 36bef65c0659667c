"""Folds what was heard of one aspect, under several names or in several passages, into one verdict."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from aspectlite.results import SENTIMENTS, Span, Verdict

_Place = TypeVar("_Place", bound=Span)


def merged(verdicts: Sequence[Verdict], mixed_threshold: float, columns: Sequence[str] = ()) -> Verdict:
    """`columns` are those of the review's parts, in order."""
    if len(verdicts) == 1:
        return verdicts[0]
    name = verdicts[0].aspect
    mentions = _apart((at for verdict in verdicts for at in verdict.mentions), columns)
    speaking = [verdict for verdict in verdicts if verdict.label != "not_mentioned"]
    if not speaking:
        return min(verdicts, key=lambda verdict: verdict.confidence)
    # A name that the text spells outranks one that the same words only imply.
    spelt = {mention.column for mention in mentions}
    speaking = [one for one in speaking if one.mentions or not spelt & _columns_of(one)]
    # A passing, neutral mention under one name says nothing against an opinion under another.
    speaking = [verdict for verdict in speaking if verdict.label != "neutral"] or speaking
    scores = {key: round(fmean(one.scores[key] for one in speaking), 6) for key in speaking[0].scores}
    weaker_side = min(
        max(one.confidence if one.label == "mixed" else one.scores[side] for one in speaking)
        for side in ("positive", "negative")
    )
    evidence = _apart((span for verdict in speaking for span in verdict.evidence), columns)
    if weaker_side >= mixed_threshold:
        return Verdict(name, "mixed", weaker_side, scores, mentions, evidence)
    label = max(SENTIMENTS, key=lambda sentiment: scores[sentiment])
    return Verdict(name, label, scores[label], scores, mentions, evidence)


def _columns_of(verdict: Verdict) -> set[str | None]:
    return {span.column for span in verdict.evidence} or {None}


def _apart(places: Iterable[_Place], columns: Sequence[str]) -> tuple[_Place, ...]:
    """In the review's order, without "battery" where "battery life" covers it."""
    order: dict[str | None, int] = {column: index for index, column in enumerate(columns)}
    kept: list[_Place] = []
    for place in sorted(places, key=lambda place: (order.get(place.column, 0), place.start, -place.end)):
        if not kept or place.column != kept[-1].column or place.start >= kept[-1].end:
            kept.append(place)
    return tuple(kept)
