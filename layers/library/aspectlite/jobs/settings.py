"""The small JSON file beside a job's input, which names the aspects and the columns."""

import json
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from aspectlite.aspects import Aspect, parse_aspects
from aspectlite.errors import InputError
from aspectlite.files.reviews import ReadOptions
from aspectlite.jobs.bucket import Bucket
from aspectlite.text.language import parse_language

SETTINGS = "settings.json"
READ_OPTIONS = ("text_column", "id_column", "aspects_column", "encoding")
_KEYS = ("aspects", "language", *READ_OPTIONS)
_MAX_BYTES = 1024 * 1024


def is_settings_file(key: str) -> bool:
    return f".{PurePosixPath(key).name}".endswith(f".{SETTINGS}")


def read_settings(bucket: Bucket, input_key: str) -> dict[str, Any]:
    """For reviews.csv: reviews.settings.json, else reviews.csv.settings.json, else the folder's."""
    stem, folder = input_key.rpartition(".")[0], input_key.rpartition("/")[0]
    for key in (f"{stem}.{SETTINGS}", f"{input_key}.{SETTINGS}", f"{folder}/{SETTINGS}"):
        if file := bucket.open(key):
            try:
                return _checked(file.read(_MAX_BYTES + 1))
            except (ValueError, RecursionError) as error:
                raise InputError("invalid_settings", f"{key}: {error}") from None
    return {}


def aspects_of(settings: Mapping[str, Any]) -> tuple[Aspect, ...]:
    return parse_aspects(settings.get("aspects"))


def read_options_of(settings: Mapping[str, Any]) -> ReadOptions:
    given: dict[str, Any] = {name: settings.get(name) for name in READ_OPTIONS}
    texts = given.pop("text_column") or ()
    return ReadOptions([texts] if isinstance(texts, str) else texts, **given)


def _checked(content: bytes) -> dict[str, Any]:
    if len(content) > _MAX_BYTES:
        raise ValueError(f"it is over {_MAX_BYTES:,} bytes.")
    settings = json.loads(content)
    if not isinstance(settings, dict):
        raise ValueError('it must be an object, such as {"aspects": ["price"]}.')
    for name, value in settings.items():
        if name not in _KEYS:
            raise ValueError(f"{name[:40]!a} is no setting. These are: {', '.join(_KEYS)}.")
        if name not in ("aspects", "text_column") and not isinstance(value, str | None):
            raise ValueError(f'"{name}" must be a string.')
    aspects_of(settings)
    parse_language(settings.get("language"))
    return settings
