"""A tiny folder with random weights that eb75e7a wrote, and the answers that it gave then."""

import json
import shutil
from pathlib import Path

import pytest

from aspectlite import Analyzer, InputError, ModelError

FOLDER = Path(__file__).with_name("first_release")


def with_manifest(tmp_path, change):
    folder = shutil.copytree(FOLDER, tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_it_gives_the_answers_that_it_gave():
    analyzer = Analyzer(FOLDER)
    for case in map(json.loads, (FOLDER / "answers.jsonl").read_bytes().splitlines()):
        found = analyzer.score(case["text"], case["aspects"]).to_dict()["aspects"]
        for now, then in zip(found, case["result"]["aspects"], strict=True):
            close = {key: pytest.approx(then[key], abs=1e-4) for key in ("confidence", "scores")}
            assert now == then | close | ({"mentions": []} if then["label"] == "not_mentioned" else {})


def test_it_reads_english_and_short_names():
    analyzer = Analyzer(FOLDER)
    assert analyzer.model.languages == ["en"]
    with pytest.raises(InputError, match="reads 15"):
        analyzer.score("Fine.", ["the " * 16])


def test_a_manifest_may_gain_a_field(tmp_path):
    assert (
        Analyzer(with_manifest(tmp_path, lambda stored: stored.update(later=1))).model.name == "first-release"
    )


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda stored: stored["settings"].pop("term_threshold"), "settings.term_threshold"),
        (lambda stored: stored["settings"].update(presence_temperature=0), "above 0"),
        (lambda stored: stored["limits"].update(window_tokens="190"), "limits.window_tokens"),
        (lambda stored: stored.update(settings=[]), '"settings" must be an object'),
        (lambda stored: stored.pop("labels"), "labels"),
    ],
)
def test_a_faulty_setting_is_named(tmp_path, change, named):
    with pytest.raises(ModelError, match=named) as raised:
        Analyzer(with_manifest(tmp_path, change))
    assert raised.value.code == "model_invalid"
