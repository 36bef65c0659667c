"""Reads rows from JSON Lines, a whole request, or wherever they lie in a JSON document."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from aspectlite.errors import InputError
from aspectlite.files.nesting import find_records
from aspectlite.files.table import SAMPLE_ROWS, Row, Table
from aspectlite.request import parse_review

MAX_NESTING = 100

_SPACE = re.compile(r"\s*")


def read_json(lines: Iterator[str], *, max_document: int | None = None) -> Table:
    """Goes by the content, since files of either kind go by either name. Only JSON Lines streams."""
    # No string spans lines, so these can only be comments, or the fence of a block copied from a page.
    lines = ("\n" if line.lstrip().startswith(("//", "```")) else line for line in lines)
    head, starts = [], list[str]()
    for line in lines:
        head.append(line)
        starts += [line.strip()] if line.strip() else []
        if len(starts) == 2:
            break
    lines = chain(head, lines)
    rows = _document_rows(_joined(lines, max_document)) if _is_document(starts) else _line_rows(lines)
    sample = []
    for row in islice(rows, SAMPLE_ROWS):
        sample.append(row)
        if "text" in row.values:  # wait no longer on a pipe
            break
    columns = tuple(dict.fromkeys(key for row in sample for key in row.values))
    return Table(columns, chain(sample, rows), is_json=True, nests=True)


def _is_document(starts: list[str]) -> bool:
    """Whether a file that starts with these lines is something other than a review to a line."""
    values = [_parsed(line) for line in starts]
    if values and isinstance(values[0], dict):  # a line may be a whole page of an API's answers
        return _is_request(values[0]) or find_records(values[:1], is_named=len(values) > 1) is not None
    if len(values) == 1:
        return starts[0][0] == "["
    if not values or not isinstance(values[0], InputError):
        return False
    # One broken line before sound ones is still JSON Lines.
    return starts[0][0] == "[" or starts[0][-1] == "[" or isinstance(values[1], InputError)


def _joined(lines: Iterator[str], limit: int | None) -> list[str]:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line)
        if limit is not None and size > limit:
            raise InputError(
                "invalid_json",
                f"The file does not start as JSON Lines, and has over {limit:,} characters. Put one review "
                "on each line, or, if it is one JSON document, end its name in .json.",
            )
    return kept


def _parsed(line: str) -> object:
    """The line's value or an InputError. Joined files and copied lists leave marks and commas behind."""
    try:
        return json.loads(line.removeprefix("\ufeff").rstrip().removesuffix(","))
    except (ValueError, RecursionError) as error:
        return InputError("invalid_json", f"The line is not JSON: {_fault(error)}.")


def _line_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            yield _row(number, _parsed(line))


def _document_rows(lines: list[str]) -> Iterator[Row]:
    text, decoder = "".join(lines), json.JSONDecoder()
    values, position = [], 0
    try:
        # There may be several values, as jq prints them.
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            values.append(value)
    except (ValueError, RecursionError) as error:
        if sum(isinstance(_parsed(line), dict) for line in lines) * 2 >= len(lines):
            return _line_rows(iter(lines))  # JSON Lines after all, whose first lines are broken
        line = f" on line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError("invalid_json", f"The file is not valid JSON{line}: {_fault(error)}.") from None
    if any(map(_is_request, values)) or (reviews := find_records(values)) is None:
        reviews = [review for value in values for review in _reviews(value)]
    return (_row(number, review) for number, review in enumerate(reviews, start=1))


def _fault(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "it nests too deeply, or holds too long a number"
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith(("//", "/*", "#")):
        return "remove the comment"
    if before.endswith(",") and after.startswith(("]", "}")):
        return "remove the comma after the last item"
    return f"{error.msg.removesuffix(' at')} at column {error.colno}"


def _is_request(value: object) -> bool:
    if (
        not isinstance(value, dict)
        or "text" in value
        or not isinstance(reviews := value.get("reviews"), list)
    ):
        return False
    return (
        "aspects" in value
        or not reviews
        or any(not isinstance(one, dict) or "text" in one for one in reviews)
    )


def _reviews(value: Any) -> list[object]:
    if not _is_request(value):
        return value if isinstance(value, list) else [value]
    aspects = parse_review(value | {"text": "unread"}).aspects  # also catches a slip for "aspects"
    if not aspects:
        return list(value["reviews"])
    reviews = ({"text": review} if isinstance(review, str) else review for review in value["reviews"])
    return [
        review | {"aspects": [one.to_json() for one in aspects]} if _takes_aspects(review) else review
        for review in reviews
    ]


def _takes_aspects(review: object) -> bool:
    if not isinstance(review, dict) or review.get("aspects") is not None:
        return False
    try:
        parse_review({**review, "text": "unread", "id": None})
    except InputError:
        return False  # adding the key would hide the review's own misspelt one
    return True


def _nests_too_deeply(value: object) -> bool:
    level: list[Any] = [value]
    for _ in range(MAX_NESTING):
        inside = (one.values() if isinstance(one, dict) else one for one in level)
        if not (level := [item for item in chain.from_iterable(inside) if isinstance(item, dict | list)]):
            return False
    return True


def _row(number: int, value: object) -> Row:
    if isinstance(value, dict):
        if _nests_too_deeply(value):
            message = f"The row nests more than {MAX_NESTING} levels deep. Flatten it."
            return Row(number, {}, InputError("invalid_json", message))
        return Row(number, value)
    if isinstance(value, InputError):
        return Row(number, {}, value)
    if isinstance(value, str):
        return Row(number, {"text": value})
    found = "null" if value is None else type(value).__name__
    return Row(number, {}, InputError("wrong_type", f"A row must be an object or a string, not {found}."))
