"""The shortest way from a tokenizer.json to the arrays that an ONNX graph takes."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from aspectlite.tokenizer.core import Core, StrPath, read_backend, to_arrays
from aspectlite.tokenizer.files import MAX_REAL_LIMIT, Config, read_config, spelling

INPUT_NAMES = ("input_ids", "attention_mask", "token_type_ids")
USUAL_PAD_TOKENS = ("[PAD]", "<pad>", "<PAD>")


class Arrays(dict[str, NDArray[np.int64]]):
    """A graph's feed. What is not an input is an attribute, so that the dict can be passed as it is."""

    # For each row, whether it was cut.
    truncated: list[bool]
    # For each row, where each token stands in its own text. Pads have no entry.
    offsets: list[list[tuple[int, int]]]


class LightTokenizer:
    def __init__(
        self,
        tokenizer_path: StrPath,
        max_length: int | None = None,
        *,
        input_names: Iterable[str] = INPUT_NAMES,
    ) -> None:
        """`input_names` picks the arrays, for a graph that does not take all three."""
        backend = read_backend(tokenizer_path)
        config = read_config(Path(tokenizer_path).parent)
        self.max_length = max_length or _default_length(config, backend.truncation)
        self._core = Core(backend)
        self.pad_token, self.pad_id = _pad_token(self._core, config, tokenizer_path)
        if self.max_length <= (specials := self._core.special_count(pair=False)):
            raise ValueError(f"max_length is {self.max_length}, but special tokens alone take {specials}.")
        self._input_names = tuple(input_names)
        if unknown := set(self._input_names) - set(INPUT_NAMES):
            raise ValueError(f"input_names has {min(unknown)!r}. Choose from {', '.join(INPUT_NAMES)}.")

    def __call__(self, text: str, text_pair: str | None = None) -> Arrays:
        """A batch of one."""
        return self.encode_batch([text]) if text_pair is None else self.encode_pairs([(text, text_pair)])

    def encode_batch(self, texts: Iterable[str]) -> Arrays:
        room = self.max_length - self._core.special_count(pair=False)
        return self._arrays([[(text, room)] for text in self._encode(_batch("texts", texts))])

    def encode_pairs(self, pairs: Iterable[Sequence[str]]) -> Arrays:
        """Only the first text is cut, unless the second would leave it no room: then they share it."""
        texts = _batch("pairs", pairs)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in texts):
            raise ValueError("Each of the pairs must be two texts.")
        room = self.max_length - self._core.special_count(pair=True)
        if room < 2:
            raise ValueError(f"max_length is {self.max_length}, too short for a pair and its special tokens.")
        # Cut here: the backend would also pair every cut-off window of one text with each of the other's.
        encodings = self._encode([text for pair in texts for text in pair])
        rows = []
        for first, second in zip(encodings[::2], encodings[1::2], strict=True):
            kept = len(second) if len(second) < room else room - min(len(first), room // 2)
            rows.append([(first, room - kept), (second, kept)])
        return self._arrays(rows)

    def _encode(self, texts: list[str]) -> list[Encoding]:
        if not all(isinstance(text, str) for text in texts):
            raise TypeError("Each text must be a str. For pairs, use encode_pairs.")
        return self._core.encode_batch(texts, add_special_tokens=False)

    def _arrays(self, rows: list[list[tuple[Encoding, int]]]) -> Arrays:
        """Each row is one or two texts, with the number of tokens to keep of each."""
        laid_out = [self._core.lay_out(*(text.ids[:kept] for text, kept in row)) for row in rows]
        inputs = to_arrays(laid_out, self.pad_id)
        arrays = Arrays({name: inputs[name] for name in self._input_names})
        arrays.truncated = [any(len(text) > kept for text, kept in row) for row in rows]
        arrays.offsets = [self._offsets([text.offsets[:kept] for text, kept in row]) for row in rows]
        return arrays

    def _offsets(self, texts: list[list[tuple[int, int]]]) -> list[tuple[int, int]]:
        spans = chain.from_iterable(texts)
        return [(0, 0) if special else next(spans) for special in self._core.special_mask(*map(len, texts))]


def _batch(name: str, items: Iterable[Any]) -> list[Any]:
    if isinstance(items, str):
        raise TypeError(f"{name} must be a list. For one text, call the tokenizer itself.")
    if not (batch := list(items)):
        raise ValueError(f"{name} is empty.")
    return batch


def _default_length(config: Config, stored: dict[str, Any] | None) -> int:
    if 0 < (config["model_max_length"] or 0) <= MAX_REAL_LIMIT:
        return int(config["model_max_length"])
    if not stored or not stored["max_length"]:
        return 512
    # A stored length is only that of the last call before saving.
    length = int(stored["max_length"])
    warnings.warn(
        f"Cutting at the {length} tokens stored in the file. Pass max_length to choose.", stacklevel=3
    )
    return length


def _pad_token(core: Core, config: Config, path: StrPath) -> tuple[str, int]:
    # MPNet has both "[PAD]" and "<pad>", and only its real pad token is marked as special.
    specials = {token.content for token in core.backend.get_added_tokens_decoder().values() if token.special}
    usual = sorted(USUAL_PAD_TOKENS, key=lambda token: token not in specials)
    for token in [spelling(config.get("pad_token")), *usual]:
        if token is not None and (token_id := core.token_id(token)) is not None:
            return token, token_id
    raise ValueError(f"{path} has no pad token. Name it as pad_token in a tokenizer_config.json beside it.")
