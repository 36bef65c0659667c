"""A review's tokens: where they lie in the text, and how to share them out among windows."""

import math
import re
from bisect import bisect_left, bisect_right

from aspectlite.errors import InputError
from aspectlite.results import Notice
from aspectlite.text.sentences import sentence_ends
from aspectlite.text.words import first_visible
from aspectlite.tokenizer.core import Core

_WORD_END = re.compile(r"\S(?=\s)")


class Tokens:
    """What lies before `start` is read, but is none of the review's own words."""

    def __init__(self, text: str, tokenizer: Core, start: int = 0) -> None:
        # SentencePiece's normalizer shifts every offset when it deletes the first character.
        skipped = first_visible(text)
        encoding = tokenizer.encode(text[skipped:])
        self.text = text
        self.start = max(start, skipped)
        self.ids: list[int] = encoding.ids
        if not self.ids:
            raise InputError(
                "empty_text", '"text" holds only invisible characters. Give the words of the review.'
            )
        self._starts = [skipped + start for start, _ in encoding.offsets]
        self._ends = [skipped + end for _, end in encoding.offsets]
        self._unknown_id = tokenizer.unknown_id

    def covering(self, start: int, end: int) -> slice:
        """The tokens that overlap these characters; the nearest one if the tokenizer dropped them."""
        first = min(bisect_right(self._ends, start), len(self.ids) - 1)
        return slice(first, max(bisect_left(self._starts, end), first + 1))

    def windows(self, limit: int) -> list[slice]:
        """Runs of at most `limit` tokens, of about equal length, that hold every token once.

        They break between sentences, or between words in a sentence that is too long.
        """
        count = len(self.ids)
        if count <= limit:
            return [slice(0, count)]
        after_sentences, after_words = (
            [bisect_right(self._ends, end) for end in ends]
            for ends in (sentence_ends(self.text), (match.end() for match in _WORD_END.finditer(self.text)))
        )
        windows, start = [], 0
        while count - start > limit:
            even = start + (count - start) / math.ceil((count - start) / limit)
            breaks = (
                _within(after_sentences, start, limit)
                or _within(after_words, start, limit)
                or [start + limit]
            )
            end = min((abs(place - even), place) for place in breaks)[1]
            windows.append(slice(start, end))
            start = end
        return [*windows, slice(start, count)]

    def warnings(self) -> list[Notice]:
        if self._unknown_id not in self.ids:
            return []
        unknown = "".join(
            self.text[start:end]
            for token, start, end in zip(self.ids, self._starts, self._ends, strict=True)
            if token == self._unknown_id
        )
        if 2 * _visible_length(unknown) <= _visible_length(self.text):
            return []
        message = "The model's vocabulary cannot spell most of this text, so its verdicts are unreliable."
        return [Notice("unknown_characters", message)]


def _within(places: list[int], start: int, limit: int) -> list[int]:
    return places[bisect_right(places, start) : bisect_right(places, start + limit)]


def _visible_length(text: str) -> int:
    return sum(map(len, text.split()))
