"""What the model is asked about each aspect: a wording in tokens, and the name's places in the text."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from aspectlite.aspects import MAX_ASPECTS, Aspect
from aspectlite.checks import quoted
from aspectlite.errors import InputError
from aspectlite.scoring.lessons import Lesson
from aspectlite.text.words import NameFinder, first_visible, name_key
from aspectlite.tokenizer.core import Core

MAX_MENTIONS = 100_000
_WORDINGS_KEPT = 8192


class Name(NamedTuple):
    aspect: Aspect  # the one that it is asked for
    wording: str
    ids: list[int]
    places: list[tuple[int, int]]
    lesson: Lesson | None = None


class NameReader:
    def __init__(self, tokenizer: Core, token_limit: int | None, lessons: Mapping[str, Lesson]) -> None:
        self._lessons = lessons
        self._tokenizer = tokenizer
        self._token_limit = token_limit or sys.maxsize
        # Callers ask one list of every review.
        self._ids = lru_cache(_WORDINGS_KEPT)(self._encode)

    def check(self, aspects: Sequence[Aspect]) -> None:
        """Raises for an aspect that the model could not read whole."""
        for aspect in aspects:
            for wording in (self._own(aspect)[0], *aspect.other_names):
                self._ids(wording)

    def names(self, aspects: Sequence[Aspect], text: str, start: int) -> list[Name]:
        """Each aspect's own name, and those of its other names that `text` spells out from `start` on.

        Asking all of them would cost time for each, and give each a chance of a false mention.
        """
        finder = NameFinder(text, start)
        names, mentions = [], 0
        for aspect, times in Counter(aspects).items():
            for name in dict.fromkeys((aspect.name, *aspect.other_names)):
                places, is_own = finder.find(name), name == aspect.name
                if places or (is_own and not aspect.literal):
                    wording, lesson = self._own(aspect) if is_own else (name, None)
                    names.append(Name(aspect, wording, self._ids(wording), places, lesson))
                mentions += times * len(places)
                if mentions > MAX_MENTIONS or len(names) > 2 * MAX_ASPECTS:
                    raise InputError(
                        "too_many_mentions",
                        f'"text" spells the aspects out more than {MAX_MENTIONS:,} times, or under more than '
                        f"{2 * MAX_ASPECTS} names. Split it.",
                    )
        return names

    def _own(self, aspect: Aspect) -> tuple[str, Lesson | None]:
        """The wording for the aspect's own name, and its lesson."""
        if self._lessons and (lesson := self._lessons.get(name_key(aspect.name))):
            return lesson.wording, lesson
        return aspect.wording, None

    def _encode(self, wording: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(wording).ids
        if first_visible(wording) == len(wording) or self._tokenizer.unknown_id in ids:
            raise InputError(
                "unreadable_aspect",
                f'The model\'s vocabulary cannot spell {quoted(wording)} in "aspects". '
                "Write it in the model's language.",
            )
        if len(ids) > self._token_limit:
            raise InputError(
                "aspect_too_long",
                f'The aspect that begins {quoted(wording)} in "aspects" has {len(ids)} tokens, with any '
                f"description; this model reads {self._token_limit}. Shorten it.",
            )
        return ids
