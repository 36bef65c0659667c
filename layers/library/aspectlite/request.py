"""Checks requests and reviews, and holds their limits. Everything here is cheap and precedes tokenizing."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aspectlite.aspects import Aspect, parse_aspects
from aspectlite.checks import check_string, closest, quoted, wrong_type
from aspectlite.errors import InputError
from aspectlite.results import ReviewId
from aspectlite.text.language import ANY, parse_language
from aspectlite.text.words import first_visible

MAX_TEXT_CHARACTERS = 200_000
MAX_PARTS = 100
MAX_HEADING_CHARACTERS = 1_000
MAX_ID_CHARACTERS = 1_000
MAX_REVIEWS = 10_000

_REQUEST_FIELDS = ("reviews", "aspects", "language", "id")


class Part(NamedTuple):
    """One cell of a review that spans several. A `heading`, such as "Cons", says how to take it."""

    column: str
    text: str
    heading: str = ""


@dataclass(frozen=True)
class Review:
    """A review that passed every check. No aspects means: find them. No language: the model's own."""

    text: str  # with `parts`, theirs joined
    aspects: tuple[Aspect, ...]
    id: ReviewId | None = None
    language: str | None = None
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True)
class Request:
    """A request that is sound as a whole. Its reviews are checked one by one, when they are scored."""

    reviews: Sequence[object]
    aspects: tuple[Aspect, ...] = ()
    id: ReviewId | None = None
    language: str | None = None


def parse_request(body: object) -> Request:
    if not isinstance(body, Mapping):
        raise wrong_type("The request", 'an object with "reviews" or "text"', body)
    if "reviews" not in body and "text" in body:
        # An export's own "language" field tells of the review, not of the model.
        return Request([body], id=sound_id(body), language=ANY if body.get("language") == ANY else None)
    for key in body:
        if key not in _REQUEST_FIELDS:
            hint = closest([key], (*_REQUEST_FIELDS, "text"))
            fix = 'It takes "reviews", "aspects", "language" and "id", or "text" in place of "reviews".'
            if hint and hint[0] != hint[1]:
                fix = f'Did you mean "{hint[1]}"?'
            raise InputError("unknown_field", f"The request has an unknown field {quoted(key)}. {fix}")
    if "reviews" not in body:
        raise InputError("missing_field", 'The request needs "reviews", a list, or "text" for one review.')
    reviews = body["reviews"]
    if not isinstance(reviews, list | tuple):
        raise wrong_type('"reviews"', "a list", reviews)
    if len(reviews) > MAX_REVIEWS:
        raise InputError(
            "too_many_reviews",
            f'"reviews" holds {len(reviews):,} reviews; the limit is {MAX_REVIEWS:,}. Send several requests.',
        )
    aspects, language = parse_aspects(body.get("aspects")), parse_language(body.get("language"))
    return Request(reviews, aspects, _parse_id(body.get("id")), language)


def check_many(reviews: object) -> None:
    if isinstance(reviews, str | bytes | Mapping) or not isinstance(reviews, Iterable):
        raise InputError("wrong_type", '"reviews" must be a list or other iterable. For one, use score().')


def parse_review(
    review: object, default_aspects: tuple[Aspect, ...] = (), language: str | None = None
) -> Review:
    """Checks a text, or a mapping with `text` and perhaps `id` and `aspects`.

    Other fields are ignored, since exports carry ratings and dates, unless one looks like a slip for
    `aspects`: ignoring that would answer another question than the one asked.
    """
    if isinstance(review, InputError):  # a reader's stand-in for a row that it could not parse
        raise review
    if isinstance(review, Review):
        return review
    if isinstance(review, str):
        return Review(parse_text(review), default_aspects, language=language)
    if not isinstance(review, Mapping):
        raise wrong_type("A review", 'a string or an object with "text"', review)
    if "text" not in review:
        hint = closest(review, ["text"])
        fix = f"Rename {quoted(hint[0])} to it." if hint else "Add it."
        raise InputError("missing_text", f'The review has no "text" field. {fix}')
    if "aspects" not in review and (hint := closest(review, ["aspects"])):
        raise InputError("unknown_field", f'Unknown field {quoted(hint[0])}. Did you mean "aspects"?')
    aspects = default_aspects if review.get("aspects") is None else parse_aspects(review["aspects"])
    text, parts = review["text"], tuple[Part, ...]()
    if isinstance(text, list | tuple) and text:
        parts = _parse_parts(text)
        text = "\n".join(part.text for part in parts)
    return Review(parse_text(text), aspects, _parse_id(review.get("id")), language, parts)


def parse_text(text: object) -> str:
    if text is None:
        raise InputError("missing_text", '"text" is null. Give the review as a string.')
    if not isinstance(text, str):
        raise wrong_type('"text"', "a string", text)
    check_string('"text"', text, MAX_TEXT_CHARACTERS, "text_too_long")
    if first_visible(text) == len(text):
        raise InputError("empty_text", '"text" is empty. Give the words of the review, or leave it out.')
    return text


def _parse_parts(parts: Sequence[object]) -> tuple[Part, ...]:
    if len(parts) > MAX_PARTS:
        raise InputError("text_too_long", f'"text" has {len(parts):,} parts; the limit is {MAX_PARTS}.')
    parsed = []
    for index, part in enumerate(parts):
        match part:
            case {"column": str(column), "text": str(text), **rest} if isinstance(
                heading := rest.get("heading", ""), str
            ):
                heading = heading.strip()
            case _:
                raise wrong_type('"text"', 'a string, or a list of objects with "column" and "text"', parts)
        for key, value in ("column", column), ("heading", heading):
            check_string(f'"text"[{index}]."{key}"', value, MAX_HEADING_CHARACTERS, "text_too_long")
        if first_visible(text) < len(text):
            parsed.append(Part(column, text, heading))
    return tuple(parsed)


def sound_id(review: object) -> ReviewId | None:
    """The review's id if it is safe to send back, even when the rest of the review is not."""
    if isinstance(review, Review):
        return review.id
    try:
        return _parse_id(review.get("id")) if isinstance(review, Mapping) else None
    except InputError:
        return None


def _parse_id(value: object) -> ReviewId | None:
    if isinstance(value, str):
        check_string('"id"', value, MAX_ID_CHARACTERS, "id_too_long")
        return value
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise wrong_type('"id"', "a string or a finite number", value)
