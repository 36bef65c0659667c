"""The small JSON file beside an upload, which names the aspects and the columns."""

import json
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from aspectlite.aspects import parse_aspects
from aspectlite.cloud.bucket import Bucket
from aspectlite.errors import InputError
from aspectlite.files.reviews import ReadOptions
from aspectlite.text.language import parse_language

SETTINGS = "settings.json"
_NAMED_ALIKE = ("id_column", "aspects_column", "encoding")
_KEYS = ("aspects", "language", "text_column", *_NAMED_ALIKE, "no_header")
_MAX_BYTES = 1024 * 1024


def is_settings_file(key: str) -> bool:
    return f".{PurePosixPath(key).name}".endswith(f".{SETTINGS}")


def settings_keys(input_key: str) -> list[str]:
    """For reviews.csv.gz: reviews.settings.json, or with more of its name, or else the folder's."""
    unpacked = input_key[:-3] if input_key.lower().endswith(".gz") else input_key
    names = dict.fromkeys([unpacked.rpartition(".")[0], unpacked, input_key])
    return [*(f"{name}.{SETTINGS}" for name in names), f"{input_key.rpartition('/')[0]}/{SETTINGS}"]


def read_settings(bucket: Bucket, input_key: str) -> dict[str, Any]:
    for key in settings_keys(input_key):
        if file := bucket.open(key):
            try:
                return _checked(file.read(_MAX_BYTES + 1))
            except (ValueError, RecursionError) as error:
                raise InputError("invalid_settings", f"{key}: {error}") from None
    return {}


def read_options_of(settings: Mapping[str, Any]) -> ReadOptions:
    texts = settings.get("text_column") or ()
    return ReadOptions(
        text_columns=(texts,) if isinstance(texts, str) else tuple(texts),
        no_header=bool(settings.get("no_header")),
        **{name: settings.get(name) for name in _NAMED_ALIKE},
    )


def _checked(content: bytes) -> dict[str, Any]:
    if len(content) > _MAX_BYTES:
        raise ValueError(f"it is over {_MAX_BYTES:,} bytes.")
    settings = json.loads(content)
    if not isinstance(settings, dict):
        raise ValueError('it must be an object, such as {"aspects": ["price"]}.')
    for name, value in settings.items():
        if name not in _KEYS:
            raise ValueError(f"{name[:40]!a} is no setting. These are: {', '.join(_KEYS)}.")
        if name == "no_header":
            if not isinstance(value, bool | None):
                raise ValueError('"no_header" must be true or false.')
        elif name != "aspects":
            values = value if name == "text_column" and isinstance(value, list) else [value or ""]
            if not all(isinstance(one, str) for one in values):
                raise ValueError(
                    f'"{name}" must be a string{", or a list of them" * (name == "text_column")}.'
                )
    parse_aspects(settings.get("aspects"))
    parse_language(settings.get("language"))
    return settings
