"""What a file of results records of how it was scored, so that more can be added to it without mixing."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from aspectlite.aspects import Aspect, parse_aspects

if TYPE_CHECKING:
    from aspectlite.models.folder import Manifest

KEY = "scored_with"  # on every row, so that it holds when rows are sorted, or pasted from another file
SETTINGS = "scoring_settings"  # on the first row alone: the whole stamp, and what each column was taken for


@dataclass(frozen=True)
class Stamp:
    model: Mapping[str, str]  # its name and version
    aspects: tuple[Aspect, ...]  # none: they were discovered
    fingerprints: Mapping[str, str]  # by name; one changes when that aspect's answers may
    language: str | None = None

    @classmethod
    def of(cls, model: "Manifest", aspects: Sequence[Aspect], language: str | None = None) -> "Stamp":
        fingerprints = {aspect.name: model.fingerprint(aspect) for aspect in aspects}
        return cls({"name": model.name, "version": model.version}, tuple(aspects), fingerprints, language)

    @cached_property
    def key(self) -> str:
        digest = blake2b(json.dumps(self.to_json(), sort_keys=True).encode(), digest_size=4).hexdigest()
        return f"{self.model['name']} #{digest}"

    def to_json(self) -> dict[str, Any]:
        return {
            "model": dict(self.model),
            "aspects": [aspect.to_json() for aspect in self.aspects],
            "fingerprints": dict(self.fingerprints),
            "language": self.language,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Stamp":
        model = {key: stored["model"][key] for key in ("name", "version")}
        return cls(
            model, parse_aspects(stored["aspects"]), dict(stored["fingerprints"]), stored.get("language")
        )
