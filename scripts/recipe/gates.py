"""Sets how readily each gate drops a name."""

import random
from collections.abc import Sequence
from dataclasses import replace

import torch

from aspectlite.evaluation.labels import Labelled
from aspectlite.export.one_pass import OnePassModel
from aspectlite.training.examples import collate, group_by_length, make_examples
from aspectlite.training.fitting import answer, best_device, load_network

_BATCH_TOKENS = 2048


@torch.no_grad()
def set_gates(model: OnePassModel, reviews: Sequence[Labelled], loss: float) -> OnePassModel:
    """Each gate, by itself, would drop the share `loss` of the mentions that the whole model finds here.

    The graph drops a name whose log odds are below zero, so the threshold goes into the gate's bias.
    """
    network, examples = load_network(model).eval(), make_examples(reviews, model)
    found = []
    for indexes in group_by_length(examples, _BATCH_TOKENS, random.Random(0)):
        batch = collate([examples[index] for index in indexes], best_device())
        answers = answer(network, batch)
        is_found = (answers.verdicts[..., 3].exp() < 0.5) & (batch.verdicts.sum(-1) > 0)
        found.append(answers.gates[is_found].diff(dim=-1)[..., 0])
    thresholds = torch.cat(found).quantile(loss, dim=0).tolist()
    biases = (f"gates.{depth}.bias" for depth in model.shape.gated_layers)
    moved = {name: model.weights[name] - level for name, level in zip(biases, thresholds, strict=True)}
    return replace(model, weights={**model.weights, **moved})
