"""The ONNX graph of a one-pass model, written by hand so that it is fast and its answers repeatable.

The graph reads one row: a window of a review, then the aspects' names. It has no batch dimension:
at a review's usual length the int8 products already run at full speed, so padding could only cost.

Rounding activations to 8 bits turns a last-digit difference into a visible one. An aspect's arithmetic
must therefore be the same, bit for bit, whatever else is asked. So each token has its own activation
scale, and attends first to the review and then to its own name. What else is asked only adds unused slots
after those, in whole vectors, which add exact zeros to every sum.
"""

from typing import Literal, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, numpy_helper

from aspectlite.export.builder import GraphBuilder
from aspectlite.export.weights import Weights, quantise
from aspectlite.models.architecture import EVIDENCE_SIZE, Architecture

Compute = Literal["int8", "float32"]

NAME_TOKENS = 64
_VECTOR = 8
_LAST = np.iinfo(np.int64).max
_GELU_FLOOR = 0.17  # GELU is never below minus this, so most of the 256 levels can go to the positive side
_GELU_ZERO = 24


class _Tokens(NamedTuple):
    """The graph's inputs, less the names that a gate has dropped."""

    positions: str = "positions"
    groups: str = "groups"
    droppable: str = "droppable"  # 1 for the tokens of a name that a gate may drop


class _Layout(NamedTuple):
    """Who reads whom. A token has a slot for each token of the review, then some for its own name."""

    review_length: str
    keys: str  # (heads, tokens, slots): the token in each slot
    own_keys: str  # (name tokens, own slots)
    own_end: str  # the slot after those
    blocked: str  # (tokens, slots): a large negative number for each unused slot
    distances: str  # (heads, tokens, slots): an index into the distances that this row spans
    key_distances: str  # (heads, tokens * slots): key and distance in one index
    nearby: tuple[str, str]  # where those distances start and end in the table of all


def build_graph(
    weights: Weights, shape: Architecture, window_tokens: int, compute: Compute
) -> onnx.ModelProto:
    return _Writer(weights, shape, window_tokens + NAME_TOKENS, compute).write()


