"""Starts a one-pass model from a public DeBERTa-v3 checkpoint, with a pruned vocabulary."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from aspectlite.export.network import Network
from aspectlite.export.one_pass import OnePassModel, architecture_of
from aspectlite.models.folder import TOKENIZER
from aspectlite.tokenizer.core import Core

EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"
_BYTE_PIECE = re.compile(r"<0x[0-9A-F]{2}>")


class Vocabulary(NamedTuple):
    tokenizer_json: str
    kept_ids: list[int]  # each piece's id in the backbone


def prune_vocabulary(backbone: str, texts: Sequence[str], *, commonest: int, min_count: int) -> Vocabulary:
    """A quarter of the pieces spell English reviews as well, and make the model small and quick to load."""
    path = backbone_folder(backbone) / TOKENIZER
    tokenizer = Core.from_file(path)
    counts = Counter(token for text in texts for token in tokenizer.encode(text).ids)
    stored = json.loads(path.read_bytes())
    pieces = stored["model"]["vocab"]
    kept = [
        index
        for index, (piece, _) in enumerate(pieces)
        if (index < commonest or counts[index] >= min_count or _is_letter_or_sign(piece))
        and not _BYTE_PIECE.match(piece)
    ]
    stored["model"]["vocab"] = [pieces[index] for index in kept]
    # The special tokens lead the vocabulary, and so keep their ids. [MASK], at its end, is not needed.
    stored["added_tokens"] = [
        token for token in stored["added_tokens"] if token["id"] <= stored["model"]["unk_id"]
    ]
    stored["truncation"] = stored["padding"] = None
    return Vocabulary(json.dumps(stored, ensure_ascii=False), kept)


def start_model(backbone: str, layers: int, vocabulary: Vocabulary, seed: int) -> OnePassModel:
    """The backbone's first layers, under new heads."""
    folder = backbone_folder(backbone)
    shape = architecture_of(json.loads((folder / "config.json").read_bytes()))
    shape = replace(shape, num_hidden_layers=layers, vocab_size=len(vocabulary.kept_ids))
    pretrained = load_file(folder / "model.safetensors")
    pretrained[EMBEDDINGS] = pretrained[EMBEDDINGS][vocabulary.kept_ids]
    torch.manual_seed(seed)
    weights = {
        name: (pretrained[name] if name.startswith("deberta.") else fresh).float().numpy()
        for name, fresh in Network(shape).state_dict().items()
    }
    return OnePassModel(weights, shape, vocabulary.tokenizer_json)


def backbone_folder(backbone: str) -> Path:
    if Path(backbone).is_dir():
        return Path(backbone)
    return Path(snapshot_download(backbone, allow_patterns=["config.json", TOKENIZER, "model.safetensors"]))


def _is_letter_or_sign(piece: str) -> bool:
    character = piece.removeprefix("▁")
    return len(character) == 1 and (
        unicodedata.category(character)[0] in "PS"
        or unicodedata.name(character, "").startswith(("LATIN", "DIGIT"))
    )
