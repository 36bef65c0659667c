"""The file that holds a list of aspects: JSON as in a request, or an aspect on each line.

# Lines like this one, and the rest of a line after " # ", are comments.
price
battery: battery life, charge
LOG-4 = shipping, late or lost parcels
premium: Zento plan [literal]
"""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from aspectlite.aspects import Aspect, parse_aspects
from aspectlite.errors import InputError

_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_LITERAL = r"\[(?i:literal)\]"
_ENDS = rf"[,;:#]|=\s|{_LITERAL}|$"
# The colon in "16:9", the # in "C#" and the = in "A=B" are text.
_PIECE = re.compile(
    rf"\s*(?:(?P<quoted>{_QUOTED})(?=\s*(?:{_ENDS}))|(?P<comment>#.*)|(?P<mark>[,;:])|(?P<literal>{_LITERAL})"
    rf"|=\s+(?P<description>{_QUOTED}(?=\s*(?:#|{_LITERAL}|$))|(?:\S|\s++(?!#|{_LITERAL}|$))+)"
    rf"|(?P<bare>(?:[^,;:\s]|(?<=\d):(?=\d)|\s++(?!{_ENDS}))+))"
)


def read_aspects(path: str | os.PathLike[str]) -> list[Aspect]:
    try:
        return parse_aspect_text(Path(path).read_text(encoding="utf-8-sig"), str(path))
    except UnicodeError:
        raise InputError("wrong_encoding", f"{path} is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(
            "invalid_aspects_file",
            f"The aspects file {path} cannot be read: {error.strerror}.",
        ) from None


def parse_aspect_text(text: str, source: str) -> list[Aspect]:
    """`source` names the text in errors."""
    try:
        value = json.loads(text) if text.lstrip().startswith(("[", "{")) else _from_lines(text)
        if isinstance(value, dict):
            # As in a request, or one aspect by itself.
            value = [value] if isinstance(value.get("name"), str) else value.get("aspects", value)
        aspects = list(parse_aspects(value))
    except (ValueError, RecursionError) as error:
        raise InputError("invalid_aspects_file", f"{source}: {error}") from None
    if not aspects:
        raise InputError("invalid_aspects_file", f"{source} names no aspect. Put one on each line.")
    return aspects


def format_aspects(aspects: Iterable[Aspect], notes: Mapping[str, str] | None = None) -> str:
    """The text of an aspects file, to be saved as UTF-8. `notes`, by aspect name, become comments."""
    lines = []
    for aspect in aspects:
        line = _written(aspect.name)
        if aspect.other_names:
            line += f": {', '.join(map(_written, aspect.other_names))}"
        if aspect.description:
            line += " = " + _written(aspect.description, marks=r'[#"\[]')
        if aspect.literal:
            line += " [literal]"
        note = " ".join((notes or {}).get(aspect.name, "").split())
        lines.append(f"{line}  # {note}\n" if note else f"{line}\n")
    return "".join(lines)


def _written(text: str, marks: str = r'[,;:#"=\[]|^[-*{]|^(?i:aspects?)$') -> str:
    if text.isprintable() and text == text.strip() and not re.search(marks, text):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _from_lines(text: str) -> list[Aspect]:
    aspects: dict[str, Aspect] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        for aspect in _from_line(number, line, is_first=not aspects):
            earlier = aspects.get(aspect.name, Aspect(aspect.name))
            aspects[aspect.name] = Aspect(
                aspect.name,
                (*earlier.other_names, *aspect.other_names),
                aspect.description or earlier.description,
                aspect.literal or earlier.literal,
            )
    return list(aspects.values())


def _from_line(number: int, line: str, *, is_first: bool) -> list[Aspect]:
    sides: list[list[str]] = [[]]
    description, literal = "", False
    for piece in _PIECE.finditer(re.sub(r"^\s*[-*] ", "", line)):
        if piece["mark"] == ":":
            sides.append([])
        elif piece["quoted"] or piece["bare"]:
            sides[-1].append(piece["bare"] or json.loads(piece["quoted"]))
        elif found := piece["description"]:
            description = json.loads(found) if re.fullmatch(_QUOTED, found) else found
        literal |= bool(piece["literal"])
    if is_first and re.match(r"(?i)\s*aspects?\s*(?:[:,;#]|$)", line):  # a heading, as from a spreadsheet
        sides = [[name for side in sides for name in side][1:]]
    if len(sides) == 1 and not description:
        return [Aspect(name, literal=literal) for name in sides[0]]
    if len(sides) > 2 or len(sides[0]) != 1:
        raise ValueError(
            f'line {number} should read "name", "name: other name, other name" or "name = description". '
            "Put a name that holds a comma or colon in double quotes."
        )
    return [Aspect(sides[0][0], tuple(sides[1]) if sides[1:] else (), description, literal)]
