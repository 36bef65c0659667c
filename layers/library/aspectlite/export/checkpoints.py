"""Turns a checkpoint of any kind into a model folder, and keeps that only if the two agree."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from aspectlite.errors import InputError, ModelError
from aspectlite.export import pairs
from aspectlite.export.agreement import Agreement, Track
from aspectlite.export.labels import output_labels
from aspectlite.export.probe import running
from aspectlite.export.ready_onnx import ReadyOnnx
from aspectlite.extras import require_training_extra
from aspectlite.models.folder import MANIFEST, ModelFolder
from aspectlite.models.staging import staged
from aspectlite.scoring.questions import ASPECT_SLOT

CONFIG = "config.json"
_TORCH_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


@dataclass(frozen=True)
class Options:
    """The options of `aspectlite model export`. An empty one leaves the choice to the kind of model."""

    name: str | None = None
    labels: Sequence[str] = ()
    hypotheses: Sequence[str] = ()
    window_tokens: int | None = None
    compact: bool | None = None
    compute: Literal["int8", "float32"] | None = None
    overwrite: bool = False

    def refuse(self, kind: str, *names: str) -> None:
        for name in names:
            if getattr(self, name) not in (None, (), []):
                raise InputError("wrong_option", f"--{name.replace('_', '-')} does not apply to {kind}.")


def export(source: str, out: Path, options: Options, track: Track = iter) -> tuple[ModelFolder, Agreement]:
    path = Path(source).expanduser()
    with staged(out, overwrite=options.overwrite) as staging:
        if (path / MANIFEST).is_file() or (path / "weights.safetensors").is_file():
            folder, agreement = _export_one_pass(path, staging, options, track)
        else:
            folder, agreement = _export_classifier(source, staging, options, track)
    return ModelFolder(out, folder.manifest), agreement


def _export_one_pass(
    path: Path, staging: Path, options: Options, track: Track
) -> tuple[ModelFolder, Agreement]:
    options.refuse("a one-pass model", "labels", "hypotheses", "window_tokens", "compact")
    require_training_extra("Exporting a one-pass model")
    from aspectlite.export.one_pass import OnePassModel
    from aspectlite.export.one_pass_check import compare

    with running("export", f"Check that {path} holds a whole one-pass model."):
        if (path / MANIFEST).is_file():
            model = OnePassModel.from_folder(ModelFolder.open(path))
            name = model.manifest.name
        else:
            model, name = OnePassModel.from_checkpoint(path), path.resolve().name
        folder = model.export(staging, options.name or name, options.compute or "int8")
        agreement = compare(model, folder, track)
    agreement.check("" if options.compute == "float32" else "Try --compute float32.")
    return folder, agreement


def _export_classifier(
    source: str, staging: Path, options: Options, track: Track
) -> tuple[ModelFolder, Agreement]:
    options.refuse("a pair classifier or an NLI model", "compute")
    path = Path(source).expanduser()
    ready = _ready_graph(source)
    compact = ready is None if options.compact is None else options.compact
    if compact or not ready:
        require_training_extra("--compact" if ready else "Exporting a checkpoint that is not an ONNX file")

    # The config is judged first, so that a slip costs no download and no wait.
    if ready:
        # The Hub keeps graphs in a folder onnx/, below the config.
        below = ready.parent.name == "onnx" and not (ready.parent / CONFIG).exists()
        path = ready.parents[1 if below else 0]
    config = _read_config(path / CONFIG if path.exists() else _download_config(source))
    outputs = output_labels(config, options.labels)
    if "entailment" not in outputs:
        options.refuse("a pair classifier", "hypotheses")
    if not all(ASPECT_SLOT in hypothesis for hypothesis in options.hypotheses):
        raise InputError("wrong_option", f"Each of --hypotheses needs {ASPECT_SLOT} where the aspect goes.")

    original: pairs.Original
    if ready:
        original = ReadyOnnx(ready, path, compact=compact)
    else:
        from aspectlite.export.torch_classifier import TorchClassifier

        original = TorchClassifier(str(path) if path.exists() else source, compact=compact)
    name = options.name or (path.resolve().name if path.exists() else source)
    window_tokens = options.window_tokens or pairs.longest_window(original, config)
    folder = pairs.write_folder(original, staging, name, outputs, window_tokens, options.hypotheses)
    agreement = pairs.compare(original, folder, track)
    agreement.check("Try --no-compact, which keeps the weights as they are." if compact else "")
    return folder, agreement


def _ready_graph(source: str) -> Path | None:
    """The ONNX file that is meant, unless there are torch weights to export."""
    path = Path(source).expanduser()
    if path.is_file() and path.suffix.lower() == ".onnx":
        return path.absolute()
    if path.is_file():
        raise ModelError("model_invalid", f"{path} is not an .onnx file. Give the checkpoint's folder.")
    if not path.exists():
        if path.suffix.lower() == ".onnx" or not _HUB_NAME.fullmatch(source):
            raise ModelError("model_missing", f"There is no file or folder {path}.")
        return None
    if any(file for pattern in _TORCH_WEIGHTS for file in path.glob(pattern)):
        return None
    graphs = sorted([*path.glob("*.onnx"), *path.glob("onnx/*.onnx")])
    if not graphs:
        raise ModelError(
            "model_missing", f"{path} holds no model.safetensors, pytorch_model.bin or .onnx file."
        )
    if len(graphs) > 1:
        raise ModelError("model_invalid", f"{path} holds several graphs. Give one, such as {graphs[0]}.")
    return graphs[0].absolute()


def _download_config(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, CONFIG))
    except Exception as error:  # the Hub's errors, and those of its HTTP client
        raise ModelError(
            "model_missing", f"There is no folder {name}, and the Hugging Face Hub did not give it: {error}"
        ) from error


def _read_config(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError as error:
        raise ModelError("model_missing", f"{path} is missing. It names the checkpoint's labels.") from error
    except (ValueError, TypeError) as error:
        raise ModelError("model_invalid", f"{path} is not a JSON object: {error}") from error
