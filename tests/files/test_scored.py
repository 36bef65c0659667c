"""Results read back after a person has had them in a spreadsheet."""

import csv
import shutil
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectlite import Aspect, Mention, Result, Span, Verdict
from aspectlite.files.columns import Columns
from aspectlite.files.records import ScoredRow
from aspectlite.files.scored import open_scored
from aspectlite.files.stamps import Stamp
from aspectlite.files.writing import write_results
from aspectlite.request import Part
from tests.files.test_writing import SCORES, csv_rows, read_back

STAMP = Stamp(
    {"name": "m", "version": "1"}, (Aspect("lid", description="top"), Aspect("fit")), {"lid": "a", "fit": "b"}
)
HEADINGS = {"Title": "", "Q2": "What went wrong?"}
COLUMNS = Columns(("stars", "Title", "Q2"), id=None, aspects=None, rating="stars").reading(HEADINGS)


def row_of(number, title):
    answer = "-1 for the bad café lid,\nbad"
    parts = (Part("Title", title), Part("Q2", answer, HEADINGS["Q2"]))
    evidence = (Span(title, 0, len(title), column="Title"), Span("bad", 25, 28, column="Q2"))
    lid = Verdict(
        "lid", "negative", 0.75, SCORES, (Mention("lid", 20, 23, "negative", column="Q2"),), evidence
    )
    result = Result(aspects=(lid, Verdict("fit", "not_mentioned", 0.5, SCORES)))
    values = {"stars": "2", "Title": title, "Q2": answer}
    return ScoredRow(number, f"{title}\n{answer}", values, result, parts, STAMP.key)


ROWS = [row_of(2, "Poor"), row_of(3, "Poor"), row_of(10, "=Awful")]


def said(rows, layout="long"):
    def kept(verdict):
        return verdict if layout == "long" else replace(verdict, scores={}, mentions=())

    return [(row.number, row.parts, [kept(one) for one in row.result.aspects]) for row in rows]


@pytest.mark.parametrize("layout", ["wide", "long"])
@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "jsonl"])
def test_parts_rows_and_the_stamp_come_back(tmp_path, ending, layout):
    write_results(tmp_path / f"a.{ending}", ROWS, COLUMNS, layout=layout, stamp=STAMP)
    with open_scored(tmp_path / f"a.{ending}") as file:
        assert (file.stamp, file.columns.rating) == (STAMP, "stars")
        assert said(file, layout) == said(ROWS, layout)


@pytest.mark.parametrize("layout", ["wide", "long"])
@settings(max_examples=15)
@given(chance=st.randoms(use_true_random=False))
def test_the_order_of_rows_and_columns_changes_nothing(tmp_path_factory, layout, chance):
    path = tmp_path_factory.mktemp("sorted") / "a.csv"
    write_results(path, ROWS, COLUMNS, layout=layout, stamp=STAMP)
    rows = csv_rows(path)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, chance.sample(list(rows[0]), len(rows[0])))
        writer.writeheader()
        writer.writerows(chance.sample(rows, len(rows)))
    back = read_back(path)
    assert said(back if layout == "long" else sorted(back, key=lambda row: row.number), layout) == said(
        ROWS, layout
    )


@pytest.mark.parametrize(
    "content",
    [
        "text,ship_label,lid_label,lid_confidence,lid_evidence,warnings,error,row\nGood,DHL,positive,1,Good,,,2",
        "text,lid_label,row,ship_label,lid_confidence,lid_evidence,warnings,error\nGood,positive,2,DHL,1,Good,,",
        "text,aspect,label,row,lid_label,warnings,error\nGood,mine,too,2,positive,,",
    ],
)
def test_the_first_releases_columns_are_found_by_name(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    [row] = read_back(tmp_path / "a.csv")
    assert [(one.aspect, one.label) for one in row.result.aspects] == [("lid", "positive")]


@pytest.mark.parametrize(("words", "places"), [("bad", []), ("lid | bad", [4, 14]), ("fit", [18])])
def test_evidence_without_offsets_is_placed_rightly_or_not_at_all(tmp_path, words, places):
    (tmp_path / "a.csv").write_text(
        "text,row,lid_label,lid_confidence,lid_evidence,warnings,error\n"
        f"bad lid but a bad fit,2,negative,1,{words},,"
    )
    assert [span.start for span in read_back(tmp_path / "a.csv")[0].result.aspects[0].evidence] == places


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is absent")
def test_a_round_trip_through_libreoffice(tmp_path):
    def convert(paths, to, *options):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        folder = tmp_path / to.partition(":")[0]
        command = ["soffice", profile, "--headless", *options, "--convert-to", to, "--outdir", folder, *paths]
        subprocess.run(command, check=True, capture_output=True, timeout=200)
        return sorted(folder.iterdir())

    for layout in ("wide", "long"):
        for ending in ("csv", "xlsx"):
            write_results(tmp_path / f"{layout}-{ending}.{ending}", ROWS, COLUMNS, layout=layout, stamp=STAMP)
    convert(tmp_path.glob("*.csv"), "xlsx", "--infilter=CSV:44,34,76")
    books = convert(tmp_path.glob("*.xlsx"), "xlsx")
    saved = [*books, *convert(books, "csv:Text - txt - csv (StarCalc):59,34,76")]
    assert len(saved) == 8
    for path in saved:
        with open_scored(path) as file:
            assert file.stamp == STAMP
            assert said(file, file.layout) == said(ROWS, file.layout), path
