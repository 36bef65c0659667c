"""Scores with a one-pass model, which reads each window of a review once for all its aspects."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectlite.models.folder import Manifest
from aspectlite.models.graph import Graph
from aspectlite.results import Span, Verdict
from aspectlite.scoring.lessons import corrected
from aspectlite.scoring.names import Name
from aspectlite.scoring.scorer import Question, check_deadline
from aspectlite.scoring.spans import Words
from aspectlite.scoring.tokens import Tokens
from aspectlite.scoring.verdicts import Reading, Spelling, decide, softmax
from aspectlite.text.words import fold
from aspectlite.tokenizer.core import Core

# Attention's memory grows with the square of a row's length, so many names take several passes.
NAME_TOKENS_PER_PASS = 320

Floats = NDArray[np.float32]

# What is said of a name that a gate dropped. On whole lists, about this share of them is mentioned.
_DROPPED = Reading((1 / 3, 1 / 3, 1 / 3), presence=0.015)


class Heads(NamedTuple):
    """The graph's outputs, a row for each token."""

    verdicts: Floats
    tags: Floats
    queries: Floats
    keys: Floats


class Heard(NamedTuple):
    """The graph's outputs at one name, in one window."""

    verdict: Floats
    query: Floats
    state: Floats | None  # the encoder's last, for teaching; the first release's graphs do not give it


class Hearing(NamedTuple):
    """One window, read for one name."""

    reading: Reading
    spellings: list[Spelling]
    heard: Heard | None  # None if a gate dropped the name


class ReadReview(NamedTuple):
    tokens: Tokens
    words: Words
    windows: list[slice]
    text: Heads  # all windows, end to end
    names: list[dict[int, Heard]]  # for each window, by the name's index, less those that a gate dropped

    def window_of(self, place: tuple[int, int]) -> int:
        return int(self.words.window_of_token[self.tokens.covering(*place).start])

    def span(self, place: tuple[int, int]) -> Span:
        return Span(self.tokens.text[slice(*place)], *place)

    def mean(self, head: Floats, place: tuple[int, int]) -> Floats:
        mean: Floats = head[self.tokens.covering(*place)].mean(axis=0)
        return mean


def lay_out(review: Sequence[int], names: Sequence[Sequence[int]]) -> dict[str, list[int]]:
    """One row for the model. The review has both its special tokens, and its first starts each name."""
    ids, positions, groups = list(review), list(range(len(review))), [0] * len(review)
    for group, name in enumerate(names, start=1):
        ids += [review[0], *name]
        positions += range(len(review), len(review) + len(name) + 1)
        groups += [group] * (len(name) + 1)
    return {"input_ids": ids, "positions": positions, "groups": groups}


