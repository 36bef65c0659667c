"""The one-pass model in torch: a DeBERTa-v3 encoder and three small heads.

Parameters carry the names that Hugging Face checkpoints use, so a public backbone loads as it is.
"""

from collections import OrderedDict
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectlite.models.architecture import EVIDENCE_SIZE, Architecture

PADDING_GROUP = -1


class Outputs(NamedTuple):
    """Each head's answer for every token: (rows, tokens, ...)."""

    verdicts: Tensor
    tags: Tensor
    evidence_queries: Tensor
    evidence_keys: Tensor
    gates: Tensor  # for each gated layer, the log odds that a name is mentioned


class Layout(NamedTuple):
    """Who reads whom, and from how far. Every layer shares it."""

    blocked: Tensor  # (rows, 1, tokens, tokens): a large negative number where a query may not look
    distances: Tensor  # (rows, heads, tokens, tokens): an index into `embeddings`
    embeddings: Tensor  # (distances, hidden)


class Attention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape = shape
        self.query_proj = nn.Linear(shape.hidden_size, shape.hidden_size)
        self.key_proj = nn.Linear(shape.hidden_size, shape.hidden_size)
        self.value_proj = nn.Linear(shape.hidden_size, shape.hidden_size)

    def forward(self, states: Tensor, layout: Layout) -> Tensor:
        def by_head(projected: Tensor) -> Tensor:
            return torch.unflatten(projected, -1, (self.shape.num_attention_heads, -1)).transpose(-2, -3)

        scale = self.shape.attention_scale
        queries = by_head(self.query_proj(states)) * scale
        keys = by_head(self.key_proj(states))
        to_position = queries @ by_head(self.key_proj(layout.embeddings)).mT
        from_position = keys @ (by_head(self.query_proj(layout.embeddings)) * scale).mT
        scores = (
            queries @ keys.mT
            + to_position.gather(-1, layout.distances)
            + from_position.gather(-1, layout.distances.mT).mT
            + layout.blocked
        )
        return (scores.softmax(-1) @ by_head(self.value_proj(states))).transpose(1, 2).flatten(2)


class Residual(nn.Module):
    def __init__(self, inputs: int, shape: Architecture, dropout: float) -> None:
        super().__init__()
        self.dense = nn.Linear(inputs, shape.hidden_size)
        self.dropout = nn.Dropout(dropout)
        self.LayerNorm = nn.LayerNorm(shape.hidden_size, shape.layer_norm_eps)

    def forward(self, update: Tensor, states: Tensor) -> Tensor:
        normalised: Tensor = self.LayerNorm(states + self.dropout(self.dense(update)))
        return normalised


class Layer(nn.Module):
    def __init__(self, shape: Architecture, dropout: float) -> None:
        super().__init__()
        self.attention = nn.ModuleDict(
            {"self": Attention(shape), "output": Residual(shape.hidden_size, shape, dropout)}
        )
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(shape.hidden_size, shape.intermediate_size)})
        self.output = Residual(shape.intermediate_size, shape, dropout)

    def forward(self, states: Tensor, layout: Layout) -> Tensor:
        states = self.attention["output"](self.attention["self"](states, layout), states)
        output: Tensor = self.output(functional.gelu(self.intermediate["dense"](states)), states)
        return output


class Encoder(nn.Module):
    def __init__(self, shape: Architecture, dropout: float) -> None:
        super().__init__()
        self.shape = shape
        self.layer = nn.ModuleList(Layer(shape, dropout) for _ in range(shape.num_hidden_layers))
        self.rel_embeddings = nn.Embedding(2 * shape.position_buckets, shape.hidden_size)
        self.LayerNorm = nn.LayerNorm(shape.hidden_size, shape.layer_norm_eps)

    def forward(self, states: Tensor, positions: Tensor, groups: Tensor) -> list[Tensor]:
        """The states before the first layer, and after each."""
        reach = int(positions.max())
        rows = torch.from_numpy(self.shape.distance_rows(reach)).to(states.device)
        distances = positions[:, None, :, None] - positions[:, None, None, :] + reach
        readable = (groups[:, None, :] == 0) | (groups[:, None, :] == groups[:, :, None])
        layout = Layout(
            blocked=torch.where(readable, 0.0, -1e4)[:, None],
            distances=distances.expand(-1, self.shape.num_attention_heads, -1, -1),
            embeddings=self.LayerNorm(self.rel_embeddings(rows)),
        )
        history = [states]
        for layer in self.layer:
            history.append(layer(history[-1], layout))
        return history


class Network(nn.Module):
    """Reads rows that hold a review (group 0), then each aspect's name (groups 1, 2, ...).

    A token attends to the review and to its own group, and every name's positions start where the
    review's end. So the review is encoded once, and no aspect can affect another.
    """

    def __init__(self, shape: Architecture, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        hidden = shape.hidden_size
        embeddings = OrderedDict[str, nn.Module](
            word_embeddings=nn.Embedding(shape.vocab_size, hidden),
            LayerNorm=nn.LayerNorm(hidden, shape.layer_norm_eps),
        )
        self.deberta = nn.ModuleDict(
            {"embeddings": nn.Sequential(embeddings), "encoder": Encoder(shape, dropout)}
        )
        self.verdict = nn.Sequential(nn.Linear(hidden, hidden), nn.GELU(), nn.Linear(hidden, 4))
        self.tags = nn.Linear(hidden, 3)
        self.evidence_query = nn.Linear(hidden, EVIDENCE_SIZE)
        self.evidence_key = nn.Linear(hidden, EVIDENCE_SIZE)
        self.gates = nn.ModuleDict({str(depth): nn.Linear(hidden, 1) for depth in shape.gated_layers})

    def forward(self, ids: Tensor, positions: Tensor, groups: Tensor) -> Outputs:
        history = self.deberta["encoder"](self.deberta["embeddings"](ids), positions, groups)
        states = history[-1]
        gates = [gate(history[int(depth)]) for depth, gate in self.gates.items()]
        return Outputs(
            self.verdict(states),
            self.tags(states),
            self.evidence_query(states) / EVIDENCE_SIZE**0.5,
            self.evidence_key(states),
            torch.cat([states[..., :0], *gates], dim=-1),
        )
