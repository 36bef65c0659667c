"""The small checks that requests and aspects share."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from aspectlite.errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_string(field: str, value: str, limit: int, code: str) -> None:
    if len(value) > limit:
        raise InputError(code, f"{field} has {len(value):,} characters; the limit is {limit:,}. Shorten it.")
    if found := _SURROGATE.search(value):
        raise InputError(
            "invalid_unicode",
            f"{field} has a lone surrogate at index {found.start()}, as from a cut emoji or bytes that "
            "are not UTF-8. Remove it, or save the text as UTF-8.",
        )


def closest(keys: Iterable[object], fields: Sequence[str]) -> tuple[object, str] | None:
    """The first key that looks like one of the fields, and that field."""
    for key in keys:
        if matches := get_close_matches(str(key)[:40].strip().lower(), fields, n=1, cutoff=0.75):
            return key, matches[0]
    return None


def quoted(key: object) -> str:
    # ASCII only: a lone surrogate in a message would end the Lambda runtime.
    return f'"{ascii(str(key)[:40])[1:-1]}"'


def wrong_type(field: str, expected: str, value: object) -> InputError:
    found = "null" if value is None else type(value).__name__
    return InputError("wrong_type", f"{field} must be {expected}, not {found}.")
