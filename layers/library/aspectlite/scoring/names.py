"""Prepares the aspects that a caller named: their tokens, and their places in the text."""

from typing import NamedTuple

from aspectlite.errors import InputError
from aspectlite.request import Review
from aspectlite.results import Notice
from aspectlite.text.words import NameFinder
from aspectlite.tokenizer.core import Core

MAX_MENTIONS = 100_000


class Name(NamedTuple):
    ids: list[int]
    places: list[tuple[int, int]]


def read_names(review: Review, tokenizer: Core, token_limit: int) -> tuple[dict[str, Name], list[Notice]]:
    """Each distinct name once, and warnings about those that the model cannot read whole."""
    finder = NameFinder(review.text)
    names: dict[str, Name] = {}
    warnings = []
    mentions = 0
    for index, name in enumerate(review.aspects):
        if name not in names:
            ids = tokenizer.encode(name).ids
            names[name] = Name(ids[:token_limit], finder.find(name))
            if len(ids) > token_limit:
                message = (
                    f'The model read only the first {token_limit} tokens of "aspects"[{index}]. Shorten it.'
                )
                warnings.append(Notice("aspect_cut", message))
            if tokenizer.unknown_id in ids:
                message = f'The model\'s vocabulary cannot spell "aspects"[{index}]. Use another name.'
                warnings.append(Notice("unknown_characters", message))
        mentions += len(names[name].places)
        if mentions > MAX_MENTIONS:
            raise InputError(
                "too_many_mentions",
                f'"text" spells the aspects out more than {MAX_MENTIONS:,} times. Split it.',
            )
    return names, warnings
