import json
from datetime import datetime

import boto3
import openpyxl
import pytest
from click.testing import CliRunner

from aspectlite.cli import main

ROWS = [
    ("ID", "error", "Review", "Specs", "When", "aspects"),
    ("a", "none", "The lid is wonderful.", "1 litre", datetime(2024, 3, 1, 9, 30), None),
    ("b", "none", None, None, None, None),
    (),
    ("c", "some", "Café, bad lid.", None, datetime(2024, 3, 2), None),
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
        path.write_text(
            json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:] if row], default=str)
        )
    else:
        path.write_text(
            "".join(";".join(str(cell or "") for cell in row) + "\n" for row in ROWS), "utf-8-sig"
        )
    return path


def test_fetch_writes_what_score_would(stack, tiny_model, reviews, tmp_path):
    job = run("job", "submit", reviews, "--aspects", "lid,price").stdout.strip()
    assert "Add --wait" in run("job", "fetch", job).stderr
    stack.work()
    assert "complete: 2 scored, 1 rejected" in run("job", "status", job, "--wait").stdout
    assert json.loads(run("job", "status", job, "--json").stdout)["format_version"] == 1
    assert job in run("job", "status").stdout

    assert_fetches_what_score_writes(
        job, [reviews, "--aspects", "lid,price", "--model", tiny_model], tmp_path
    )


def assert_fetches_what_score_writes(job, arguments, folder, formats=("csv", "parquet", "jsonl")):
    for format in formats:
        fetched, local = folder / f"fetched.{format}", folder / f"local.{format}"
        assert run("job", "fetch", job, "--output", fetched).exit_code == 0
        assert run("score", *arguments, "--output", local).exit_code == 0
        assert fetched.read_bytes() == local.read_bytes()


def test_several_inputs_keep_their_order_and_their_columns(stack, tiny_model, tmp_path):
    (tmp_path / "a.csv").write_text("id,Pros,Cons,Stars\n1,The lid,,5\n2,,,4\n3,Quiet,The price,2\n")
    (tmp_path / "b.csv").write_text(f"id,Pros,Cons,Stars\n4,{'long ' * 50_000},,1\n1,The lid,,5\n5,Fine,,3\n")
    arguments = [tmp_path / "a.csv", tmp_path / "b.csv", "--aspects", "lid"]
    job = run("job", "submit", *arguments).stdout.strip()
    stack.work()
    assert "3 scored, 1 rejected, 1 with a rating and no words" in run("job", "status", job).stdout
    assert_fetches_what_score_writes(job, [*arguments, "--model", tiny_model], tmp_path, ["csv"])
    assert run("job", "fetch", job).stdout == run("score", *arguments, "--model", tiny_model).stdout


def test_every_shared_export_gives_what_score_gives(stack, shared, tiny_model, tmp_path):
    for case in json.loads((shared / "data/exports/cases.json").read_bytes()):
        arguments = [shared / "data/exports" / case["file"], "--aspects", ",".join(case["aspects"])]
        job = run("job", "submit", *arguments).stdout.strip()
        stack.work()
        assert f"complete: {case['reviews']} scored, 0 rejected" in run("job", "status", job).stdout
        assert_fetches_what_score_writes(job, [*arguments, "--model", tiny_model], tmp_path, ["csv"])


def test_fetch_never_replaces_what_was_submitted_or_uploaded(stack, tmp_path):
    reviews, aspects = tmp_path / "reviews.csv", tmp_path / "aspects.csv"
    reviews.write_text("text\nGood lid.\n")
    aspects.write_text("lid\n")
    reviews.chmod(0o600)
    submitted = run("job", "submit", reviews, "--aspects", aspects).stdout.strip()
    uploaded = stack.upload(reviews.read_bytes(), aspects=["lid"]).id
    stack.work()
    for job, output in (submitted, reviews), (submitted, aspects), (uploaded, reviews):
        assert "would replace the input" in run("job", "fetch", job, "-o", output).stderr
    assert (reviews.read_text(), aspects.read_text()) == ("text\nGood lid.\n", "lid\n")
    run("job", "fetch", submitted, "-o", tmp_path / "results.csv")
    assert (tmp_path / "results.csv").stat().st_mode & 0o077 == 0


def test_submit_without_aspects_discovers_them_and_a_wait_can_time_out(stack, tmp_path):
    (tmp_path / "reviews.txt").write_text("Good lid.\n")
    waited = run("job", "submit", tmp_path / "reviews.txt", "--wait", "--timeout", 0)
    assert (waited.exit_code, "the job goes on" in waited.stderr) == (1, True)
    stack.work()
    assert run("job", "status", waited.stdout.strip(), "--timeout", 0).exit_code == 0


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
    assert list(stack.bucket.files("")) == []


def test_the_bucket_is_found_from_the_stack_in_its_region(stack, monkeypatch, tmp_path):
    monkeypatch.delenv("ASPECTLITE_BUCKET")
    monkeypatch.delenv("AWS_REGION", raising=False)
    body = json.dumps({"Resources": {}, "Outputs": {"DataBucket": {"Value": stack.bucket.name}}})
    boto3.client("cloudformation", "eu-west-1").create_stack(StackName="aspectlite", TemplateBody=body)
    assert "--stack or --bucket" in run("job", "status").stderr
    assert run("job", "status", "--region", "eu-west-1").exit_code == 0

    profile = "[profile shop]\nregion = eu-west-1\naws_access_key_id = test\naws_secret_access_key = test\n"
    (tmp_path / "config").write_text(profile)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    assert run("job", "status", "--profile", "shop").exit_code == 0
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    assert f"{stack.bucket.name} has no job 'nope'" in run("job", "status", "nope").stderr
