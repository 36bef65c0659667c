"""An aspect, in the one form that every way in takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from aspectlite.checks import check_string, closest, quoted, wrong_type
from aspectlite.errors import InputError

MAX_ASPECTS = 250
MAX_ASPECT_CHARACTERS = 200
MAX_DESCRIPTION_CHARACTERS = 400
MAX_OTHER_NAMES = 5_000  # of a whole list


@dataclass(frozen=True)
class Aspect:
    """Something to ask of a review.

    `description` tells the model what the name means. The aspect is also asked under each of its
    `other_names` that a review spells out. A `literal` one, such as a brand, counts only where the review
    spells one of its names.
    """

    name: str
    other_names: Sequence[str] = ()
    description: str = ""
    literal: bool = False

    @property
    def wording(self) -> str:
        """What the model is asked."""
        return f"{self.name}: {self.description}" if self.description else self.name

    def to_json(self) -> str | dict[str, Any]:
        """As in a request: a plain name, or an object with the fields that are set."""
        given = {key: value for key, value in vars(self).items() if value}
        if self.other_names:
            given["other_names"] = list(self.other_names)
        return given if len(given) > 1 else self.name


# A list of names and objects, or a mapping from each name to its other names.
Aspects = Sequence[str | Aspect | Mapping[str, Any]] | Mapping[str, Sequence[str]]

_FIELDS = tuple(field.name for field in fields(Aspect))


def parse_aspects(aspects: object) -> tuple[Aspect, ...]:
    if aspects is None:
        return ()
    if isinstance(aspects, Mapping) and all(isinstance(one, list | tuple | None) for one in aspects.values()):
        aspects = [Aspect(name, others) for name, others in aspects.items()]
    if not isinstance(aspects, list | tuple):
        raise wrong_type('"aspects"', 'a list of names or objects, such as ["price"]', aspects)
    if len(aspects) > MAX_ASPECTS:
        raise InputError(
            "too_many_aspects",
            f'"aspects" holds {len(aspects):,} names; the limit is {MAX_ASPECTS}. Ask in several calls.',
        )
    parsed = tuple(_parse_aspect(f'"aspects"[{index}]', one) for index, one in enumerate(aspects))
    if (count := sum(len(aspect.other_names) for aspect in parsed)) > MAX_OTHER_NAMES:
        raise InputError(
            "too_many_aspects",
            f'"aspects" holds {count:,} other names; the limit is {MAX_OTHER_NAMES:,}. Remove some.',
        )
    return parsed


def _parse_aspect(field: str, aspect: object) -> Aspect:
    if isinstance(aspect, str):
        return Aspect(_parse_name(field, aspect))
    given = vars(aspect) if isinstance(aspect, Aspect) else aspect
    if not isinstance(given, Mapping):
        raise wrong_type(field, 'a string or an object with "name"', aspect)
    for key in given:
        if key not in _FIELDS:
            hint = closest([key], _FIELDS)
            fix = f'Did you mean "{hint[1]}"?' if hint else f"It takes {', '.join(_FIELDS)}."
            raise InputError("unknown_field", f"{field} has an unknown field {quoted(key)}. {fix}")
    if "name" not in given:
        raise InputError("missing_field", f'{field} has no "name". Add one.')

    def optional(key: str, kinds: tuple[type, ...], expected: str) -> Any:
        if (value := given.get(key)) is not None and not isinstance(value, kinds):
            raise wrong_type(f'{field}."{key}"', expected, value)
        return value or kinds[0]()

    description = optional("description", (str,), "a string")
    check_string(f'{field}."description"', description, MAX_DESCRIPTION_CHARACTERS, "aspect_too_long")
    others = optional("other_names", (tuple, list), "a list of names")
    return Aspect(
        _parse_name(f'{field}."name"', given["name"]),
        tuple(_parse_name(f'{field}."other_names"[{index}]', name) for index, name in enumerate(others)),
        description.strip(),
        optional("literal", (bool,), "true or false"),
    )


def _parse_name(field: str, name: object) -> str:
    if not isinstance(name, str):
        raise wrong_type(field, "a string", name)
    check_string(field, name, MAX_ASPECT_CHARACTERS, "aspect_too_long")
    if not name.strip():
        raise InputError("empty_aspect", f"{field} is empty. Give a name, or remove it.")
    return name
