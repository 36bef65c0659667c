"""Scores with a model that reads a review again for each aspect: a pair classifier, or an NLI model."""

import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, tee
from typing import NamedTuple

from aspectlite.checks import quoted
from aspectlite.errors import InputError
from aspectlite.models.folder import Manifest
from aspectlite.models.graph import Graph
from aspectlite.results import Span, Verdict
from aspectlite.scoring.classifier import Classifier, Pair
from aspectlite.scoring.names import Name
from aspectlite.scoring.questions import questions_for
from aspectlite.scoring.scorer import Question
from aspectlite.scoring.tokens import Tokens
from aspectlite.scoring.verdicts import Reading, Spelling, decide
from aspectlite.text.sentences import sentence_ends
from aspectlite.tokenizer.core import Core

MIN_REVIEW_TOKENS = 8
# Enough to find rows of like length, and few enough that a deadline wastes little finished work.
_PAIRS_SORTED_TOGETHER = 64

Place = tuple[int, int]  # in characters
Stretch = tuple[int, int]  # in tokens


class Plan(NamedTuple):
    """What to read of a review for one aspect."""

    windows: list[Stretch]
    mentions: dict[Place, Stretch]

    def stretches(self) -> list[Stretch]:
        return list(dict.fromkeys([*self.windows, *self.mentions.values()]))


class Asked(NamedTuple):
    name: Name
    second_texts: list[list[int]]
    room: int  # for the review's tokens, beside the longest of those


class Prepared:
    """A review that passed every check, in tokens."""

    def __init__(self, tokens: Tokens, asked: list[Asked]) -> None:
        self.tokens = tokens
        self.asked = asked
        self._windows: dict[int, list[Stretch]] = {}

    def plan(self, aspect: Asked, *, every_window: bool) -> Plan:
        if aspect.room not in self._windows:
            self._windows[aspect.room] = [(run.start, run.stop) for run in self.tokens.windows(aspect.room)]
        windows = self._windows[aspect.room]
        held: dict[Stretch, list[Place]] = {}
        for place in aspect.name.places:
            first = self.tokens.covering(*place).start
            held.setdefault(windows[bisect_right(windows, (first, sys.maxsize)) - 1], []).append(place)
        mentions: dict[Place, Stretch] = {}
        for window, places in held.items():
            # The model gives one verdict a window. To let mentions disagree, read their sentences too.
            sentences = {place: self._sentence(place, window) for place in places}
            mentions |= sentences if len(set(sentences.values())) > 1 else dict.fromkeys(places, window)
        return Plan(windows if every_window or not held else list(held), mentions)

    def _sentence(self, place: Place, window: Stretch) -> Stretch:
        breaks = self._sentence_breaks
        start = breaks[bisect_right(breaks, place[0]) - 1]
        end = breaks[bisect_right(breaks, place[1] - 1)]
        sentence = self.tokens.covering(start, end)
        return max(sentence.start, window[0]), min(sentence.stop, window[1])

    @cached_property
    def _sentence_breaks(self) -> list[int]:
        text = self.tokens.text
        return [0, *sentence_ends(text), len(text)]


class PairScorer:
    reviews_per_call = 8

    def __init__(self, manifest: Manifest, tokenizer: Core, graph: Graph) -> None:
        self._manifest = manifest
        self._tokenizer = tokenizer
        self._classifier = Classifier(manifest.settings, tokenizer, graph)
        self._questions = questions_for(manifest)
        self._knows_absence = "not_mentioned" in manifest.abilities

    def answer(self, questions: Sequence[Question], deadline: float | None) -> Iterator[list[Verdict]]:
        prepared = [self._prepare(question) for question in questions]
        verdicts = self._verdicts(prepared, deadline)
        return (list(islice(verdicts, len(ready.asked))) for ready in prepared)

    def _prepare(self, question: Question) -> Prepared:
        free = self._manifest.limits["window_tokens"] - self._tokenizer.special_count(pair=True)
        asked = []
        for name in question.names or ():
            texts = self._questions.second_texts(name.wording)
            second_texts = [self._tokenizer.encode(text).ids for text in texts]
            room = free - max(map(len, second_texts))
            if room < min(MIN_REVIEW_TOKENS, len(question.tokens.ids)):
                raise InputError(
                    "aspect_too_long",
                    f'{quoted(name.wording)} in "aspects" leaves this model no room for the review. '
                    "Shorten it.",
                )
            asked.append(Asked(name, second_texts, room))
        return Prepared(question.tokens, asked)

    def _verdicts(self, reviews: list[Prepared], deadline: float | None) -> Iterator[Verdict]:
        """A verdict for each aspect of each review. Only a few pairs exist at any time."""

        def plans() -> Iterator[tuple[Prepared, Asked, Plan]]:
            for review in reviews:
                for aspect in review.asked:
                    every_window = self._knows_absence and not aspect.name.aspect.literal
                    yield review, aspect, review.plan(aspect, every_window=every_window)

        ahead, behind = tee(plans())
        pairs = (
            (review.tokens.ids[slice(*stretch)], second_text)
            for review, aspect, plan in ahead
            for stretch in plan.stretches()
            for second_text in aspect.second_texts
        )
        logits = self._logits(pairs, deadline)
        for review, aspect, plan in behind:
            readings = {
                stretch: self._questions.reading(list(islice(logits, len(aspect.second_texts))))
                for stretch in plan.stretches()
            }
            if aspect.name.aspect.literal:
                readings = {stretch: Reading(reading.sentiment) for stretch, reading in readings.items()}
            yield self._decide(review.tokens.text, aspect.name.aspect.name, plan, readings)

    def _logits(self, pairs: Iterator[Pair], deadline: float | None) -> Iterator[list[float]]:
        while some := list(islice(pairs, _PAIRS_SORTED_TOGETHER)):
            yield from self._classifier.logits(some, deadline).tolist()

    def _decide(self, text: str, name: str, plan: Plan, readings: dict[Stretch, Reading]) -> Verdict:
        windows = [readings[window] for window in plan.windows]
        if not self._knows_absence:
            # Such a model calls silence neutral, which must not drown the window that has an opinion.
            windows = [window for window in windows if window.sentiment[2] < 0.5] or windows
        spellings = [
            Spelling(Span(text[slice(*place)], *place), readings[stretch])
            for place, stretch in plan.mentions.items()
        ]
        threshold = self._manifest.mixed_threshold
        return decide(name, windows, spellings, (), threshold, knows_absence=self._knows_absence)
