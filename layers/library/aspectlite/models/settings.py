"""Checks a manifest's fields when it is read, so that none fails later, in the middle of a review."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from aspectlite.results import SENTIMENTS

# What a value must be, in words and as a test.
_Rule = tuple[str, Callable[[Any], bool]]

_TEXT: _Rule = ("a string", lambda value: isinstance(value, str))
_FLAG: _Rule = ("true or false", lambda value: isinstance(value, bool))
_OBJECT: _Rule = ("an object", lambda value: isinstance(value, dict))
_TEXTS: _Rule = ("a list of strings", lambda value: isinstance(value, list) and all(map(_TEXT[1], value)))
_NUMBER: _Rule = ("a number", lambda value: type(value) in (int, float) and math.isfinite(value))
_POSITIVE: _Rule = ("a number above 0", lambda value: _NUMBER[1](value) and value > 0)
_COUNT: _Rule = ("a whole number", lambda value: type(value) is int and value >= 0)
_LENGTH: _Rule = ("a whole number above 2", lambda value: type(value) is int and value > 2)
_HYPOTHESES: _Rule = (
    "an object with a sentence for each sentiment",
    lambda value: isinstance(value, dict) and all(_TEXT[1](value.get(label)) for label in SENTIMENTS),
)

_EVERY_KIND = {
    "name": _TEXT,
    "labels": _TEXTS,
    "abilities": _TEXTS,
    "languages": _TEXTS,
    "mixed_threshold": _NUMBER,
    "settings": _OBJECT,
    "limits": _OBJECT,
    "limits.window_tokens": _LENGTH,
}
_CLASSIFIER = {
    "settings.outputs": _TEXTS,
    "settings.output_count": _COUNT,
    "settings.output_name": _TEXT,
    "settings.gives_probabilities": _FLAG,
    "settings.pad_id": _COUNT,
    "settings.fixed_length": _COUNT,
    "settings.batch_tokens": _COUNT,
}
_BY_KIND = {
    "one_pass": {
        "limits.name_tokens": _LENGTH,
        "settings.presence_temperature": _POSITIVE,
        "settings.sentiment_temperature": _POSITIVE,
        "settings.term_threshold": _NUMBER,
        "settings.evidence_threshold": _NUMBER,
        "settings.compute": _TEXT,
        "settings.architecture": _OBJECT,
    },
    "pairs": _CLASSIFIER,
    "nli": _CLASSIFIER | {"settings.hypotheses": _HYPOTHESES},
}
_TAUGHT = {"settings.lessons": _OBJECT, "settings.base_version": _TEXT}


def check_fields(manifest: Mapping[str, Any]) -> None:
    rules = _EVERY_KIND | _BY_KIND.get(manifest["kind"], {})
    if "lessons" in manifest["settings"]:
        rules |= _TAUGHT
    for path, (expected, holds) in rules.items():
        part, _, name = path.rpartition(".")
        if not holds((manifest[part] if part else manifest).get(name)):
            raise ValueError(f'"{path}" must be {expected}')
