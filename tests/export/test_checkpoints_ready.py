"""Exports ready ONNX files, whose graphs and tokenizers come in many shapes."""

import json
import math

import onnx
import pytest
from onnx import TensorProto

from aspectlite import Analyzer
from aspectlite.errors import InputError, ModelError
from aspectlite.export.checkpoints import Options, export
from aspectlite.export.labels import output_labels
from aspectlite.models.folder import ModelFolder
from aspectlite.models.graph import Graph
from tests.export.graphs import THREE, USUAL_INPUTS, exported, write_ready

TYPED = {**USUAL_INPUTS, "token_type_ids": TensorProto.INT64}
GREAT = math.exp(6) / (math.exp(6) + math.exp(2) + 1)


@pytest.fixture
def source(tmp_path):
    return tmp_path / "ready"


@pytest.mark.parametrize(
    ("graph", "can_batch"),
    [
        ({}, True),
        ({"inputs": TYPED}, True),
        ({"inputs": TYPED, "typed": False}, True),
        ({"inputs": dict.fromkeys(TYPED, TensorProto.INT32)}, True),
        ({"inputs": {**USUAL_INPUTS, "attention_mask": TensorProto.BOOL}}, True),
        ({"inputs": {"input_ids": TensorProto.INT64}}, False),
        ({"shape": (1, "tokens")}, False),
        ({"shape": ("rows", 48)}, True),
        ({"ending": "Softmax"}, True),
        ({"stored_length": 16}, True),
    ],
)
def test_any_usual_graph_gives_the_same_scores(source, graph, can_batch):
    folder = exported(write_ready(source, **graph))
    assert bool(folder.manifest.settings["batch_tokens"]) == can_batch
    texts = [
        "Great lid.",
        "The great lid.",
        "the " * 25 + "lid is great",
        "the. " * 400 + "great lid",
    ]
    for result in Analyzer(folder).score_many(texts, ["lid"]):
        assert result.aspects[0].scores["positive"] == pytest.approx(GREAT, abs=1e-5)


@pytest.mark.parametrize(("typed", "label"), [(True, "neutral"), (False, "positive")])
def test_token_types_mark_the_aspect_or_are_zeros(source, typed, label):
    analyzer = Analyzer(exported(write_ready(source, inputs=TYPED, typed=typed)))
    assert analyzer.score("The lid.", ["great"]).aspects[0].label == label


def test_padding_stored_in_the_tokenizer_is_not_used(source, monkeypatch):
    analyzer = Analyzer(exported(write_ready(source, stored_length=16), window_tokens=64))
    fed, run = [], Graph.run
    monkeypatch.setattr(Graph, "run", lambda graph, arrays: fed.append(arrays) or run(graph, arrays))
    list(analyzer.score_many(["great", "the " * 26, "the " * 24], ["lid"]))
    assert [arrays["attention_mask"].sum(axis=1).tolist() for arrays in fed] == [[5], [28, 30]]
    assert [arrays["input_ids"].shape for arrays in fed] == [(1, 5), (2, 30)]
    assert fed[1]["input_ids"][0, -3:].tolist() == [2, 3, 3]


def test_a_graph_that_scales_by_the_batch_gets_one_row_at_a_time(source):
    analyzer = Analyzer(exported(write_ready(source, ending="DynamicQuantizeLinear")))
    texts = ["okay " + "the " * 20, "great " * 21]
    assert next(analyzer.score_many(texts, ["cup"])) == analyzer.score(texts[0], ["cup"])


def test_weights_in_a_file_of_their_own_are_taken_in(source):
    path = write_ready(source) / "model.onnx"
    onnx.save(
        onnx.load(path), path, save_as_external_data=True, location="model.onnx.data", size_threshold=100
    )
    folder = exported(source)
    (source / "model.onnx.data").unlink()
    assert Analyzer(folder.path).score("Great lid", ["lid"]).aspects[0].label == "positive"


