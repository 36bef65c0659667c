"""Turns what the model read in each window and at each mention into one verdict."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from aspectlite.results import SENTIMENTS, Label, Mention, Span, Verdict

Sentiment = tuple[float, float, float]  # positive, negative and neutral, summing to 1


class Reading(NamedTuple):
    """One stretch of a review, read for one aspect."""

    sentiment: Sentiment  # given that the aspect is mentioned there
    presence: float = 1.0  # how likely that is


class Spelling(NamedTuple):
    """A place where the text spells the aspect out."""

    span: Span
    reading: Reading


def softmax(logits: Sequence[float], temperature: float = 1.0) -> Sentiment:
    top = max(logits)
    positive, negative, neutral = (math.exp((logit - top) / temperature) for logit in logits)
    total = positive + negative + neutral
    return positive / total, negative / total, neutral / total


def decide(
    aspect: str,
    windows: Sequence[Reading],
    spellings: Sequence[Spelling],
    evidence: Sequence[Span],
    mixed_threshold: float,
    *,
    knows_absence: bool = True,
) -> Verdict:
    # Silence in one window says nothing against what another says, or a mention that was read by itself.
    if all(window.presence <= 0.5 for window in windows):
        windows = [*windows, *(spelling.reading for spelling in spellings if spelling.reading.presence > 0.5)]
    presence = max(window.presence for window in windows)
    speaking = [window for window in windows if window.presence > 0.5 or window.presence == presence]
    shares = [sum(window.sentiment[side] for window in speaking) / len(speaking) for side in range(3)]
    scores: dict[str, float] = {
        label: round(share * presence, 6) for label, share in zip(SENTIMENTS, shares, strict=True)
    }
    if knows_absence:
        scores["not_mentioned"] = round(1 - presence, 6)

    voices = [*speaking, *(spelling.reading for spelling in spellings)]
    weaker_side = min(max(voice.sentiment[side] * voice.presence for voice in voices) for side in (0, 1))
    label: Label
    if scores.get("not_mentioned", 0.0) >= 0.5:
        label, spellings, evidence = "not_mentioned", (), ()
    else:
        label = "mixed" if weaker_side >= mixed_threshold else _best(shares)
    confidence = round(weaker_side, 6) if label == "mixed" else scores[label]
    mentions = (
        Mention(span.text, span.start, span.end, _best(reading.sentiment)) for span, reading in spellings
    )
    return Verdict(aspect, label, confidence, scores, tuple(mentions), tuple(evidence))


def _best(shares: Sequence[float]) -> Label:
    return SENTIMENTS[shares.index(max(shares))]