class _Writer:
    def __init__(self, weights: Weights, shape: Architecture, reach: int, compute: Compute) -> None:
        self.graph = GraphBuilder()
        self.weights = weights
        self.shape = shape
        self.reach = reach
        self.compute = compute

    def write(self) -> onnx.ModelProto:
        g = self.graph
        tokens = _Tokens()
        layout = self.layout(tokens)
        states = self.embed()
        for index in range(self.shape.num_hidden_layers):
            if index in self.shape.gated_layers:
                passing = self.gate(states, f"gates.{index}", tokens, layout)
                states, *rest = (g("Compress", rows, passing, axis=0) for rows in (states, *tokens))
                tokens = _Tokens(*rest)
                layout = self.layout(tokens)
            layer = f"deberta.encoder.layer.{index}"
            context = self.attend(states, f"{layer}.attention.self", layout)
            if index == self.shape.num_hidden_layers - 1:
                # Of a name, only its [CLS] is read from here on.
                read = g("LessOrEqual", tokens.positions, layout.review_length)
                states, context = (g("Compress", rows, read, axis=0) for rows in (states, context))
            states = self.residual(context, states, f"{layer}.attention.output")
            inner = f"{layer}.intermediate.dense"
            hidden = g("BiasGelu", self.product(states, inner), self.vector(f"{inner}.bias"))
            states = self.residual(hidden, states, f"{layer}.output", after_gelu=True)

        hidden = g("BiasGelu", g("MatMul", states, self.matrix("verdict.0")), self.vector("verdict.0.bias"))
        queries = g("Mul", self.exact(states, "evidence_query"), EVIDENCE_SIZE**-0.5)
        return g.finish(
            inputs={name: ["tokens"] for name in ("input_ids", *_Tokens())},
            outputs={
                "verdicts": (self.exact(hidden, "verdict.2"), ["read", 4]),
                "tags": (self.exact(states, "tags"), ["read", 3]),
                "evidence_queries": (queries, ["read", EVIDENCE_SIZE]),
                "evidence_keys": (self.exact(states, "evidence_key"), ["read", EVIDENCE_SIZE]),
                "states": (states, ["read", self.shape.hidden_size]),
                "read_groups": (
                    g("Cast", g("Compress", tokens.groups, read), to=TensorProto.FLOAT),
                    ["read"],
                ),
            },
        )

    def gate(self, states: str, name: str, tokens: _Tokens, layout: _Layout) -> str:
        """Which tokens go on: all but those of the names whose own [CLS] finds them plainly absent."""
        g = self.graph
        # Two columns, since a product with one takes a path whose sums depend on the number of rows.
        column = g.constant(self.weights[f"{name}.weight"].T, f"{name}.weight")
        products = g("Gather", g("MatMul", states, g("Concat", column, column, axis=1)), 0, axis=1)
        log_odds = g(
            "Gather",
            g("Add", products, self.vector(f"{name}.bias")),
            self.firsts(tokens, layout.review_length),
        )
        return g("Or", g("Greater", log_odds, 0.0), g("Equal", tokens.droppable, 0))

    def firsts(self, tokens: _Tokens, review_length: str) -> str:
        """For each token, the index of its name's [CLS], or of the review's."""
        g = self.graph
        indexes = g("Range", 0, g("Size", tokens.groups), 1)
        in_name = g("Add", g("Sub", indexes, tokens.positions), review_length)
        return g("Where", g("Greater", tokens.groups, 0), in_name, 0)

    def layout(self, tokens: _Tokens) -> _Layout:
        g = self.graph

        def rounded_up(size: str) -> str:
            return g("Mul", g("Div", g("Add", size, _VECTOR - 1), _VECTOR), _VECTOR)

        count = g("Size", tokens.groups)
        positions, groups = g("Unsqueeze", tokens.positions, [1]), g("Unsqueeze", tokens.groups, [1])
        review_length = g("ReduceSum", g("Cast", g("Equal", tokens.groups, 0), to=TensorProto.INT64))
        reach = g("ReduceMax", tokens.positions)
        own_slots = rounded_up(g("Max", g("Sub", g("Add", reach, 1), review_length), 1))
        own_end = g("Add", review_length, own_slots)
        after_review = g("Range", 0, g("Squeeze", g("Sub", rounded_up(own_end), review_length)), 1)

        own = g("Add", g("Unsqueeze", self.firsts(tokens, review_length), [1]), after_review)
        same_group = g("Equal", g("Gather", tokens.groups, g("Min", own, g("Sub", count, 1))), groups)
        used = g("And", g("And", same_group, g("Less", own, count)), g("Greater", groups, 0))
        own = g("Where", used, own, 0)
        review = g("Add", g("Mul", groups, 0), g("Range", 0, g("Squeeze", review_length), 1))
        keys = g("Concat", review, own, axis=1)
        before = g("Concat", [0], review_length, [0, 0], axis=0)

        distances = g("Add", g("Sub", positions, g("Gather", tokens.positions, keys)), reach)
        key_distances = g("Add", g("Mul", keys, g("Add", g("Mul", reach, 2), 1)), distances)

        def for_each_head(indexes: str, *ones: int) -> str:
            return g(
                "Expand", g("Cast", indexes, to=TensorProto.INT32), [self.shape.num_attention_heads, *ones]
            )

        return _Layout(
            review_length=review_length,
            keys=for_each_head(keys, 1, 1),
            own_keys=g(
                "Slice", own, g("Concat", review_length, [0], axis=0), g("Concat", [_LAST], own_slots, axis=0)
            ),
            own_end=own_end,
            blocked=g("Pad", g("Where", used, 0.0, -1e4), before),
            distances=for_each_head(distances, 1, 1),
            key_distances=for_each_head(g("Reshape", key_distances, [-1]), 1),
            nearby=(g("Sub", self.reach, reach), g("Add", self.reach + 1, reach)),
        )

    def embed(self) -> str:
        """Looks the tokens up before converting them, so the table stays int8 in memory."""
        g = self.graph
        name = "deberta.embeddings.word_embeddings.weight"
        table, scales = quantise(self.weights[name])
        rows = g("Cast", g("Gather", g.constant(table, name), "input_ids"), to=TensorProto.FLOAT)
        scaled = g("Mul", rows, g("Gather", g.constant(scales[:, None], f"{name}.scale"), "input_ids"))
        return self.normalise(scaled, "deberta.embeddings.LayerNorm")

    def attend(self, states: str, name: str, layout: _Layout) -> str:
        g, heads, length = self.graph, self.shape.num_attention_heads, layout.review_length

        def by_head(projected: str, projection: str) -> str:
            biased = g("Add", projected, self.vector(f"{projection}.bias"))
            return g("Transpose", g("Reshape", biased, [-1, heads, self.shape.head_size]), perm=[1, 0, 2])

        def content(projection: str) -> str:
            return by_head(self.product(states, projection), projection)

        queries, keys, values = (content(f"{name}.{role}_proj") for role in ("query", "key", "value"))
        to_content = g("FusedMatMul", queries, keys, alpha=self.shape.attention_scale, transB=1)
        to_content = g("GatherElements", to_content, layout.keys, axis=2)
        to_position = self.to_distances(queries, f"{name}.key_proj", layout)
        to_position = g("GatherElements", to_position, layout.distances, axis=2)
        from_position = g("Reshape", self.to_distances(keys, f"{name}.query_proj", layout), [heads, -1])
        from_position = g("GatherElements", from_position, layout.key_distances, axis=1)
        from_position = g("Reshape", from_position, g("Shape", layout.keys))
        scores = g("Add", g("Add", g("Add", to_content, to_position), from_position), layout.blocked)
        shares = g("Softmax", scores, axis=-1)

        context = g("MatMul", g("Slice", shares, [0], length, [2]), g("Slice", values, [0], length, [1]))
        own_shares = g(
            "Slice",
            shares,
            g("Concat", length, length, axis=0),
            g("Concat", [_LAST], layout.own_end, axis=0),
            [1, 2],
        )
        own = g("MatMul", g("Unsqueeze", own_shares, [2]), g("Gather", values, layout.own_keys, axis=1))
        own = g("Pad", g("Squeeze", own, [2]), g("Concat", [0], length, [0, 0, 0, 0], axis=0))
        merged = g("Transpose", g("Add", context, own), perm=[1, 0, 2])
        return g("Reshape", merged, [-1, self.shape.hidden_size])

    def to_distances(self, by_head: str, projection: str, layout: _Layout) -> str:
        """Each token's similarity to each distance that the row spans: (heads, tokens, distances).

        The distances' embeddings are stored projected, so that onnxruntime has nothing to compute or
        optimise when it loads.
        """
        g, weights, encoder = self.graph, self.weights, "deberta.encoder"
        for name in "rel_embeddings.weight", "LayerNorm.weight", "LayerNorm.bias":
            self.vector(f"{encoder}.{name}")  # no node reads them, but training does
        rows = weights[f"{encoder}.rel_embeddings.weight"][self.shape.distance_rows(self.reach)]
        rows = rows - rows.mean(axis=1, keepdims=True)
        rows /= np.sqrt(rows.var(axis=1, keepdims=True) + self.shape.layer_norm_eps)
        rows = rows * weights[f"{encoder}.LayerNorm.weight"] + weights[f"{encoder}.LayerNorm.bias"]
        levels, scales = self.quantised(projection)
        table = (levels * scales[:, None]) @ rows.T + weights[f"{projection}.bias"][:, None]

        scale = 1.0
        if self.compute == "int8":  # one scale for the whole table, which the product applies at no cost
            table, scales = quantise(table.reshape(1, -1))
            scale = scales.item()
        stored = table.reshape(self.shape.num_attention_heads, self.shape.head_size, -1)
        nearby = g("Slice", g.constant(stored, projection.replace(".", "_")), *layout.nearby, [2])
        nearby = g("Cast", nearby, to=TensorProto.FLOAT)
        return g("FusedMatMul", by_head, nearby, alpha=self.shape.attention_scale * scale)

    def residual(self, update: str, states: str, name: str, *, after_gelu: bool = False) -> str:
        g = self.graph
        projected = self.product(update, f"{name}.dense", after_gelu=after_gelu)
        summed = g("Add", g("Add", projected, self.vector(f"{name}.dense.bias")), states)
        return self.normalise(summed, f"{name}.LayerNorm")

    def product(self, rows: str, name: str, *, after_gelu: bool = False) -> str:
        """Rows times a layer's matrix, without its bias."""
        g = self.graph
        if self.compute == "float32":
            return g("MatMul", rows, self.matrix(name))
        zero = _GELU_ZERO if after_gelu else 128
        peaks = g("ReduceMax", rows if after_gelu else g("Abs", rows), axes=[1], keepdims=0)
        scales = g("Div", peaks, 255.0 - zero)
        if after_gelu:
            scales = g("Max", scales, _GELU_FLOOR / zero)
        zeros = g(
            "ConstantOfShape", g("Shape", scales), value=numpy_helper.from_array(np.array([zero], "u1"))
        )
        levels = g("QuantizeLinear", rows, scales, zeros, axis=0)
        matrix, matrix_scales = self.stored(name)
        products = g("MatMulIntegerToFloat", levels, matrix, 1.0, matrix_scales, np.uint8(zero))
        return g("Mul", products, g("Unsqueeze", scales, [1]))

    def quantised(self, name: str) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        return quantise(self.weights[f"{name}.weight"], pairs_fit=self.compute == "int8")

    def stored(self, name: str) -> tuple[str, str]:
        levels, scales = self.quantised(name)
        return self.graph.constant(levels.T, f"{name}.weight"), self.graph.constant(
            scales, f"{name}.weight.scale"
        )

    def matrix(self, name: str) -> str:
        """A layer's matrix, stored as int8 and turned into float32."""
        levels, scales = self.stored(name)
        return self.graph("Mul", self.graph("Cast", levels, to=TensorProto.FLOAT), scales)

    def exact(self, rows: str, name: str) -> str:
        """A linear layer that is small enough to store as float32."""
        matrix = self.graph.constant(self.weights[f"{name}.weight"].T, f"{name}.weight")
        return self.graph("Add", self.graph("MatMul", rows, matrix), self.vector(f"{name}.bias"))

    def normalise(self, rows: str, name: str) -> str:
        gain, bias = self.vector(f"{name}.weight"), self.vector(f"{name}.bias")
        return self.graph("LayerNormalization", rows, gain, bias, epsilon=self.shape.layer_norm_eps)

    def vector(self, name: str) -> str:
        return self.graph.constant(self.weights[name], name)
