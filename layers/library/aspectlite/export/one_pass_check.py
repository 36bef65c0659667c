"""Compares an exported one-pass graph with the torch module that holds the same weights."""

import torch

from aspectlite.export.agreement import Agreement, Track, samples
from aspectlite.export.network import Network
from aspectlite.export.one_pass import OnePassModel
from aspectlite.models.folder import GRAPH, TOKENIZER, ModelFolder
from aspectlite.models.graph import Graph
from aspectlite.scoring.one_pass import lay_out
from aspectlite.tokenizer.core import Core


@torch.inference_mode()
def compare(original: OnePassModel, folder: ModelFolder, track: Track) -> Agreement:
    network = Network(original.shape).eval()
    network.load_state_dict({name: torch.tensor(value) for name, value in original.weights.items()})
    tokenizer, graph = Core.from_file(folder.path / TOKENIZER), Graph(folder.path / GRAPH)
    limits = folder.manifest.limits
    before, after = [], []
    for text, aspect in track(samples()):
        review = tokenizer.lay_out(tokenizer.encode(text).ids[: limits["window_tokens"] - 2]).ids
        row = lay_out(review, [tokenizer.encode(aspect).ids[: limits["name_tokens"]]])
        # The aspect's verdict is at its first token, just after the review.
        verdicts = network(*(torch.tensor([values]) for values in row.values())).verdicts[0]
        before.append(verdicts[len(review)].softmax(-1).tolist())
        after.append(
            torch.tensor(graph.run(row | {"droppable": [0] * len(row["groups"])})[0][len(review)])
            .softmax(-1)
            .tolist()
        )
    return Agreement.between(before, after)
