import json
from itertools import starmap

import boto3
import openpyxl
import pytest
from click.testing import CliRunner

from aspectlite.cli import main

ROWS = [
    ("ID", "error", "Review"),
    ("a", "none", "The lid is wonderful."),
    ("b", "none", None),
    (),
    ("c", "some", "Café, bad lid."),
]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(params=["csv", "xlsx", "json"])
def reviews(request, tmp_path):
    path = tmp_path / f"reviews.{request.param}"
    if request.param == "xlsx":
        book = openpyxl.Workbook()
        for row in ROWS:
            book.active.append(row)
        book.save(path)
    elif request.param == "json":
        path.write_text(json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:] if row]))
    else:
        path.write_text("".join(";".join(cell or "" for cell in row) + "\n" for row in ROWS), "utf-8-sig")
    return path


def test_fetch_writes_what_score_would(stack, tiny_model, reviews, tmp_path):
    job = run("job", "submit", reviews, "--aspects", "lid,price").stdout.strip()
    assert "Add --wait" in run("job", "fetch", job).stderr
    stack.work()
    assert "complete: 2 scored, 1 rejected" in run("job", "status", job, "--wait").stdout
    assert json.loads(run("job", "status", job, "--json").stdout)["format_version"] == 1
    assert job in run("job", "status").stdout

    run("job", "fetch", job, "--output", tmp_path / "fetched.csv")
    run("score", reviews, "--aspects", "lid,price", "--model", tiny_model, "--output", tmp_path / "local.csv")

    def sound_rows(name):
        return [line for line in (tmp_path / name).read_text("utf-8-sig").splitlines() if "lid" in line]

    assert len(sound_rows("local.csv")) == 3
    assert all(starmap(str.startswith, zip(sound_rows("local.csv"), sound_rows("fetched.csv"), strict=True)))


def test_cancel_and_retry(stack, tmp_path):
    (tmp_path / "reviews.txt").write_text("Good lid.\nBad lid.\n")
    job = run("job", "submit", tmp_path / "reviews.txt", "--aspects", "lid").stdout.strip()
    assert run("job", "cancel", job).exit_code == 0
    stack.work()
    assert run("job", "status", job, "--wait").exit_code == 1
    assert run("job", "retry", job).exit_code == 0
    stack.work()
    lines = run("job", "fetch", job).stdout.splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["Good lid.", "Bad lid."]


def test_a_file_that_cannot_be_read_is_not_uploaded(stack, tmp_path):
    (tmp_path / "reviews.csv").write_text("a,b\n1,2\n")
    assert "--text-column" in run("job", "submit", tmp_path / "reviews.csv").stderr
    assert list(stack.bucket.names("incoming/")) == []


def test_the_bucket_is_found_from_the_stack(stack, monkeypatch):
    monkeypatch.delenv("ASPECTLITE_BUCKET")
    assert "--stack or --bucket" in run("job", "status").stderr
    body = {"Resources": {}, "Outputs": {"DataBucket": {"Value": stack.bucket.name}}}
    boto3.client("cloudformation").create_stack(StackName="aspectlite", TemplateBody=json.dumps(body))
    assert f"{stack.bucket.name} has no job 'nope'" in run("job", "status", "nope").stderr
