"""Distillation: a teacher's answers become part of the targets."""

import random
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from aspectlite.export.one_pass import OnePassModel
from aspectlite.training.examples import Example, collate, group_by_length
from aspectlite.training.fitting import Track, answer, best_device, load_network

_BATCH_TOKENS = 2048


@torch.no_grad()
def teach(
    teacher: OnePassModel, examples: Sequence[Example], track: Track, *, share: float = 0.5, tags: bool = True
) -> list[Example]:
    """The teacher's answer becomes a `share` of each label, and where there is no label, all of it.

    Without `tags` the teacher has no say in discovery, for when that is what should change.
    """
    network = load_network(teacher).eval()
    taught = list(examples)
    for indexes in track(
        group_by_length(examples, _BATCH_TOKENS, random.Random(0)), description="Asking the teacher"
    ):
        batch = collate([examples[index] for index in indexes], best_device())
        verdicts, all_tags, evidence, _ = (part.exp().cpu() for part in answer(network, batch))
        # Evidence means nothing for an aspect that is not mentioned.
        evidence *= (verdicts[..., 3] < 0.5)[..., None, None]
        for row, index in enumerate(indexes):
            example = examples[index]
            asked, read = len(example.verdicts), len(example.review)
            taught[index] = replace(
                example,
                verdicts=_blend(example.verdicts, verdicts[row, :asked], share),
                tags=_blend(example.tags, all_tags[row, :read], share) if tags else example.tags,
                evidence=_blend(example.evidence, evidence[row, :asked, :read], share),
            )
    return taught


def keep_telling_names(example: Example, likeliest: int = 4, others: int = 2) -> Example:
    """Of many names asked at random most are plainly absent; keeps those that teach something."""
    ranked = example.verdicts[:, 3].argsort().tolist()
    rest = sorted(ranked[likeliest:])  # back in their random order
    kept = ranked[:likeliest] + rest[:others]
    names = [example.names[index] for index in kept]
    return replace(example, names=names, verdicts=example.verdicts[kept], evidence=example.evidence[kept])


def _blend(labels: Tensor, teachers: Tensor, share: float) -> Tensor:
    return torch.where(labels.sum(-1, keepdim=True) > 0, labels.lerp(teachers, share), teachers)
