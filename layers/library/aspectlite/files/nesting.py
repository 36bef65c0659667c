"""Finds the reviews in nested JSON, and gives their fields dotted names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from aspectlite.files import headers
from aspectlite.files.table import plain

PARENT = "parent."  # before the fields of what holds the reviews, such as their product

_MAX_DEPTH = 12
_JUDGED = 50  # records of each collection
_EACH = "*"
# Of each, the most telling comes first.
_QUESTION_KEYS = ("questiontext", "questiontitle", "question", "prompt", "field", "questionid")
_NAME_KEYS = ("title", "text", "label", "name", "ref", "id")

Path = tuple[str, ...]


def find_records(values: Sequence[object], *, is_named: bool = False) -> list[object] | None:
    """The members of the list or keyed object that holds the reviews, or None if `values` are the reviews.

    With `is_named`, only a collection whose fields are named as reviews' are will do.
    """
    if len(values) == 1 and (rows := _transposed(values[0])):
        return rows
    if any(isinstance(value, dict) and not isinstance(value.get("text", {}), dict) for value in values):
        return None
    found: defaultdict[Path, list[object]] = defaultdict(list)
    for value in values:
        for path, record in _collected(value, (), {}):
            found[path].append(record)
    tops = [value for value in values if isinstance(value, dict) and not _is_keyed(value)]
    fits = {path: _fit(path, records) for path, records in found.items()}
    best = max(fits, key=fits.__getitem__, default=None)
    if best is None or (is_named and not fits[best][0]) or (tops and _fit((), tops)[:2] > fits[best][:2]):
        return None
    if not fits[best][0] and tops and _fit((), tops)[-1] > fits[best][-1]:
        return None
    return found[best]


def _transposed(value: object) -> list[object]:
    """The rows of a table in two forms that pandas writes: by column, or with its names apart."""
    match value:
        case {"columns": [str(), *_] as names, "data": [list(), *_] as data}:
            return [
                dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row
                for row in data
            ]
    if not isinstance(value, dict) or not value or not all(isinstance(one, dict) for one in value.values()):
        return []
    rows, *others = value.values()
    if not all(key.isdecimal() and not isinstance(cell, dict) for key, cell in rows.items()):
        return []
    is_table = all(one.keys() == rows.keys() for one in others)
    return [{name: column[row] for name, column in value.items()} for row in rows] if is_table else []


def _collected(value: object, path: Path, around: Mapping[str, object]) -> Iterator[tuple[Path, object]]:
    """Each member of each collection. `around` are the fields of those that hold it, such as its product."""
    if len(path) > _MAX_DEPTH:
        return
    if isinstance(value, list):
        members: list[tuple[str | None, object]] = [(None, member) for member in value]
    elif isinstance(value, dict) and _is_keyed(value):
        members = list(value.items())
    elif isinstance(value, dict):
        if _EACH in path:
            around = {
                **around,
                **{PARENT + key: one for key, one in value.items() if not isinstance(one, dict | list)},
            }
        for key, inner in value.items():
            is_form = (_EACH in path or "answer" in key.lower()) and _answers(inner)
            if isinstance(inner, dict | list) and not (key == "aspects" or headers.is_reply(key) or is_form):
                yield from _collected(inner, (*path, key), around)
        return
    else:
        return
    for key, member in members:
        if isinstance(member, dict):
            own = {} if key is None else {"key" if "id" in member else "id": key}
            yield (*path, _EACH), {**own, **member, **around}
        elif not isinstance(member, list):
            yield (*path, _EACH), member
        yield from _collected(
            member, (*path, _EACH), around if key is None else {**around, f"{PARENT}key": key}
        )


def _is_keyed(value: Mapping[str, Any]) -> bool:
    """Whether its keys are ids or names, each of a like thing, rather than fields."""
    if not value or any(headers.role(key) or key == "data" for key in list(value)[:_JUDGED] if key.isalpha()):
        return False
    members = [one[0] if isinstance(one, list) else one for one in value.values() if one != []]
    if not members or not all(isinstance(member, dict) for member in members):
        return False
    if len(value) == 1:
        return any(character.isdigit() for character in next(iter(value)))
    return all(
        2 * len(one.keys() & members[0].keys()) >= min(len(one), len(members[0])) > 0 for one in members
    )


def _fit(path: Path, records: Sequence[object]) -> tuple[bool, bool, int, int]:
    """Named fields count most, then a key such as "reviews". Of two such, the inner holds replies."""
    key = next((step for step in reversed(path) if step != _EACH), "")
    words, is_named = 0, False
    for record in records[:_JUDGED]:
        for name, cell in flattened(record if isinstance(record, dict) else {key: record}).items():
            if isinstance(cell, str) and not name.startswith(PARENT):
                words += cell.count(" ")
                is_named |= headers.role(name) in ("body", "side", "question")
    # The one object around everything may well have a "message" of its own.
    is_named &= bool(path) or words > 2
    return is_named, is_named and "review" in key.lower(), -len(path) if is_named else 0, words


def flattened(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"a": {"b": 1}} as {"a.b": 1}."""
    fields: dict[str, Any] = {}
    for key, value in record.items():
        if key != "aspects" and (inner := _as_object(value)) and prefix.count(".") < _MAX_DEPTH:
            fields |= flattened(inner, f"{prefix}{key}.")
        else:
            fields[f"{prefix}{key}"] = value
    return fields


def is_field(name: str, values: Mapping[str, Any]) -> bool:
    """Whether it is the dotted name of a field of an object that is itself among the values."""
    return "." in name and isinstance(values.get(name.partition(".")[0]), dict | list)


def _as_object(value: object) -> Mapping[str, Any] | None:
    """Some APIs spell an object as a list: [{"userComment": {...}}, {"developerComment": {...}}]."""
    if isinstance(value, list) and all(isinstance(one, dict) and len(one) == 1 for one in value):
        merged = {key: inner for one in value for key, inner in one.items() if isinstance(inner, dict)}
        return merged if len(merged) == len(value) else None
    return value if isinstance(value, dict) else _answers(value)


def _answers(value: object) -> dict[str, Any] | None:
    """A form, filled in as a list: [{"question": "Why?", "answer": "Slow"}] as {"Why?": "Slow"}."""
    if not isinstance(value, list) or not all(isinstance(one, dict) for one in value):
        return None
    answers = {}
    for one in value:
        asked = _first(one, _QUESTION_KEYS)
        asked = _first(asked, _NAME_KEYS) if isinstance(asked, dict) else asked
        # The answer may lie under the name of its type.
        keys = [key for key in ("answer", "value", "response", str(one.get("type")), "text") if key in one]
        if not isinstance(asked, str | int) or not keys:
            return None
        answer = one[keys[0]]
        inner = [cell for cell in answer.values() if cell is not None] if isinstance(answer, dict) else []
        answers[str(asked)] = inner[0] if len(inner) == 1 else answer
    return answers if len(answers) == len(value) else None


def _first(fields: Mapping[str, Any], names: Sequence[str]) -> Any:
    spelt = {plain(key): cell for key, cell in fields.items()}
    return next((spelt[name] for name in names if spelt.get(name)), None)
