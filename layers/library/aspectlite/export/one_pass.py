"""Writes a one-pass model folder from weights, and reads the weights back from any such folder."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors.numpy import load_file

from aspectlite.errors import ModelError
from aspectlite.export.one_pass_graph import NAME_TOKENS, Compute, build_graph
from aspectlite.export.weights import Weights, dequantise, read_graph_weights
from aspectlite.models.architecture import Architecture
from aspectlite.models.folder import GRAPH, TOKENIZER, Manifest, ModelFolder
from aspectlite.results import SENTIMENTS

_UNTUNED = Manifest(
    name="one-pass",
    kind="one_pass",
    labels=[*SENTIMENTS, "not_mentioned"],
    abilities=["discovery", "evidence", "not_mentioned"],
    limits={"window_tokens": 190, "name_tokens": NAME_TOKENS},
    mixed_threshold=0.8,
    languages=["en"],
    settings={
        "presence_temperature": 1.0,
        "sentiment_temperature": 1.0,
        "term_threshold": 0.5,
        "evidence_threshold": 0.0,
    },
)


def architecture_of(config: dict[str, Any]) -> Architecture:
    return Architecture(
        **{size.name: config[size.name] for size in fields(Architecture) if size.name in config}
    )


@dataclass(frozen=True)
class OnePassModel:
    """All that a model folder is made from."""

    weights: Weights
    shape: Architecture
    tokenizer_json: str
    manifest: Manifest = _UNTUNED

    @classmethod
    def from_folder(cls, folder: ModelFolder) -> "OnePassModel":
        manifest = folder.manifest
        if manifest.kind != "one_pass":
            raise ModelError(
                "model_invalid", f"{folder.path} holds a {manifest.kind} model, not a one-pass one."
            )
        folder.refuse_lessons()
        return cls(
            read_graph_weights(folder.path / GRAPH),
            architecture_of(manifest.settings["architecture"]),
            (folder.path / TOKENIZER).read_text(encoding="utf-8"),
            manifest,
        )

    @classmethod
    def from_checkpoint(cls, folder: Path) -> "OnePassModel":
        """Reads weights.safetensors, config.json and tokenizer.json."""
        return cls(
            dequantise(load_file(folder / "weights.safetensors")),
            architecture_of(json.loads((folder / "config.json").read_bytes())),
            (folder / TOKENIZER).read_text(encoding="utf-8"),
        )

    def with_gates(self, layers: Sequence[int]) -> "OnePassModel":
        """Gates that the model lacks start untrained, and those after other layers go."""
        weights = {name: value for name, value in self.weights.items() if not name.startswith("gates.")}
        for depth in layers:
            for name, size in (
                (f"gates.{depth}.weight", (1, self.shape.hidden_size)),
                (f"gates.{depth}.bias", 1),
            ):
                weights[name] = self.weights.get(name, np.zeros(size, np.float32))
        return replace(self, weights=weights, shape=replace(self.shape, gated_layers=list(layers)))

    def export(self, folder: Path, name: str, compute: Compute = "int8") -> ModelFolder:
        folder.mkdir(parents=True, exist_ok=True)
        window_tokens = self.manifest.limits["window_tokens"]
        onnx.save(build_graph(self.weights, self.shape, window_tokens, compute), folder / GRAPH)
        (folder / TOKENIZER).write_bytes(self.tokenizer_json.encode())
        settings = {
            **self.manifest.settings,
            "compute": compute,
            "is_optimised": compute == "int8",
            "architecture": asdict(self.shape),
        }
        limits = {"window_tokens": window_tokens, "name_tokens": NAME_TOKENS}
        return ModelFolder.seal(folder, replace(self.manifest, name=name, limits=limits, settings=settings))
