import random
from dataclasses import replace

import torch

from aspectlite.evaluation.labels import Labelled
from aspectlite.training.examples import UNLABELLED, Example
from scripts.recipe.strangers import ask_strangers, keep_hardest


def test_a_stranger_replaces_no_label_and_is_not_in_the_text():
    rows = [
        Labelled("Too dear, and a poor lid.", {"price": "negative", "taste": "conflict"}),
        Labelled("Fine.", {"price": "neutral", "lid": "neutral", "taste": "neutral", "noise": "neutral"}),
    ]
    first, _ = ask_strangers(rows, 50, random.Random(0))
    assert first.aspects == {"price": "negative", "taste": "conflict", "noise": UNLABELLED}


def test_the_hardest_stranger_is_taught_as_absent_unless_the_teacher_is_sure():
    labels = torch.zeros(5, 4)
    labels[[0, 4], 0] = 1  # a name, and after three strangers a term
    asked = Example([1, 2, 3], [[10], [11], [12], [13]], [slice(1, 2)], labels, None, torch.ones(5, 3, 2))
    answers = torch.tensor([[presence, 0, 0, 1 - presence] for presence in (0.5, 0.99, 0.25, 0.75, 1)])
    kept = keep_hardest(asked, replace(asked, verdicts=answers), count=1, sure=0.95)
    assert kept.names == [[10], [13]]
    assert kept.verdicts[:, 3].tolist() == [0.5, 1, 0]
    assert kept.evidence.flatten(1).any(1).tolist() == [True, False, True]
