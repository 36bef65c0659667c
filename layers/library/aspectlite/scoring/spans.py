"""Widens what the model says of tokens to whole words and phrases."""

import unicodedata
from collections.abc import Iterable, Iterator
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
        firsts = np.array([word.tokens.start for word in self._words], np.intp)
        return firsts, np.array([word.tokens.stop for word in self._words], np.intp)

    def terms(self, tags: Floats, threshold: float) -> list[tuple[int, int]]:
        """The aspect terms, from each token's logits for: outside, begins a term, continues one."""
        odds = np.exp(tags - tags.max(axis=1, keepdims=True))
        shares = self._per_word(1 - odds[:, 0] / odds.sum(axis=1), slice(0, len(tags)))
        inside = [index for index, share in shares if share > threshold]
        begins = (tags[:, 1] > tags[:, 2])[self._bounds[0]]
        return self._join(inside, set(np.flatnonzero(begins).tolist()))

    def phrases(self, strengths: Iterable[tuple[int, Floats]], threshold: float) -> list[tuple[int, int]]:
        """The words whose tokens pass the threshold in any of these windows, or else the strongest word."""
        best: dict[int, Floats] = {}
        for window, values in strengths:
            best[window] = np.maximum(best.get(window, values), values)
        # Only those windows' words, or a long review with many terms would take quadratic time.
        per_word = {
            index: value
            for window in sorted(best)
            for index, value in self._per_word(best[window], self._windows[window])
        }
        if phrases := self._join([index for index, value in per_word.items() if value > threshold], set()):
            return phrases
        candidates = [index for index in per_word if not self._words[index].is_sign]
        return self._join([max(candidates, key=per_word.__getitem__)], set()) if candidates else []

    def _per_word(self, values: Floats, tokens: slice) -> Iterator[tuple[int, float]]:
        """The index of each word that begins among these tokens, and the mean of its tokens' values."""
        first, last = np.searchsorted(self._bounds[0], [tokens.start, tokens.stop]).tolist()
        starts, stops = (np.minimum(bound[first:last], tokens.stop) - tokens.start for bound in self._bounds)
        sums = np.concatenate([[0.0], np.cumsum(values, dtype=np.float64)])
        return enumerate(((sums[stops] - sums[starts]) / (stops - starts)).tolist(), start=first)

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
