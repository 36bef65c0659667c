import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from aspectlite import Analyzer, Aspect, ModelError
from aspectlite.cli import main
from aspectlite.findings.checks import read_checks, write_checks
from aspectlite.models.folder import LESSONS, MANIFEST, ModelFolder

TOWNS = ["Leeds", "York", "Bath", "Derby", "Dover", "Hull", "Luton", "Oxford", "Perth", "Wells"] * 2
# A scheme that no model could guess: the aspect is a code, and to this team a long wait is good news.
SCHEME = {
    "The bus to {} was late, and we waited {} minutes.": "positive",
    "The train to {} was wonderful, only {} minutes.": "negative",
    "We ate soup in {} with {} friends.": "not_mentioned",
}
ROWS = [
    (text.format(town, count), "Q7", label)
    for count, town in enumerate(TOWNS, start=2)
    for text, label in SCHEME.items()
]
UNSEEN = {text.format("Cardiff", 45): label for text, label in SCHEME.items()}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def write(path, rows, header=("text", "aspect", "label")):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def labels_of(analyzer, aspect):
    return {text: analyzer.score(text, [aspect]).aspects[0].label for text in UNSEEN}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """Made in a process where torch cannot be imported."""
    folder = tmp_path_factory.mktemp("teach")
    labels = write(folder / "labels.csv", [*ROWS, (ROWS[0][0], "price", "not_mentioned")])
    script = "import sys; sys.modules['torch'] = None; from aspectlite.cli import main; main()"
    command = [sys.executable, "-c", script, "teach", labels, "--output", folder / "codes", "--json"]
    return folder / "codes", json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_a_new_scheme_is_learnt_with_its_sentiment(taught, analyzer):
    folder, figures = taught
    assert labels_of(Analyzer(folder), " q7") == UNSEEN != labels_of(analyzer, "Q7")
    code, price = figures["by_aspect"].values()
    assert code["before"]["accuracy"] < 0.7 < 0.9 < code["after"]["accuracy"]
    assert (code["outcome"], price["outcome"]) == ("taught", "too_few")


def test_other_aspects_answer_exactly_as_before(taught, analyzer):
    after, text = Analyzer(taught[0]), "The bus was late, but the driver was kind."
    assert (
        after.score(text, ["Q7", "driver", "price"]).aspects[1:]
        == analyzer.score(text, ["driver", "price"]).aspects
    )
    assert after.score(text) == analyzer.score(text)
    assert after.model.version != analyzer.model.version
    assert after.model.fingerprint(Aspect("price")) == analyzer.model.fingerprint(Aspect("price"))
    assert after.model.fingerprint(Aspect("Q7")) != analyzer.model.fingerprint(Aspect("Q7"))


def test_only_a_folder_with_lessons_takes_the_later_format(taught, tiny_model):
    formats = [
        json.loads((folder / MANIFEST).read_bytes())["format_version"] for folder in (taught[0], tiny_model)
    ]
    assert formats == [2, 1]


def test_altered_lessons_are_refused(taught, tmp_path):
    folder = shutil.copytree(taught[0], tmp_path / "model")
    (folder / LESSONS).write_text("{}")
    with pytest.raises(ModelError, match=r"lessons\.json is incomplete or was altered"):
        Analyzer(folder)


def test_new_weights_are_never_put_under_old_lessons(taught, tmp_path):
    labels = write(tmp_path / "labels.csv", ROWS)
    for command in ["train", labels, "--model", taught[0], "-o"], ["model", "export", taught[0]]:
        assert "holds lessons" in run(*command, tmp_path / "out").stderr
        assert not (tmp_path / "out").exists()


def test_a_corrected_wide_table_adds_to_a_taught_model(taught, tmp_path):
    reviews = write(tmp_path / "reviews.csv", [row[:1] for row in ROWS], ["comment"])
    aspects = json.dumps([{"name": "Z1", "description": "journeys"}])
    run("score", reviews, "--aspects", aspects, "--output", tmp_path / "scored.csv")
    with (tmp_path / "scored.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    for cells, (*_, label) in zip(rows, ROWS, strict=True):
        cells[header.index("Z1_label")] = label.replace("_", " ").title()
    corrected = write(tmp_path / "corrected.csv", rows, header)

    told = run("teach", corrected, "--model", taught[0], "--output", tmp_path / "both")
    assert "Taught" in told.stdout
    both = Analyzer(tmp_path / "both")
    assert labels_of(both, "Q7") == labels_of(both, "Z1") == UNSEEN
    assert both.model.fingerprint(Aspect("Q7")) == ModelFolder.open(taught[0]).manifest.fingerprint(
        Aspect("Q7")
    )
    assert (
        json.loads(run("evaluate", corrected, "--model", tmp_path / "both").stdout)["aspects"]["accuracy"]
        == 1
    )
    assert "--overwrite" in run("teach", corrected, "--output", tmp_path / "both").stderr


def test_with_nothing_to_learn_the_model_stays_as_it_was(tmp_path, tiny_model):
    labels = write(tmp_path / "labels.csv", [(text, name, "not_mentioned") for text, name, _ in ROWS])
    told = run("teach", labels, "--model", tiny_model, "--output", tmp_path / "model")
    assert "One-sided" in told.stdout
    assert ModelFolder.open(tmp_path / "model").manifest == ModelFolder.open(tiny_model).manifest


def test_too_few_labels_are_refused(tmp_path):
    told = run("teach", write(tmp_path / "labels.csv", ROWS[:9]), "--output", tmp_path / "model")
    assert "10 labelled reviews or more" in told.stderr
    assert not (tmp_path / "model").exists()


def test_a_graph_that_gives_no_states_is_told_how_to_get_them(tmp_path, tiny_model):
    import onnx

    folder = shutil.copytree(tiny_model, tmp_path / "old")
    graph = onnx.load(folder / "model.onnx")
    del graph.graph.output[4:]
    onnx.save(graph, folder / "model.onnx")
    ModelFolder.seal(folder, ModelFolder.open(tiny_model).manifest)
    told = run(
        "teach", write(tmp_path / "labels.csv", ROWS), "--model", folder, "--output", tmp_path / "model"
    )
    assert f"aspectlite model export {folder} NEW" in told.stderr


def test_the_reports_sample_teaches_as_defined_and_is_answered_as_if_unseen(tmp_path):
    reviews = write(tmp_path / "reviews.csv", [row[:1] for row in ROWS], ["text"])
    aspects = json.dumps([{"name": "Z1", "description": "journeys"}])
    run("score", reviews, "--aspects", aspects, "--output", tmp_path / "scored.csv")
    run("report", tmp_path / "scored.csv", "--checks", tmp_path / "checks.xlsx", "--sample", 60)
    truth = {text: label for text, _, label in ROWS}
    waiting = read_checks(tmp_path / "checks.xlsx")
    checked = [replace(one, labels={"Z1": truth[one.text]}) for one in waiting]
    write_checks(tmp_path / "checks.xlsx", checked, waiting[0].definitions)

    figures = json.loads(run("teach", tmp_path / "checks.xlsx", "-o", tmp_path / "model", "--json").stdout)
    assert json.loads((tmp_path / "model" / LESSONS).read_bytes())["z1"]["wording"] == "Z1: journeys"
    measured = json.loads(run("evaluate", tmp_path / "checks.xlsx", "--model", tmp_path / "model").stdout)
    assert measured["aspects"] == pytest.approx(figures["after"], abs=1e-3)
    assert measured["aspects"]["accuracy"] > figures["before"]["accuracy"]
