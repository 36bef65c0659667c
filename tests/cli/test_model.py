import json
import subprocess
import sys

import boto3
import pytest
from click.testing import CliRunner

from aspectlite.cli import main
from tests.export.graphs import write_ready

PLAIN_INSTALL = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "onnx", "safetensors"]))
from aspectlite.cli import main
main()
"""


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def run_plain(*arguments):
    """As if the training extra were not installed."""
    return subprocess.run([sys.executable, "-c", PLAIN_INSTALL, *arguments], capture_output=True, text=True)


def test_a_ready_graph_is_exported_and_served_by_a_plain_install(tmp_path):
    source, out = write_ready(tmp_path / "votes"), tmp_path / "models" / "new"
    exported = run_plain("model", "export", source / "model.onnx", out)
    assert exported.returncode == 0, exported.stderr
    assert "100.0% of labels agree with the original (200 of 200" in exported.stdout
    scored = run_plain("score", "--model", out, "--text", "The lid is awful.", "--aspects", "lid")
    assert '"label":"negative"' in scored.stdout.replace(" ", ""), scored.stderr


def test_a_plain_install_says_what_a_torch_checkpoint_needs(tmp_path):
    (tmp_path / "model.safetensors").touch()
    result = run_plain("model", "export", tmp_path, tmp_path / "out")
    assert result.returncode == 1
    assert 'pip install ".[train]"' in result.stderr


def test_labels_are_given_with_commas(tmp_path):
    source, out = write_ready(tmp_path / "votes", ["LABEL_0", "LABEL_1"]), tmp_path / "out"
    refused = run("model", "export", source, out)
    assert refused.exit_code == 1
    assert "--labels LABEL_0=negative" in refused.stderr
    result = run(
        "model", "export", source, out, "--labels", "LABEL_0=negative, LABEL_1=positive", "--name", "ours"
    )
    assert "Kind: pairs. Labels: positive, negative." in result.stdout
    assert json.loads((out / "manifest.json").read_text())["name"] == "ours"


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["negative", "positive"], ["--compute", "int8"], "--compute does not apply"),
        (["negative", "positive"], ["--hypotheses", *["{aspect}"] * 3], "--hypotheses does not apply"),
        (["entailment", "neutral"], ["--hypotheses", "good", "bad", "okay"], "needs {aspect}"),
    ],
)
def test_an_option_that_cannot_be_followed_is_refused(tmp_path, labels, options, message):
    result = run("model", "export", write_ready(tmp_path / "votes", labels), tmp_path / "out", *options)
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_one_pass_model_takes_no_classifier_options(tiny_model, tmp_path):
    result = run("model", "export", tiny_model, tmp_path / "out", "--no-compact")
    assert "--compact does not apply to a one-pass model" in result.stderr


@pytest.mark.parametrize("source", ["./absent", "absent.onnx", "a/b/absent"])
def test_a_mistyped_path_is_not_taken_for_a_name_on_the_hub(tmp_path, source):
    assert "There is no file or folder" in run("model", "export", source, tmp_path / "out").stderr


def test_publish_uploads_the_folder(moto, tiny_model):
    client = boto3.client("s3")
    client.create_bucket(Bucket="models")
    result = run("model", "publish", tiny_model, "s3://models/tiny")
    assert "Published tiny" in result.stdout
    assert "tiny/manifest.json" in [
        item["Key"] for item in client.list_objects_v2(Bucket="models")["Contents"]
    ]
    assert run("model", "publish", tiny_model).exit_code == 2
