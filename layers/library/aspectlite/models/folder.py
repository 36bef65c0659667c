"""The model folder: a graph, a tokenizer, and a manifest that describes them and pins their bytes."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from aspectlite.errors import ModelError
from aspectlite.models.settings import check_fields

DEFAULT_MODEL = Path(__file__).parent / "default"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"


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
    format_version: int = FORMAT_VERSION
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
            if not names >= {GRAPH, TOKENIZER} or any(Path(name).name != name for name in names):
                raise ValueError(f'"files" must list {GRAPH} and {TOKENIZER}, and hold no paths')
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ModelError(
                "model_invalid",
                f"{source} is not a valid manifest ({reason}). Export the model again.",
            ) from error
        return manifest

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
        """Writes the manifest for the graph and the tokenizer that `folder` holds.

        The version is a digest of all that decides an answer, so two different models never share one.
        """
        files = {name: _sha256(folder / name) for name in (GRAPH, TOKENIZER)}
        manifest = replace(manifest, files=files, version="")
        digest = hashlib.sha256(json.dumps(asdict(manifest), sort_keys=True).encode()).hexdigest()
        manifest = replace(manifest, version=digest[:12])
        (folder / MANIFEST).write_text(json.dumps(asdict(manifest), indent=2) + "\n", encoding="utf-8")
        return cls(folder, manifest)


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
