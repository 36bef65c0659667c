import json
import shutil
from dataclasses import replace

import pytest

from aspectlite import Analyzer, ModelError
from aspectlite.models.folder import DEFAULT_MODEL, GRAPH, MANIFEST, ModelFolder


@pytest.fixture
def folder(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def test_the_default_model_is_small_and_its_card_is_its_own():
    assert sum(path.stat().st_size for path in DEFAULT_MODEL.iterdir()) < 40e6
    card = (DEFAULT_MODEL / "README.md").read_text(encoding="utf-8")
    assert ModelFolder.open(DEFAULT_MODEL).manifest.version in card


def test_a_cut_file_is_named(folder):
    (folder / GRAPH).write_bytes((folder / GRAPH).read_bytes()[:-1])
    with pytest.raises(ModelError, match=r"model\.onnx is incomplete or was altered"):
        Analyzer(folder)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"format_version": 3}, "model_too_new"),
        ({"kind": "decoder"}, "model_too_new"),
        ({"files": {}}, "model_invalid"),
        ({"files": {"model.onnx": "", "tokenizer.json": "", "../outside": ""}}, "model_invalid"),
    ],
)
def test_a_manifest_that_cannot_be_followed_is_refused(folder, change, code):
    (folder / MANIFEST).write_text(json.dumps(json.loads((folder / MANIFEST).read_bytes()) | change))
    with pytest.raises(ModelError) as raised:
        Analyzer(folder)
    assert raised.value.code == code


def test_the_version_follows_whatever_decides_an_answer(folder):
    manifest = ModelFolder.open(folder).manifest
    assert ModelFolder.seal(folder, manifest).manifest.version == manifest.version
    assert (
        ModelFolder.seal(folder, replace(manifest, mixed_threshold=0.6)).manifest.version != manifest.version
    )
