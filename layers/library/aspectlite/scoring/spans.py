"""Widens what the model says of tokens to whole words and phrases."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectlite.scoring.tokens import Tokens
from aspectlite.text.words import WORD

Floats = NDArray[np.float32]


class Word(NamedTuple):
    start: int
    end: int
    tokens: slice
    is_sign: bool  # punctuation, which may lie inside a phrase but never at its edge


class Words:
    def __init__(self, tokens: Tokens, windows: list[slice]) -> None:
        self._tokens = tokens
        self._windows = windows
        self.window_of_token = np.repeat(
            range(len(windows)), [window.stop - window.start for window in windows]
        )

    @cached_property
    def _words(self) -> list[Word]:
        return [
            Word(*word.span(), self._tokens.covering(*word.span()), _is_sign(word[0]))
            for word in WORD.finditer(self._tokens.text, self._tokens.start)
        ]

    @cached_property
    def _bounds(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        firsts = np.array([word.tokens.start for word in self._words])
        return firsts, np.array([word.tokens.stop for word in self._words])

    def terms(self, tags: Floats, threshold: float) -> list[tuple[int, int]]:
        """The aspect terms, from each token's logits for: outside, begins a term, continues one."""
        odds = np.exp(tags - tags.max(axis=1, keepdims=True))
        inside = np.flatnonzero(self._per_word(1 - odds[:, 0] / odds.sum(axis=1)) > threshold)
        begins = (tags[:, 1] > tags[:, 2])[self._bounds[0]]
        return self._join(inside.tolist(), set(np.flatnonzero(begins).tolist()))

    def phrases(self, strengths: Iterable[tuple[int, Floats]], threshold: float) -> list[tuple[int, int]]:
        """The words whose tokens pass the threshold in any of these windows, or else the strongest word."""
        floor = -100.0
        best = np.full(len(self._tokens.ids), floor, np.float32)
        for window, values in strengths:
            best[self._windows[window]] = np.maximum(best[self._windows[window]], values)
        if best.max() == floor:
            return []
        per_word = self._per_word(best)
        if phrases := self._join(np.flatnonzero(per_word > threshold).tolist(), set()):
            return phrases
        per_word[[word.is_sign for word in self._words]] = floor
        return self._join([int(per_word.argmax())], set())

    def _per_word(self, values: Floats) -> NDArray[np.float64]:
        firsts, stops = self._bounds
        sums = np.concatenate([[0.0], np.cumsum(values, dtype=np.float64)])
        return np.asarray((sums[stops] - sums[firsts]) / (stops - firsts))

    def _join(self, chosen: list[int], beginnings: set[int]) -> list[tuple[int, int]]:
        runs: list[list[Word]] = []
        previous = None
        for index in chosen:
            if index - 1 != previous or index in beginnings:
                runs.append([])
            if not self._words[index].is_sign:
                runs[-1].append(self._words[index])
            previous = index
        return [(run[0].start, run[-1].end) for run in runs if run]


def _is_sign(word: str) -> bool:
    # Emoji are not signs: one may be all that carries a verdict.
    return len(word) == 1 and unicodedata.category(word)[0] in "PMC"