def test_a_graph_may_lie_below_its_config(source):
    (write_ready(source) / "onnx").mkdir()
    graph = (source / "model.onnx").rename(source / "onnx" / "model.onnx")
    by_file, _ = export(str(graph), source.parent / "by-file", Options())
    assert by_file.manifest == exported(source).manifest


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda source: (source / "tokenizer.json").unlink(), "no tokenizer.json"),
        (lambda source: (source / "config.json").unlink(), "config.json is missing"),
        (lambda source: (source / "config.json").write_text("[1"), "not a JSON object"),
        (lambda source: (source / "model.onnx").unlink(), "holds no model.safetensors"),
        (lambda source: (source / "model.onnx").write_text("version https://git-lfs"), "cannot load"),
        (lambda source: (source / "small.onnx").touch(), "several graphs"),
        (lambda source: write_ready(source, inputs={**TYPED, "pixels": TensorProto.FLOAT}), "'pixels'"),
        (lambda source: write_ready(source, shape=(4, 64)), "any number of rows"),
    ],
)
def test_a_spoiled_source_names_its_fault_and_writes_nothing(source, spoil, message):
    spoil(write_ready(source))
    with pytest.raises(ModelError, match=message):
        exported(source)
    assert list(source.parent.iterdir()) == [source]


def test_a_tokenizer_with_more_tokens_than_the_graph_fails_at_export(source):
    path = write_ready(source) / "tokenizer.json"
    tokenizer = json.loads(path.read_text())
    tokenizer["model"]["vocab"]["zyzzyva"] = len(tokenizer["model"]["vocab"])
    path.write_text(json.dumps(tokenizer))
    with pytest.raises(ModelError, match="tokenizer is the model's own"):
        exported(source)


def test_labels_must_be_as_many_as_the_graphs_outputs(source):
    (write_ready(source) / "config.json").write_text("{}")
    with pytest.raises(InputError, match="3 outputs, but there are 2 labels"):
        exported(source, labels=["negative", "positive"])
    assert exported(source, labels=THREE).manifest.labels == ["positive", "negative", "neutral"]


def test_a_folder_is_replaced_only_on_request_and_only_if_it_holds_a_model(source):
    folder = exported(write_ready(source))
    with pytest.raises(InputError, match="--overwrite"):
        exported(source, name="second")
    assert ModelFolder.open(folder.path) == folder
    exported(source, name="second", overwrite=True)
    assert ModelFolder.open(folder.path).manifest.name == "second"
    assert len(list(folder.path.iterdir())) == 3
    with pytest.raises(InputError, match="not a model folder"):
        export(str(source), source, Options(overwrite=True))


@pytest.mark.parametrize(
    ("names", "mapping", "labels"),
    [
        (["NEG", "Neutral ", "POSITIVE"], [], THREE),
        (["LABEL_0", "LABEL_1", "LABEL_2"], ["Negative", "neutral", "positive"], THREE),
        (["LABEL_0", "LABEL_1", "LABEL_2"], ["2=positive", "label_0 = negative", "1=neutral"], THREE),
        ([], ["LABEL_1=negative", "LABEL_0=positive"], ["positive", "negative"]),
        (["1", "2", "3"], ["1=negative", "2=neutral", "3=positive"], THREE),
        (["none", *THREE], ["none=not mentioned"], ["not_mentioned", *THREE]),
        ([*THREE, "conflict"], ["conflict=ignore"], [*THREE, "ignore"]),
        (["positive", "negative"], ["negative", "positive"], ["negative", "positive"]),
        (["entailment", "non-entailment"], [], ["entailment", "not_entailment"]),
    ],
)
def test_labels_come_from_the_config_or_the_mapping(names, mapping, labels):
    by_id = {str(index): name for index, name in reversed(list(enumerate(names)))}
    by_label = {name: index for index, name in enumerate(names)}
    assert output_labels({"id2label": by_id}, mapping) == list(labels)
    assert output_labels({"label2id": by_label}, mapping) == list(labels)


@pytest.mark.parametrize(
    ("names", "mapping"),
    [
        ([], []),
        (["LABEL_0"], ["positive"]),
        (["LABEL_0", "LABEL_1"], ["LABEL_0=negative"]),
        (["none", *THREE], []),
        (THREE, ["negative", "positive"]),
        (THREE, ["negative", "neutral", "2=positive"]),
        (THREE, ["7=positive"]),
        (THREE, ["positive=happy"]),
        (THREE, ["positive=neutral"]),
        (["entailment", "positive", "negative"], []),
    ],
)
def test_unclear_labels_are_never_guessed(names, mapping):
    with pytest.raises(InputError, match="--labels negative,neutral,positive"):
        output_labels({"id2label": dict(enumerate(names))}, mapping)
