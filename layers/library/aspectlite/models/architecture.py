"""What the torch module and the ONNX graph of a one-pass model must agree on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

EVIDENCE_SIZE = 64


@dataclass(frozen=True)
class Architecture:
    """The sizes of a DeBERTa-v3 encoder, named as in its config.json."""

    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    position_buckets: int = 256
    max_position_embeddings: int = 512
    layer_norm_eps: float = 1e-7
    gated_layers: Sequence[int] = ()  # after so many layers, a small head guesses which names are absent

    @property
    def head_size(self) -> int:
        return self.hidden_size // self.num_attention_heads

    @property
    def attention_scale(self) -> float:
        # A score is the sum of three terms: content to content, to position, and from position.
        return math.pow(3 * self.head_size, -0.5)

    def distance_rows(self, reach: int) -> NDArray[np.int64]:
        """The row of the relative embeddings for each distance from -reach to reach.

        Near distances have a row each. Far ones share rows, on a logarithmic scale.
        """
        distances = np.arange(-reach, reach + 1)
        near = self.position_buckets // 2
        size = np.maximum(np.abs(distances), near)
        steps = np.log(size / near) / np.log((self.max_position_embeddings - 1) / near) * (near - 1)
        buckets = np.where(size > near, np.sign(distances) * (np.ceil(steps) + near), distances)
        rows = np.clip(buckets + self.position_buckets, 0, 2 * self.position_buckets - 1)
        return np.asarray(rows, np.int64)
