"""Lists of aspects, in which an aspect may have other names, and the file that holds one.

The file has an aspect on each line, with its other names after a colon:

    # Lines like this one, and the rest of a line after " # ", are comments.
    battery: battery life, charge
    price
"""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from aspectlite.errors import InputError
from aspectlite.request import parse_aspects

# A name in JSON's quotes, a comment, a mark, or a bare name. The colon in "16:9" and the # in "C#" are text.
_PIECE = re.compile(
    r'\s*(?:(?P<quoted>"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")(?=\s*(?:[,;:#]|$))'
    r"|(?P<comment>#.*)|(?P<mark>[,;:])|(?P<bare>(?:[^,;:\s]|(?<=\d):(?=\d)|\s++(?![#,;:]|$))+))"
)


class Aspect(NamedTuple):
    name: str
    other_names: tuple[str, ...] = ()


def parse_aspect_list(value: object) -> list[Aspect]:
    """Checks a list of names, or a mapping from each name to its other names."""
    if isinstance(value, Mapping):
        return [Aspect(name, parse_aspects(value[name])) for name in parse_aspects(list(value))]
    return [Aspect(name) for name in parse_aspects(value)]


def read_aspects(path: str | os.PathLike[str]) -> list[Aspect]:
    """Reads the format above, or JSON: a list of names, or an object from each name to its other names."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        is_json = text.lstrip().startswith(("[", "{"))
        value = json.loads(text) if is_json else _from_lines(text)
        if is_json and isinstance(value, dict):
            value = value.get("aspects", value)  # as in a request
        aspects = parse_aspect_list(value)
    except UnicodeError:
        raise InputError("wrong_encoding", f"{path} is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError("invalid_aspects_file", f"{path}: {error}") from None
    if not aspects:
        raise InputError("invalid_aspects_file", f"{path} names no aspect. Put one on each line.")
    return aspects


def format_aspects(aspects: Iterable[Aspect], notes: Mapping[str, str] | None = None) -> str:
    """The text of an aspects file, to be saved as UTF-8. `notes`, by aspect name, become comments."""
    lines = []
    for name, other_names in aspects:
        line = _written(name) + (f": {', '.join(map(_written, other_names))}" if other_names else "")
        note = " ".join((notes or {}).get(name, "").split())
        lines.append(f"{line}  # {note}\n" if note else f"{line}\n")
    return "".join(lines)


def _written(name: str) -> str:
    bare = name.isprintable() and name == name.strip() and not re.search(r'[,;:#"]|^[-*\[{]', name)
    if bare:
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())


def _from_lines(text: str) -> dict[str, list[str]]:
    aspects: dict[str, list[str]] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        sides: list[list[str]] = [[]]
        for piece in _PIECE.finditer(re.sub(r"^\s*[-*] ", "", line)):
            if piece["mark"] == ":":
                sides.append([])
            elif piece["quoted"] or piece["bare"]:
                sides[-1].append(piece["bare"] or json.loads(piece["quoted"]))
        if len(sides) == 1:
            aspects |= {name: [] for name in sides[0] if name not in aspects}
        elif len(sides) == 2 and len(sides[0]) == 1:
            aspects.setdefault(sides[0][0], []).extend(sides[1])
        else:
            raise ValueError(
                f'line {number} should read "name" or "name: other name, other name". Put a name that holds '
                "a comma or colon in double quotes."
            )
    first = next(iter(aspects), "")
    if first.lower() in ("aspect", "aspects"):  # a heading, as in a column saved from a spreadsheet
        return {name: [] for name in aspects.pop(first)} | aspects
    return aspects
