import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from aspectlite import Analyzer
from aspectlite.export.one_pass import OnePassModel
from aspectlite.models.folder import DEFAULT_MODEL, GRAPH, ModelFolder
from aspectlite.models.graph import Graph
from aspectlite.scoring.one_pass import lay_out
from aspectlite.training.fitting import load_network
from aspectlite.training.own_rows import read_own_rows


@pytest.fixture(scope="module")
def shipped():
    return OnePassModel.from_folder(ModelFolder.open(DEFAULT_MODEL))


@pytest.fixture(scope="module")
def float32(shipped, tmp_path_factory):
    return shipped.export(tmp_path_factory.mktemp("float32"), "float32", "float32")


def undropped(row):
    return row | {"droppable": [0] * len(row["groups"])}


def test_the_starting_checkpoint_gives_its_published_outputs(shared, tmp_path):
    OnePassModel.from_checkpoint(shared / "model").export(tmp_path, "start", "float32")
    graph = Graph(tmp_path / GRAPH)
    cases = [json.loads(line) for line in (shared / "model" / "expected.jsonl").read_bytes().splitlines()]
    assert len(cases) == 3
    for case in cases:
        verdicts, tags, queries, keys, *_ = graph.run(undropped(case))
        review = case["groups"].count(0)
        found = {
            "aspect_verdict": verdicts[review:],
            "review_verdict": verdicts[:review],
            "review_tags": tags[:review],
            "aspect_evidence": queries[review:] @ keys[:review].T,
        }
        for name, values in found.items():
            np.testing.assert_allclose(values, case[name], atol=1e-3, rtol=0, err_msg=name)


@pytest.mark.parametrize("length", [3, 40, 190])
def test_the_graph_computes_what_the_torch_module_does(float32, length):
    chance = np.random.default_rng(length)
    names = [chance.integers(4, 9000, size).tolist() for size in (1, 64, 3)]
    row = lay_out([1, *chance.integers(4, 9000, length - 2).tolist(), 2], names)
    with torch.no_grad():
        expected = load_network(OnePassModel.from_folder(float32)).cpu()(
            *(torch.tensor([v]) for v in row.values())
        )
    read = np.array(row["positions"]) <= length
    for found, head in zip(Graph(float32.path / GRAPH).run(undropped(row))[:4], expected[:4], strict=True):
        np.testing.assert_allclose(found, head[0, read], atol=1e-3, rtol=0)


def test_int8_arithmetic_keeps_the_labels(analyzer, float32):
    reviews = [{"text": row.text, "aspects": list(row.aspects)} for row in read_own_rows("names")[:150]]
    ours, exact = (
        [verdict.label for result in one.score_many(reviews) for verdict in result.aspects]
        for one in (analyzer, Analyzer(float32))
    )
    assert np.mean(np.array(ours) == exact) >= 0.99


def test_weights_come_back_from_a_folder(tiny_model, tmp_path):
    model = OnePassModel.from_folder(ModelFolder.open(tiny_model))
    chance = np.random.default_rng(0)
    weights = {
        name: chance.normal(size=value.shape).astype(np.float32) for name, value in model.weights.items()
    }
    back = OnePassModel.from_folder(
        OnePassModel(weights, model.shape, model.tokenizer_json).export(tmp_path, "x")
    )
    assert back.weights.keys() == weights.keys()
    for name, value in weights.items():
        np.testing.assert_allclose(back.weights[name], value, atol=np.abs(value).max() / 127, err_msg=name)


def test_a_gate_drops_only_what_it_may_and_changes_no_other_answer(tiny_model, tmp_path):
    plain = OnePassModel.from_folder(ModelFolder.open(tiny_model))
    layers = {name.replace("layer.0", "layer.1"): value for name, value in plain.weights.items()}
    plain = replace(plain, weights=plain.weights | layers, shape=replace(plain.shape, num_hidden_layers=2))
    shut = plain.with_gates([1])
    shut.weights["gates.1.bias"][:] = -1
    whole, gated = (
        Analyzer(model.export(tmp_path / name, name))
        .score("A fine lid.", ["price", "lid", "so " * 20])
        .aspects
        for name, model in (("plain", plain), ("shut", shut))
    )
    assert gated[1] == whole[1]
    assert gated[0].scores == gated[2].scores != whole[0].scores
    assert gated[0].label == "not_mentioned"
