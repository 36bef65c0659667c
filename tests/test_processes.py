"""An Analyzer in other processes."""

import multiprocessing
import os
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import pytest

from aspectlite import Analyzer, ModelError, cores
from aspectlite.models.folder import DEFAULT_MODEL, ModelFolder


def test_another_process_gives_the_same_answers(tiny_model, monkeypatch):
    monkeypatch.chdir(tiny_model.parent)
    analyzer = Analyzer(tiny_model.name, language="any")
    monkeypatch.undo()
    texts = ["Fine lid.", "Le couvercle est vraiment trop fragile pour ce prix."]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(analyzer.score, texts)) == list(map(analyzer.score, texts))


def test_a_pickle_holds_neither_the_model_nor_this_machines_path_to_it(analyzer):
    pickled = pickle.dumps(analyzer)
    assert len(pickled) < 5000
    assert str(DEFAULT_MODEL).encode() not in pickled


def test_another_version_than_the_pickled_one_is_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    pickled = pickle.dumps(Analyzer(folder))
    ModelFolder.seal(folder, replace(pickle.loads(pickled).model, mixed_threshold=0.55))
    with pytest.raises(ModelError, match="was pickled with"):
        pickle.loads(pickled)


@pytest.mark.parametrize(("quota", "expected"), [("max 100000", 8), ("150000 100000", 2), ("900 10", 8)])
def test_the_cores_are_those_that_the_process_may_use(monkeypatch, tmp_path, quota, expected):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(cores, "_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    assert cores.usable_cores() == expected
