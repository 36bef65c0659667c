"""Makes a model blind to letter case, and gives the rows that this frees to emoji and to more words."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer

from aspectlite.export.one_pass import OnePassModel
from aspectlite.models.folder import TOKENIZER
from scripts.recipe.backbone import EMBEDDINGS, backbone_folder

_EMOJI = (range(0x2600, 0x27C0), range(0x2B00, 0x2B60), range(0x1F300, 0x1FB00), [0xFE0F])
_EMOJI_SCORE = -19.0  # about that of the rarest pieces
# "ß" is "SS" in capitals.
_LOWER_CASE = [{"type": "Lowercase"}, {"type": "Replace", "pattern": {"String": "ß"}, "content": "ss"}]


class _Piece(NamedTuple):
    score: float
    embedding: NDArray[np.float32]


def without_case(model: OnePassModel, backbone: str, texts: Sequence[str]) -> OnePassModel:
    """The vocabulary keeps its size. Words that `texts` use are the first to come back from the backbone."""
    stored = json.loads(model.tokenizer_json)
    table, special = model.weights[EMBEDDINGS], stored["model"]["unk_id"] + 1
    known = [(text, _Piece(score, table[row])) for row, (text, score) in enumerate(stored["model"]["vocab"])]
    pieces = dict(known[:special]) | _lowered(known[special:])
    for emoji, meaning in _emoji(model):
        # The backbone saw even the emoji that it has too seldom to learn much about them.
        score, embedding = pieces.get(emoji, (_EMOJI_SCORE, meaning))
        pieces[emoji] = _Piece(score, (embedding + meaning) / 2)
    for text, piece in _backbone_words(backbone, texts):
        if len(pieces) >= len(known):
            break
        pieces.setdefault(text, piece)

    stored["model"]["vocab"] = [[text, piece.score] for text, piece in pieces.items()]
    stored["normalizer"] = {"type": "Sequence", "normalizers": [stored["normalizer"], *_LOWER_CASE]}
    return replace(
        model,
        weights={**model.weights, EMBEDDINGS: np.stack([piece.embedding for piece in pieces.values()])},
        shape=replace(model.shape, vocab_size=len(pieces)),
        tokenizer_json=json.dumps(stored, ensure_ascii=False),
    )


def _lowered(pieces: Sequence[tuple[str, _Piece]]) -> dict[str, _Piece]:
    """Spellings pool their scores. The lower-case one gives the embedding, or else the commonest."""
    lowered: dict[str, _Piece] = {}
    for text, piece in sorted(pieces, key=lambda entry: (entry[0] != entry[0].lower(), -entry[1].score)):
        score, embedding = lowered.get(text.lower(), (-np.inf, piece.embedding))
        lowered[text.lower()] = _Piece(float(np.logaddexp(score, piece.score)), embedding)
    return lowered


def _emoji(model: OnePassModel) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Each emoji, and the mean embedding of its Unicode name."""
    tokenizer, table = Tokenizer.from_str(model.tokenizer_json), model.weights[EMBEDDINGS]
    for character in (chr(code) for block in _EMOJI for code in block):
        if name := unicodedata.name(character, "").lower():
            yield character, table[tokenizer.encode(name, add_special_tokens=False).ids].mean(axis=0)


def _backbone_words(backbone: str, texts: Sequence[str]) -> Iterator[tuple[str, _Piece]]:
    folder = backbone_folder(backbone)
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    uses = Counter(token for text in texts for token in tokenizer.encode(text.lower()).ids)
    table = load_file(folder / "model.safetensors")[EMBEDDINGS].float().numpy()
    vocabulary = json.loads(tokenizer.to_str())["model"]["vocab"]
    for row in sorted(range(len(vocabulary)), key=lambda row: uses[row] < 2):
        text, score = vocabulary[row]
        word = text.removeprefix("▁")
        if word.isascii() and word.isalpha() and word.islower():
            yield text, _Piece(score, table[row])
