"""The forms other than the page."""

import json
from collections import Counter

import openpyxl
import pandas
import polars
import pytest

from aspectlite import report_frame, score_frame
from tests.findings.made import CODES, app_reviews, line, report

ENDINGS = ("html", "md", "json", "xlsx")


def in_every_form(folder):
    return [part for ending in ENDINGS for part in ("-o", folder / f"report.{ending}")]


def cells(path, sheet):
    header, *rows = openpyxl.load_workbook(path)[sheet].values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    report(
        folder,
        app_reviews(),
        *in_every_form(folder),
        "--by",
        "version",
        "--since",
        "30d",
        "--exit-code",
        status=3,
    )
    return folder


def test_the_digest_is_ten_lines_at_most_and_leads_with_what_to_fix(written):
    title, first, *others = (written / "report.md").read_text().splitlines()
    assert "200 reviews" in title
    assert first.startswith("- **Fix first: login.** 51 of 200 reviews (26%) complain of it, most often “")
    assert others[0].startswith("- **New since ")
    assert len(others) <= 8


def test_the_workbooks_reviews_add_up_to_its_figures_and_to_the_json(written):
    login = json.loads((written / "report.json").read_text())["aspects"][0]
    reviews = [one for one in cells(written / "report.xlsx", "Reviews") if one["aspect"] == "login"]
    issues = {
        one["issue"]: one["complaints"]
        for one in cells(written / "report.xlsx", "Issues")
        if one["aspect"] == "login"
    }
    assert issues == {one["name"]: one["complaints"]["count"] for one in login["issues"]}
    assert Counter(one["issue"] for one in reviews) == issues | {None: 1}
    assert Counter(str(one["by version"]) for one in reviews) == {
        one["label"]: one["count"] for one in login["by"]["version"]
    }


def test_the_exit_status_is_0_when_nothing_is_new(tmp_path):
    steady = [one for one in app_reviews() if not any(said in one["text"] for said in CODES)]
    assert "New or rising" not in report(tmp_path, steady, "--exit-code", status=0)


def test_addresses_and_numbers_are_masked_in_every_form(tmp_path):
    said = "nobody answers ann@example.org or 020 7946 0958"
    lines = [
        line(said, {"support": label}, said[7:40], stars=1, id="bob@example.org")
        for label in ["negative", "not_mentioned"] * 4
    ]
    report(tmp_path, lines, *in_every_form(tmp_path), "--by", "id")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    for text in (
        str([list(sheet.values) for sheet in book]),
        *((tmp_path / f"report.{one}").read_text() for one in ENDINGS[:3]),
    ):
        assert ("nobody answers •" in text, "example.org" in text, "7946" in text) == (True, False, False)
    report(tmp_path, lines, "--unmasked")
    assert "ann@example.org" in (tmp_path / "scored.html").read_text()


def test_users_text_stays_text_in_the_digest(tmp_path):
    report(
        tmp_path, [line("Bad", {"[x](http://a.example)\n# @all <b>": "negative"})], "-o", tmp_path / "r.md"
    )
    assert r"\[x\](http\://a.example) \# \@all \<b\>" in (tmp_path / "r.md").read_text()


def test_no_output_replaces_the_results_or_the_checks(tmp_path):
    sheet = tmp_path / "checks.xlsx"
    report(
        tmp_path, [line("Bad", {"lid": "negative"})], "--checks", sheet, "--sample", 1, "-o", sheet, status=2
    )
    assert not sheet.exists()


@pytest.mark.parametrize("library", [pandas, polars])
def test_one_call_gives_the_findings_of_a_frame_scored_or_not(library, analyzer):
    said = ["The battery is terrible.", "Awful battery.", None, "Great price."]
    frame = library.DataFrame({"shop": ["a", "b", "b", "b"], "said": said})
    fresh = report_frame(frame, "said", ["price", "battery"], by="shop", analyzer=analyzer)
    scored = score_frame(frame, "said", ["price", "battery"], analyzer=analyzer)
    assert report_frame(scored, "said", by="shop", analyzer=analyzer).to_dict() == fresh.to_dict()
    assert [
        (one["label"], one["count"], one["of"]) for one in fresh.to_dict()["aspects"][0]["by"]["shop"]
    ] == [("a", 1, 1), ("b", 1, 2)]
    assert "Fix first: battery" in str(fresh)
