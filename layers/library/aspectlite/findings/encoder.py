"""Turns clauses into vectors that lie close when they say the same."""

import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aspectlite.errors import ModelError
from aspectlite.models.graph import Graph
from aspectlite.tokenizer.light import LightTokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# Against the float32 graph: a quarter of the bytes, 0.6 of the time, and a cosine of 0.99.
_GRAPH, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_SHA256 = {
    _GRAPH: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_HOW_TO_GET = f"Copy {_GRAPH} and {_TOKENIZER} from https://huggingface.co/{REPOSITORY} into a folder"
_UNAVAILABLE = "encoder_unavailable"
_WIDTH = 384
_TOKENS = 32
_BATCH = 32

Vectors = NDArray[np.float32]  # a row of length 1 for each text


class Encoder:
    """Remembers each text that it has encoded."""

    def __init__(self, graph: Path, tokenizer: Path) -> None:
        self._graph = Graph(graph)
        self._tokenizer = LightTokenizer(tokenizer, _TOKENS)
        self._known: dict[str, Vectors] = {}

    def __call__(self, texts: Sequence[str]) -> Vectors:
        # Alike in length, a batch needs little padding.
        fresh = sorted(set(texts) - self._known.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(fresh), _BATCH):
            batch = fresh[start : start + _BATCH]
            tokens = self._tokenizer.encode_batch(batch)
            states = self._graph.run(tokens)[0] * tokens["attention_mask"][..., None]
            self._known.update(zip(batch, unit(states.sum(axis=1)), strict=True))
        return np.array([self._known[text] for text in texts], np.float32).reshape(-1, _WIDTH)


def unit(vectors: NDArray[np.floating]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def without(vectors: Vectors, direction: Vectors, share: float = 1.0) -> Vectors:
    return unit(vectors - share * np.outer(vectors @ direction, direction))


def open_encoder(folder: str | os.PathLike[str] | None = None) -> Encoder:
    """From the folder, or else from the model hub's cache, which the first use fills."""
    paths = {name: _in_folder(Path(folder), name) if folder else _fetched(name) for name in _SHA256}
    for name, path in paths.items():
        if hashlib.sha256(path.read_bytes()).hexdigest() != _SHA256[name]:
            raise ModelError("model_altered", f"{path} is not the {name} of {REPOSITORY}. Fetch it again.")
    return Encoder(paths[_GRAPH], paths[_TOKENIZER])


def encoder_if_any(folder: str | os.PathLike[str] | None, tell: Callable[[str], None]) -> Encoder | None:
    """As `open_encoder`, but with no network it tells how to get the encoder, and gives none."""
    try:
        return open_encoder(folder)
    except ModelError as error:
        if error.code != _UNAVAILABLE:
            raise
        tell(error.message)
        return None


def _in_folder(folder: Path, name: str) -> Path:
    for path in folder / name, folder / Path(name).name:
        if path.is_file():
            return path
    raise ModelError("model_missing", f"{folder} lacks {name}. {_HOW_TO_GET}.")


def _fetched(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=_REVISION))
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it has
        raise ModelError(
            _UNAVAILABLE,
            f"The sentence encoder could not be fetched, so complaints are not grouped by meaning. "
            f"{_HOW_TO_GET}, and give it as --encoder.",
        ) from error
