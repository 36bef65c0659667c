import csv
import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from aspectlite.cli import main
from aspectlite.files.scored import open_scored

SAMPLES = Path(__file__).parents[2] / "samples"
COMMAND = [sys.executable, "-c", "from aspectlite.cli import main; main()", "score"]


@pytest.fixture
def score(analyzer, monkeypatch, tmp_path):
    """Runs the command in a scratch folder, with the model loaded once for all."""
    monkeypatch.setattr("aspectlite.cli.score.Analyzer", lambda model, threads: analyzer)
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, input=None: CliRunner().invoke(
        main, ["score", *map(str, arguments)], input=input, catch_exceptions=False
    )


def lines(run):
    assert run.exit_code == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def labels(line):
    return {verdict["aspect"]: verdict["label"] for verdict in line["aspects"]}


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    settings = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    command = [*COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=settings):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux tells that the other end has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_a_line_is_the_librarys_result_and_the_text(score, analyzer):
    text = "The mattress is wonderful but the frame is flimsy."
    run = score("--text", text, "--aspects", "mattress, frame")
    assert lines(run) == [analyzer.score(text, ["mattress", "frame"]).to_dict() | {"text": text}]
    assert labels(lines(run)[0]) == {"mattress": "positive", "frame": "negative"}
    assert run.stderr == ""


def test_the_sample_with_its_own_aspects(score):
    results = lines(score(SAMPLES / "reviews.jsonl", "--aspects", "colour"))
    assert [line["id"] for line in results] == [f"r{number}" for number in range(1, 16)]
    assert labels(results[0]) == {"sound": "positive", "battery": "negative", "price": "not_mentioned"}


def test_rejected_rows_keep_their_places_and_are_listed(score):
    reviews = [
        '{"id": 1, "text": "Great zipper.", "stars": 5}',
        '{"id": 2, "text": " "}',
        '{"text": ',
        '{"id": 4, "text": "Fine.", "aspcts": ["zipper"]}',
        '{"id": 5, "txet": "Fine."}',
        '{"id": 6, "text": "Cut \\ud83d"}',
        '{"id": 7, "text": ""}',
        '"Awful zipper."',
    ]
    run = score("--aspects", "zipper", input="\n".join(reviews))
    first, *rejected, last = lines(run)
    assert (labels(first), first["stars"], labels(last)) == (
        {"zipper": "positive"},
        5,
        {"zipper": "negative"},
    )
    assert [(line.get("id"), line["error"]["code"]) for line in rejected] == [
        (2, "empty_text"),
        (None, "invalid_json"),
        (4, "unknown_field"),
        (5, "missing_text"),
        (6, "invalid_unicode"),
        (7, "empty_text"),
    ]
    assert "Scored 2 reviews, rejected 6." in run.stderr
    assert "Rejected (empty_text): rows 2, 7." in run.stderr


@pytest.mark.parametrize("piped", ["Great zipper.\n", "Review;stars\nGreat zipper.;5\n", '["Great zipper."]'])
def test_standard_input_in_any_format(score, piped):
    [line] = lines(score("--aspects", "zipper", input=piped))
    assert (line["text"], labels(line)) == ("Great zipper.", {"zipper": "positive"})


def test_a_table_keeps_the_users_columns(score):
    assert score(SAMPLES / "reviews.csv", "--aspects", "sound,battery", "-o", "out.csv").exit_code == 0
    with Path("out.csv").open(encoding="utf-8-sig") as out, (SAMPLES / "reviews.csv").open() as source:
        written, given = list(csv.DictReader(out)), list(csv.DictReader(source))
    assert [{name: row[name] for name in given[0]} for row in written] == given
    assert (written[0]["sound_label"], written[0]["battery_label"]) == ("positive", "negative")
    assert list(Path().iterdir()) == [Path("out.csv")]


def test_a_columns_meaning_counts_and_a_rating_alone_is_no_error(score):
    piped = "stars,Pros,Cons,What could the staff do better?\n2,breakfast,parking,\n5,,,\n3,,,the wifi\n"
    run = score("--aspects", "breakfast,parking,staff", input=piped)
    first, rated, asked = lines(run)
    assert labels(first) == {"breakfast": "positive", "parking": "negative", "staff": "not_mentioned"}
    assert first["aspects"][1]["mentions"] == [
        {"text": "parking", "start": 0, "end": 7, "column": "Cons", "label": "negative"}
    ]
    assert (rated["row"], rated["aspects"], asked["aspects"][2]["mentions"]) == (3, [], [])
    assert "Scored 2 reviews. Rows with a rating and no words: 1." in run.stderr


