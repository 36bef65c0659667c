import csv
import json
import random

import openpyxl
import pytest

from aspectlite import Aspect, InputError
from aspectlite.findings.audit import with_sample
from aspectlite.findings.checks import Check, read_checks, with_check, write_checks
from aspectlite.findings.find import find
from aspectlite.request import Part
from tests.findings.made import gathered, line, report


def truth(text):
    return "negative" if int(text.split()[1]) % 10 < 4 else "not_mentioned"


def lines(count=1_000):
    """Four in ten complain, and the model finds half of them."""
    return [
        line(f"Review {n}", {"lid": "negative" if n % 10 < 2 else "not_mentioned", "cup": "neutral"}, stars=5)
        for n in range(count)
    ]


def checked(reviews, size=100):
    checks = with_sample([], reviews, size)
    for review in reviews.all[:size]:
        checks = with_check(checks, review, {"lid": truth(review.text)}, random=True)
    return checks


def test_a_sheet_that_a_person_fills_in_measures_and_corrects(tmp_path):
    sheet, figures = tmp_path / "checks.xlsx", tmp_path / "figures.json"
    report(tmp_path, lines(), "--checks", sheet, "--sample", 100)
    assert "These figures are unchecked" in (tmp_path / "scored.html").read_text()
    book = openpyxl.load_workbook(sheet)
    assert [cell.value for cell in book.active[1]][:4] == ["drawn", "text", "lid_label", "cup_label"]
    for _, text, lid, cup, *_ in book.active.iter_rows(min_row=2):
        assert lid.value is None  # the model's answer would sway the person
        lid.value, cup.value = "Negative" if truth(text.value) == "negative" else None, "neutral"
    book.save(sheet)

    report(tmp_path, lines(), "--checks", sheet, "-o", figures, "-o", tmp_path / "scored.html")
    measure = json.loads(figures.read_text())["aspects"][0]["accuracy"]["complaints"]
    assert measure["precision"]["share"] == 1
    assert measure["recall"]["low"] < 0.5 < measure["recall"]["high"]
    assert 0.28 < measure["corrected"]["low"] < 0.4 < measure["corrected"]["high"]
    assert "Checked on 100 random reviews" in (tmp_path / "scored.html").read_text()


def test_corrections_replace_the_models_verdicts_and_measure_nothing():
    reviews, checks = gathered(lines(100)), []
    for review in reviews.all:
        checks = with_check(checks, review, {"lid": truth(review.text)})
    lid = find(reviews, checks).aspects[0]
    assert (lid.complaints.count, lid.accuracy) == (40, None)


def test_the_model_is_measured_by_its_own_verdicts_whatever_was_corrected():
    reviews = gathered(lines())
    checks = sample = checked(reviews)
    for review in reviews.all[:200]:
        checks = with_check(checks, review, {"lid": truth(review.text)})
    assert find(reviews, checks).aspects[0].accuracy == find(reviews, sample).aspects[0].accuracy


def test_checks_last_into_a_longer_file_and_its_sample_adds_only_new_reviews():
    checks, longer = checked(gathered(lines(500))), lines()
    random.Random(0).shuffle(longer)
    reviews = gathered(longer)
    findings = find(reviews, checks)
    assert findings.aspects[0].accuracy.checked == 100
    assert "came after the sample was drawn" in findings.notes[0]
    added = with_sample(checks, reviews)[100:]
    assert 35 < len(added) < 65
    assert all(int(one.text.split()[1]) >= 500 for one in added)


def test_a_repeated_text_is_drawn_as_often_as_it_is_common():
    reviews = gathered([*lines(500), *[line("Good", {"lid": "positive"})] * 500])
    assert 35 < sum(one.text == "Good" for one in with_sample([], reviews)) < 65


def test_a_check_can_be_taken_back():
    reviews = gathered(lines(3))
    sample, review = with_sample([], reviews), reviews.all[0]
    for random_part in False, True:
        checks = with_check(sample, review, {"lid": "mixed"}, random=random_part)
        assert with_check(checks, review, {"lid": None}, random=random_part) == sample != checks


@pytest.mark.parametrize("name", ["checks.csv", "checks.xlsx"])
def test_a_sheet_reads_as_it_was_written(tmp_path, name):
    checks = [
        Check("k1", (Part("", '=1+1, "odd"\nand long'),), {"=lid": "not_mentioned"}, True, {"note": "hm"}),
        Check("k2", (Part("Pros", "view", "Pros"), Part("Cons", "parking", "Cons")), {"text": "negative"}),
        Check("k3", (Part("", "Not yet."),), random=True),
    ]
    write_checks(tmp_path / name, checks, [Aspect("cup")])
    assert read_checks(tmp_path / name) == checks


@pytest.mark.parametrize(
    ("labels", "fault"),
    [(["", "negative"], "row 2 has no label"), (["bad", ""], 'row 2 has "bad" for "lid"')],
)
def test_a_skipped_row_or_an_unknown_label_is_refused(tmp_path, labels, fault):
    with (tmp_path / "checks.csv").open("w") as file:
        csv.writer(file).writerows(
            [["drawn", "text", "lid_label"], *(["random", "So so", one] for one in labels)]
        )
    with pytest.raises(InputError, match=fault):
        read_checks(tmp_path / "checks.csv")


def test_a_sheet_as_a_spreadsheet_saves_it_reads_the_same(tmp_path):
    saved = "Checked by Zoë;;;\r\n;;;\r\nDrawn;Text;Lid Label;cup_label\r\n"
    saved += "Random;Café lid; NEGATIVE ;\r\n;;;\r\n;Fine;;Not mentioned\r\n"
    (tmp_path / "checks.csv").write_bytes(saved.encode("cp1252"))
    assert [(one.text, one.labels, one.random) for one in read_checks(tmp_path / "checks.csv")] == [
        ("Café lid", {"Lid": "negative", "cup": "not_mentioned"}, True),
        ("Fine", {"cup": "not_mentioned"}, False),
    ]
