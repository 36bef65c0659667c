"""The model folder: a graph, a tokenizer, and a manifest that describes them and pins their bytes."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from aspectlite.aspects import Aspect
from aspectlite.errors import ModelError
from aspectlite.models.settings import check_fields
from aspectlite.text.words import name_key

DEFAULT_MODEL = Path(__file__).parent / "default"
# Only a folder with lessons takes the later format, which a release that would ignore them refuses.
UNTAUGHT_FORMAT, FORMAT_VERSION = 1, 2
MANIFEST = "manifest.json"
GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
LESSONS = "lessons.json"


@dataclass(frozen=True)
class Manifest:
    """docs/models.md describes each field."""

    name: str
    kind: str
    labels: list[str]
    abilities: list[str]
    limits: dict[str, int]
    mixed_threshold: float
    settings: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    version: str = ""
    format_version: int = UNTAUGHT_FORMAT
    languages: list[str] = field(default_factory=list)  # none: any

    @classmethod
    def parse(cls, content: bytes, source: str) -> "Manifest":
        try:
            stored = json.loads(content)
            if stored["format_version"] > FORMAT_VERSION:
                raise ModelError(
                    "model_too_new",
                    f"{source} has format version {stored['format_version']}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade aspectlite.",
                )
            # Every one-pass model from before this field descends from the English default.
            stored.setdefault("languages", ["en"] if stored["kind"] == "one_pass" else [])
            manifest = cls(
                **{known.name: stored[known.name] for known in fields(cls) if known.name in stored}
            )
            check_fields(vars(manifest))
            names = manifest.files.keys()
            if not names >= set(manifest.needs) or any(Path(name).name != name for name in names):
                raise ValueError(f'"files" must list {" and ".join(manifest.needs)}, and hold no paths')
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ModelError(
                "model_invalid",
                f"{source} is not a valid manifest ({reason}). Export the model again.",
            ) from error
        return manifest

    @property
    def lessons(self) -> dict[str, str]:
        """A digest of each taught aspect's lesson, by its `name_key`."""
        return dict(self.settings.get("lessons", {}))

    @property
    def base_version(self) -> str:
        """The version of this model without its lessons."""
        return str(self.settings.get("base_version", self.version))

    @property
    def needs(self) -> tuple[str, ...]:
        return (GRAPH, TOKENIZER, LESSONS) if self.lessons else (GRAPH, TOKENIZER)

    def fingerprint(self, aspect: Aspect) -> str:
        """Changes when this aspect's answers may: with the weights, its lesson or its definition."""
        return digest_of([self.base_version, self.lessons.get(name_key(aspect.name)), aspect.to_json()])

    def check_digest(self, name: str, digest: str, source: str) -> None:
        if digest != self.files[name]:
            raise ModelError(
                "model_altered",
                f"{source} is incomplete or was altered: its SHA-256 is not the one in {MANIFEST}. "
                "Copy or publish the model again.",
            )


@dataclass(frozen=True)
class ModelFolder:
    """A folder whose files were found to match its manifest."""

    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "ModelFolder":
        folder = Path(path).expanduser()
        manifest_path = _existing(folder / MANIFEST)
        manifest = Manifest.parse(manifest_path.read_bytes(), str(manifest_path))
        for name in manifest.files:
            manifest.check_digest(name, _sha256(_existing(folder / name)), str(folder / name))
        return cls(folder, manifest)

    @classmethod
    def seal(cls, folder: Path, manifest: Manifest) -> "ModelFolder":
        """Writes the manifest for the files that `folder` holds.

        The version is a digest of all that decides an answer, so two different models never share one.
        """
        files = {name: _sha256(folder / name) for name in manifest.needs}
        format_version = FORMAT_VERSION if manifest.lessons else UNTAUGHT_FORMAT
        manifest = replace(manifest, files=files, version="", format_version=format_version)
        manifest = replace(manifest, version=digest_of(asdict(manifest)))
        (folder / MANIFEST).write_text(json.dumps(asdict(manifest), indent=2) + "\n", encoding="utf-8")
        return cls(folder, manifest)

    def refuse_lessons(self) -> None:
        """For work that writes the weights anew, which the lessons would no longer fit."""
        if self.manifest.lessons:
            raise ModelError(
                "model_taught",
                f"{self.path} holds lessons, which fit only its own weights. Start from the model that was "
                f"taught (version {self.manifest.base_version}), then run `aspectlite teach` on the result.",
            )


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise ModelError(
            "model_missing",
            f"{path} is missing. A model folder holds {MANIFEST}, {GRAPH} and {TOKENIZER}; "
            "`aspectlite model export` makes one from a checkpoint.",
        )
    return path


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
