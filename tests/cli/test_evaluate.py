import json

import pytest
from click.testing import CliRunner

from aspectlite.cli import main

TEXT = "The pizza was delicious but the waiter was rude."


def evaluate(path, *arguments):
    return CliRunner().invoke(main, ["evaluate", str(path), *arguments])


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_terms_are_measured_without_conflicts(tmp_path):
    def row(pizza, waiter):
        terms = [{"start": 4, "end": 9, "label": pizza}, {"start": 32, "end": 38, "label": waiter}]
        return {"text": TEXT, "terms": terms}

    rows = [row("positive", "negative"), row("neutral", "conflict")]
    figures = json.loads(evaluate(write(tmp_path / "labels.jsonl", rows)).stdout)
    assert figures["terms"]["count"] == 3
    assert figures["terms"]["accuracy"] == pytest.approx(2 / 3)
    assert figures["terms"]["macro_f1"] == pytest.approx((2 / 3 + 1 + 0) / 3)
    assert figures["discovery"] == {"count": 4, "precision": 1, "recall": 1, "f1": 1}


def test_a_category_that_a_row_lacks_is_not_mentioned(tmp_path):
    rows = [
        {"text": "Delicious food.", "categories": [{"category": "food", "label": "positive"}]},
        {"text": "Far too expensive.", "categories": [{"category": "price", "label": "negative"}]},
        {"text": "Delicious food.", "categories": [], "unlabelled_categories": ["price"]},
    ]
    path = write(tmp_path / "labels.jsonl", rows)
    aspects = json.loads(evaluate(path).stdout)["aspects"]
    assert (aspects["count"], aspects["accuracy"], aspects["mentioned_f1"]) == (5, 0.8, 0.8)
    assert json.loads(evaluate(path, "--aspects", "price").stdout)["aspects"]["count"] == 2


def test_an_implied_aspects_evidence_is_measured(tmp_path):
    def f1(start, end):
        row = {"text": TEXT, "aspects": {"service": "negative"}}
        row["evidence"] = {"service": [{"start": start, "end": end}]}
        return json.loads(evaluate(write(tmp_path / "labels.jsonl", [row])).stdout)["evidence"]["f1"]

    assert f1(43, 47) > f1(14, 23) == 0  # "rude", "delicious"


def test_a_spreadsheet_as_people_save_it_gives_the_same_figures(tmp_path):
    labels = {"pizza": "positive", "waiter": "neutral", "parking": "not_mentioned"}
    nested = json.loads(
        evaluate(write(tmp_path / "labels.jsonl", [{"text": TEXT, "aspects": labels}])).stdout
    )
    sheet = tmp_path / "labels.csv"
    lines = [
        "Labels, May",
        "",
        "Review;ASPECT;Sentiment",
        f"{TEXT};pizza;Positive ",
        "",
        f"{TEXT};waiter;NEUTRAL",
    ]
    sheet.write_text("\r\n".join([*lines, f"{TEXT};parking;Not mentioned", f"{TEXT};wine;"]), "utf-8-sig")
    assert json.loads(evaluate(sheet).stdout)["aspects"] == nested["aspects"]


@pytest.mark.parametrize(
    ("row", "told"),
    [
        ({"text": TEXT, "aspects": {"pizza": "good"}}, "the label 'good' is none of"),
        ({"text": TEXT, "aspects": ["pizza"]}, "must give each name its label"),
        ({"text": TEXT, "terms": [{"term": "wine", "start": 4, "end": 9, "label": "neutral"}]}, "4 to 9"),
        ({"text": TEXT, "terms": [{"start": 4.0, "end": 9, "label": "neutral"}]}, "malformed"),
        ({"text": TEXT, "aspects": {}, "evidence": {"wine": []}}, 'a name that "aspects" lacks'),
        ({"text": TEXT, "aspects": {}, "evidence": {"wine": [{"start": 0, "end": 99}]}}, "0 to 99"),
        ({"text": "", "aspects": {}}, '"text" is empty'),
        ({"text": TEXT}, 'it needs "aspects"'),
    ],
)
def test_a_faulty_row_is_told_and_many_are_refused(tmp_path, tiny_model, row, told):
    sound = {"text": TEXT, "aspects": {"pizza": "positive"}}
    few = evaluate(write(tmp_path / "few.jsonl", [sound] * 9 + [row]), "--model", tiny_model)
    assert json.loads(few.stdout)["aspects"]["count"] == 9
    assert "row 10" in few.stderr
    assert told in few.stderr
    many = evaluate(write(tmp_path / "many.jsonl", [sound, row]), "--model", tiny_model)
    assert many.exit_code == 1
    assert told in many.stderr


@pytest.mark.parametrize(
    ("name", "options"), [("wide.xlsx", []), ("long.csv", ["--layout", "long"]), ("lines.jsonl", [])]
)
def test_results_are_read_as_labels(tmp_path, name, options):
    reviews = write(tmp_path / "reviews.jsonl", [{"text": TEXT}, {"text": ""}])
    command = [
        "score",
        str(reviews),
        "--aspects",
        "pizza,waiter,parking",
        "-o",
        str(tmp_path / name),
        *options,
    ]
    CliRunner().invoke(main, command)
    aspects = json.loads(evaluate(tmp_path / name).stdout)["aspects"]
    assert (aspects["count"], aspects["accuracy"]) == (3, 1)


def test_a_column_for_each_aspect_is_asked_with_its_description(tmp_path):
    sheet = tmp_path / "labels.csv"
    sheet.write_text(f"Review,K-9 Label,wine_label\n{TEXT},Negative,\n")
    described = json.dumps([{"name": "k-9", "description": "waiters, service"}])
    aspects = json.loads(evaluate(sheet, "--aspects", described).stdout)["aspects"]
    assert (aspects["count"], aspects["accuracy"]) == (1, 1)