def test_discovery_writes_a_row_for_each_verdict(score):
    score("-o", "out.csv", input="The mattress is wonderful but the frame is flimsy.\n")
    with Path("out.csv").open(encoding="utf-8-sig") as out:
        found = [(row["row"], row["aspect"], row["label"]) for row in csv.DictReader(out)]
    assert found == [("1", "mattress", "positive"), ("1", "frame", "negative")]


def test_an_aspects_file_with_other_names(score):
    Path("aspects.txt").write_text("Z40: kettle, jug  # ours\nprice\n")
    [line] = lines(score("--text", "The jug is terrible.", "--aspects", "aspects.txt"))
    assert list(labels(line)) == ["Z40", "price"]
    assert (labels(line)["Z40"], line["aspects"][0]["mentions"][0]["text"]) == ("negative", "jug")


def test_another_language_is_rejected(score):
    piped = "Der Akku ist nach zwei Stunden leer.\nThe battery is flat after two hours.\n"
    run = score("--aspects", "battery", input=piped)
    german, english = lines(run)
    assert german["error"]["code"] == "other_language"
    assert "error" not in english
    assert "Rejected (other_language): row 1." in run.stderr
    assert "other_language" not in score("--language", "any", input=piped).output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.csv", "--text", "Good"], "not both"),
        (["a.csv", "-o", "a.csv"], "replace the input a.csv"),
        (["a.csv", "--aspects", "a.json", "-o", "a.json"], "replace the input a.json"),
        (["a.csv", "--add"], "needs an --output"),
        (["a.csv", "-o", "a.pdf"], ".xlsx"),
        (["a.csv", "-o", "gone/a.csv"], "no folder gone"),
        (["a.csv", "--layout", "long"], "--layout is for tables"),
        (["a.csv", "--aspects", "gone.txt"], "The aspects file gone.txt cannot be read"),
        (["a.csv", "--aspects", ","], "names no aspect"),
        (["a.csv", "-o", "b.csv"], '"one", "two\ufffd[2J"'),
        (["--text", "Good", "--language", "english", "-o", "b.csv"], "language code"),
    ],
)
def test_a_run_that_cannot_start_says_why_and_writes_nothing(score, arguments, message):
    Path("a.json").write_text('["lid"]')
    Path("a.csv").write_text("one,two\x1b[2J\nIt boils very fast indeed,The lid is far too stiff\n")
    run = score(*arguments)
    assert run.exit_code != 0
    assert message in run.stderr
    assert sorted(Path().iterdir()) == [Path("a.csv"), Path("a.json")]


def test_a_terminal_gets_a_table_and_none_of_the_reviews_codes():
    text = "The lid is great. [bold]\x1b]0;title\x07 \x9b2J"
    shown = on_a_terminal("--text", text, "--aspects", "lid,warranty\x1b[2J", "--language", "any")
    [lid] = [line for line in shown.splitlines() if "positive" in line and line.split()[0] == "lid"]
    assert "great" in lid
    assert "[bold]" in shown
    assert not any(code in shown for code in ("\x1b]", "\x07", "\x9b", "\x1b[2J"))


def test_a_terminal_shows_progress(tiny_model, tmp_path):
    options = ["--model", tiny_model, "--language", "any", "-o", tmp_path / "a.csv"]
    assert "15/15" in on_a_terminal(SAMPLES / "reviews.csv", *options)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_old_output_and_resumes(tiny_model, tmp_path, ending):
    output, journal = tmp_path / "out.csv", tmp_path / "out.aspectlite-progress"
    output.write_text("old")
    reviews = [json.dumps({"id": number, "text": f"Lid {number}"}) + "\n" for number in range(300)]
    options = ["--model", tiny_model, "--threads", "1", "--language", "any", "--aspects", "lid", "-o", output]
    command = [*COMMAND, *map(str, options)]

    def heed_ctrl_c():  # a shell's background jobs inherit the order to ignore it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as first:
        first.stdin.write("".join(reviews[:200]))
        first.stdin.flush()
        while first.poll() is None and not (journal.exists() and journal.read_text().count("\n") >= 100):
            time.sleep(0.05)
        first.send_signal(ending)
        assert first.wait() != 0
    assert output.read_text() == "old"
    done = journal.read_text().count("\n")

    second = subprocess.run(command, input="".join(reviews), text=True, capture_output=True, check=True)
    assert f"Reused {done} results" in second.stderr
    with open_scored(output) as file:
        assert [(row.text, len(row.result.aspects)) for row in file] == [(f"Lid {n}", 1) for n in range(300)]
    assert list(tmp_path.iterdir()) == [output]