class OnePassScorer:
    reviews_per_call = 1  # the graph has no batch dimension; export/one_pass_graph.py says why

    def __init__(self, manifest: Manifest, tokenizer: Core, graph: Graph) -> None:
        self._manifest = manifest
        self._settings = manifest.settings
        self._tokenizer = tokenizer
        self._graph = graph

    def answer(self, questions: Sequence[Question], deadline: float | None) -> Iterator[list[Verdict]]:
        for tokens, names in questions:
            if names is None:
                yield list(self._discovered(self._read(tokens, [], deadline), deadline))
            elif names:
                read = self._read(tokens, names, deadline)
                yield [self._named(read, row, name) for row, name in enumerate(names)]
            else:
                yield []

    @property
    def gives_states(self) -> bool:
        return "states" in self._graph.output_names

    def listen(self, tokens: Tokens, names: list[Name]) -> list[list[tuple[list[int], Hearing]]]:
        """For each name, each window's tokens and what was heard there. No gate drops a name."""
        read = self._read(tokens, names, None, gated=False)
        windows = [tokens.ids[window] for window in read.windows]
        return [list(zip(windows, self._hearings(read, *row), strict=True)) for row in enumerate(names)]

    def _read(
        self, tokens: Tokens, names: list[Name], deadline: float | None, *, gated: bool = True
    ) -> ReadReview:
        passes: dict[int, list[int]] = {0: []}
        for index, end in enumerate(accumulate(len(name.ids) + 1 for name in names)):
            passes.setdefault(end // NAME_TOKENS_PER_PASS, []).append(index)
        windows = tokens.windows(self._manifest.limits["window_tokens"] - 2)
        of_text, of_names = [], []
        for window in windows:
            ids = self._tokenizer.lay_out(tokens.ids[window]).ids
            heard: dict[int, Heard] = {}
            for indexes in passes.values():
                check_deadline(deadline)
                heads, of_some = self._run(ids, [names[index] for index in indexes], gated)
                heard |= {indexes[place]: one for place, one in of_some.items()}
            of_text.append([head[1 : len(ids) - 1] for head in heads])
            of_names.append(heard)
        text = Heads(*map(np.concatenate, zip(*of_text, strict=True)))
        return ReadReview(tokens, Words(tokens, windows), windows, text, of_names)

    def _run(self, review: list[int], names: list[Name], gated: bool) -> tuple[Heads, dict[int, Heard]]:
        row = lay_out(review, [name.ids for name in names])
        droppable = [False, *(gated and not name.places and not name.lesson for name in names)]
        outputs = self._graph.run(row | {"droppable": [droppable[group] for group in row["groups"]]})
        heads, (states, groups) = Heads(*outputs[:4]), outputs[4:] or (None, None)
        places = range(len(names)) if groups is None else (groups[len(review) :].astype(int) - 1).tolist()
        heard = {}
        for at, place in enumerate(places, start=len(review)):
            # Over a long review's windows, every name's state would take hundreds of megabytes.
            state = states[at].copy() if states is not None and (names[place].lesson or not gated) else None
            heard[place] = Heard(heads.verdicts[at], heads.queries[at], state)
        return heads, heard

    def _named(self, read: ReadReview, row: int, name: Name) -> Verdict:
        readings, spellings, questions = [], [], []
        for window, (reading, there, heard) in enumerate(self._hearings(read, row, name)):
            readings.append(reading)
            spellings += there
            if heard and reading.presence > 0.5:
                at_places = (read.mean(read.text.queries, (span.start, span.end)) for span, _ in there)
                queries = [(heard.query + query) / 2 for query in at_places] or [heard.query]
                questions += [(window, query) for query in queries]
        return self._decide(read, name.aspect.name, readings, spellings, questions)

    def _hearings(self, read: ReadReview, row: int, name: Name) -> Iterator[Hearing]:
        places_by_window: dict[int, list[tuple[int, int]]] = {}
        for place in name.places:
            places_by_window.setdefault(read.window_of(place), []).append(place)
        for window, heard in enumerate(names.get(row) for names in read.names):
            if heard is None:
                yield Hearing(_DROPPED, [], None)
                continue
            logits, places = heard.verdict[:3], places_by_window.get(window, [])
            presence = float(bool(places)) if name.aspect.literal else self._presence(heard.verdict.tolist())
            at_places = [read.mean(read.text.verdicts, place)[:3] for place in places]
            if places:
                logits = (logits + np.mean(at_places, axis=0)) / 2
            # The name's verdict picks one side for the whole window; only the places can disagree.
            sides = [logits, *(at_places if len(places) > 1 else [logits] * len(places))]
            readings = [self._reading(side, presence) for side in sides]
            if name.lesson and heard.state is not None:
                shifts = name.lesson.shifts(heard.state, read.tokens.ids[read.windows[window]])
                readings = [corrected(reading, shifts) for reading in readings]
            yield Hearing(readings[0], list(map(Spelling, map(read.span, places), readings[1:])), heard)

    def _discovered(self, read: ReadReview, deadline: float | None) -> Iterator[Verdict]:
        terms: dict[str, list[tuple[int, int]]] = {}
        for place in read.words.terms(read.text.tags, self._settings["term_threshold"]):
            terms.setdefault(fold(read.span(place).text), []).append(place)
        for places in terms.values():
            check_deadline(deadline)
            readings = [self._reading(read.mean(read.text.verdicts, place)[:3]) for place in places]
            spellings = list(map(Spelling, map(read.span, places), readings))
            questions = [(read.window_of(place), read.mean(read.text.queries, place)) for place in places]
            yield self._decide(read, spellings[0].span.text, readings, spellings, questions)

    def _decide(
        self,
        read: ReadReview,
        aspect: str,
        readings: list[Reading],
        spellings: list[Spelling],
        questions: list[tuple[int, Floats]],
    ) -> Verdict:
        """Each question is a window and a query for the words in it that carry the verdict."""
        strengths = ((window, read.text.keys[read.windows[window]] @ query) for window, query in questions)
        evidence = read.words.phrases(strengths, self._settings["evidence_threshold"])
        return decide(
            aspect, readings, spellings, list(map(read.span, evidence)), self._manifest.mixed_threshold
        )

    def _reading(self, logits: Floats, presence: float = 1.0) -> Reading:
        return Reading(softmax(logits.tolist(), self._settings["sentiment_temperature"]), presence)

    def _presence(self, logits: list[float]) -> float:
        """How far the three sentiments together outweigh `not_mentioned`."""
        *sentiments, absent = logits
        top = max(sentiments)
        log_odds = top + math.log(sum(math.exp(logit - top) for logit in sentiments)) - absent
        temperature: float = self._settings["presence_temperature"]
        return (1 + math.tanh(log_odds / temperature / 2)) / 2
