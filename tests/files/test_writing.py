import csv
import json
import tracemalloc
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from aspectlite import InputError, Mention, Notice, Result, Span, Verdict
from aspectlite.files import grids
from aspectlite.files.packing import pack_review, unpack_review
from aspectlite.files.records import ScoredRow, to_line
from aspectlite.files.reviews import Columns, ReviewRow
from aspectlite.files.scored import open_scored
from aspectlite.files.writing import write_results
from aspectlite.request import Part

TABLES = ["csv", "tsv", "xlsx", "parquet"]
TEXT = " Goodness, a good lid, good | cheap too"
SCORES = {"positive": 0.9, "negative": 0.05, "neutral": 0.04, "not_mentioned": 0.01}
EVIDENCE = (Span("good", 13, 17), Span("good", 23, 27))
LID = Verdict("lid", "positive", 0.9, SCORES, (Mention("lid", 18, 21, "positive"),), EVIDENCE)
PRICE = Verdict("price", "not_mentioned", 0.01, SCORES)
WARNINGS = (Notice("other_language", "One: a | b."), Notice("aspect_cut", "Two."))
COLUMNS = Columns(("id", "Comment", "price"), "Comment", "id", None)
ROWS = [
    ScoredRow(2, TEXT, {"id": "a", "Comment": TEXT, "price": "low"}, Result("a", (LID, PRICE), WARNINGS)),
    ScoredRow(3, "", {"id": "b", "Comment": "", "price": ""}, Result("b", error=Notice("empty_text", "No."))),
    ScoredRow(5, TEXT, {"id": "c", "Comment": TEXT, "price": "-3 off"}, Result("c", (LID, PRICE))),
]


def row_of(values, number=1, result=None):
    return ScoredRow(number, values.get("text", ""), values, result or Result(aspects=(PRICE,)))


def read_back(path):
    with open_scored(path) as file:
        return list(file)


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("ending", TABLES)
def test_the_long_layout_keeps_everything(tmp_path, ending):
    write_results(tmp_path / f"a.{ending}", ROWS, COLUMNS, layout="long")
    assert read_back(tmp_path / f"a.{ending}") == ROWS


@pytest.mark.parametrize("ending", TABLES)
def test_the_wide_layout_keeps_labels_and_evidence(tmp_path, ending):
    write_results(tmp_path / f"a.{ending}", ROWS, COLUMNS)
    verdicts = tuple(replace(verdict, scores={}, mentions=()) for verdict in (LID, PRICE))
    expected = [
        row if row.result.error else row._replace(result=replace(row.result, aspects=verdicts))
        for row in ROWS
    ]
    assert read_back(tmp_path / f"a.{ending}") == expected


@pytest.mark.parametrize("ending", ["json", "jsonl"])
def test_json_keeps_everything(tmp_path, ending):
    write_results(tmp_path / f"a.{ending}", ROWS, COLUMNS)
    back = read_back(tmp_path / f"a.{ending}")
    assert [(row.text, row.values["price"], row.result) for row in back] == [
        (row.text, row.values["price"], row.result) for row in ROWS
    ]


# As the first release wrote them. Later releases must go on reading these.
STORED = {
    "wide.csv": "text,row,lid_label,lid_confidence,lid_evidence,warnings,error\n"
    "Good lid,2,positive,0.9,Good,,\n",
    "long.csv": "Said,row,aspect,label,confidence,positive_score,negative_score,neutral_score,"
    "not_mentioned_score,evidence,evidence_offsets,mention_offsets,warnings,error,text_column\n"
    "Good lid,2,lid,positive,0.9,0.9,0.1,0,0,Good,[0:4],[5:8]positive,,,Said\n",
    "resaved.csv": "text;row;lid_label;lid_confidence;lid_evidence;warnings;error;my note\n"
    "Good lid;2;Positive;0,9;Good;;;check\n",
    "lines.jsonl": '{"aspects": [{"aspect": "lid", "label": "positive", "confidence": 0.9, "scores": {}, '
    '"mentions": [], "evidence": [{"text": "Good", "start": 0, "end": 4}]}], "text": "Good lid"}',
}


@pytest.mark.parametrize("name", STORED)
def test_stored_results_open(tmp_path, name):
    (tmp_path / name).write_text(STORED[name])
    [row] = read_back(tmp_path / name)
    [verdict] = row.result.aspects
    assert (row.text, verdict.aspect, verdict.label, verdict.confidence) == (
        "Good lid",
        "lid",
        "positive",
        0.9,
    )
    assert verdict.evidence == (Span("Good", 0, 4),)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,Good\n"),
        ("a.jsonl", '{"text": "Good", "aspects": ["lid"]}'),
        ("a.csv", STORED["wide.csv"].replace("positive", "lovely")),
    ],
)
def test_a_file_without_results_is_refused(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError) as caught:
        read_back(tmp_path / name)
    assert caught.value.code == "not_results"


@pytest.mark.parametrize("ending", [*TABLES, "json", "jsonl"])
def test_no_rows(tmp_path, ending):
    write_results(tmp_path / f"a.{ending}", [], COLUMNS)
    assert read_back(tmp_path / f"a.{ending}") == []


@pytest.mark.parametrize("ending", TABLES)
@settings(max_examples=25)
@given(text=st.text(st.characters(codec="utf-8") | st.sampled_from("'=+-@\",;\t\r\n \x1b")).filter(str.strip))
@example(text="'=1+1")
@example(text="_x000D_ \x1b[31m")
def test_any_text_comes_back(tmp_path_factory, ending, text):
    path = tmp_path_factory.mktemp("any") / f"a.{ending}"
    write_results(path, [row_of({"text": text})])
    assert read_back(path)[0].text == text


FORMULAS = ["=1+1", "+1 for the lid", "-2+3", "@SUM(A1)", "\t=1", " =1", "{=1+1}", "<r><t>a</r>"]


def test_formulas_stay_text_in_csv(tmp_path):
    found = Result(aspects=(replace(LID, aspect="=A1", evidence=(Span("=1", 0, 2),)),))
    rows = [row_of({"text": text, "=name": "-5"}, result=found) for text in FORMULAS[:6]]
    write_results(tmp_path / "a.csv", rows)
    written = csv_rows(tmp_path / "a.csv")
    assert [row["text"] for row in written] == [f"'{text}" for text in FORMULAS[:6]]
    assert (written[0]["'=name"], written[0]["'=A1_evidence"]) == ("-5", "'=1")


def test_formulas_and_links_stay_text_in_a_workbook(tmp_path):
    texts = [*FORMULAS, "https://example.com"]
    write_results(tmp_path / "a.xlsx", [row_of({"text": text}) for text in texts])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [(cell.value.rstrip(), cell.data_type, cell.hyperlink) for cell in cells] == [
        (text, "s", None) for text in texts
    ]


def test_a_workbook_keeps_numbers_dates_and_codes(tmp_path):
    values = {
        "text": "a",
        "stars": "4",
        "zip": "007",
        "version": "1.10",
        "order": 10**17,
        "at": date(2026, 1, 2),
    }
    write_results(tmp_path / "a.xlsx", [row_of(values)])
    cells = [cell.value for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]]
    assert cells[:6] == ["a", 4, "007", "1.10", str(10**17), datetime(2026, 1, 2)]


def test_a_workbook_tells_of_a_cut_cell_and_of_too_many_rows(tmp_path, monkeypatch):
    write_results(tmp_path / "a.xlsx", [row_of({"text": "😍" * 20_000})])
    [row] = read_back(tmp_path / "a.xlsx")
    assert (row.text, row.result.warnings[0].code) == ("😍" * 16_383, "cell_cut")
    monkeypatch.setattr(grids, "XLSX_ROWS", 2)
    with pytest.raises(InputError, match="CSV or Parquet"):
        write_results(tmp_path / "a.xlsx", ROWS, COLUMNS)
    assert len(read_back(tmp_path / "a.xlsx")) == 1


def test_parquet_types_come_from_all_the_rows(tmp_path):
    zoned = datetime(2026, 1, 2, 23, tzinfo=timezone(timedelta(hours=-7)))
    first = {"text": "a", "n": 1, "mixed": 1, "at": date(2026, 1, 2), "zoned": zoned, "huge": 2**70}
    second = {"text": "b", "n": 1.5, "mixed": "x", "at": datetime(2026, 1, 2, 3), "late": {"a": [1]}}
    write_results(tmp_path / "a.parquet", [row_of(first), row_of(second)])
    table = parquet.read_table(tmp_path / "a.parquet").to_pydict()
    assert [table[name] for name in ("n", "mixed", "at", "zoned", "huge", "late")] == [
        [1.0, 1.5],
        ["1", "x"],
        [datetime(2026, 1, 2), datetime(2026, 1, 2, 3)],
        [zoned, None],
        [str(2**70), None],
        [None, '{"a": [1]}'],
    ]
    assert table["zoned"][0].day == 2


def test_the_users_columns_never_clash_with_ours(tmp_path):
    values = {"text": "a", "error": "E1", "input_error": "E2", "row": "front", "price_label": "sale"}
    write_results(tmp_path / "a.csv", [row_of(values)])
    [row] = read_back(tmp_path / "a.csv")
    assert list(row.values) == ["text", "input_input_error", "input_error", "input_row", "input_price_label"]
    assert [verdict.aspect for verdict in row.result.aspects] == ["price"]
    assert json.loads(to_line(row_of(values), Columns()))["input_input_error"] == "E1"


def test_a_line_is_strict_json_with_nothing_for_a_terminal_to_obey():
    text = "é \x1b[2J \x9b2J \u2028 \ud83d"
    line = to_line(row_of({"text": text, "stars": float("nan"), "at": date(2026, 1, 2)}), Columns())
    assert line[:-1].isprintable()
    assert json.loads(line) == {"aspects": [PRICE.to_dict()], "text": text, "stars": None, "at": "2026-01-02"}


@pytest.mark.parametrize("ending", [*TABLES, "jsonl"])
def test_a_failed_run_leaves_the_old_file(tmp_path, ending):
    def failing():
        yield from ROWS
        raise KeyboardInterrupt

    path = tmp_path / f"a.{ending}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_results(path, failing(), COLUMNS)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_stays_private(tmp_path):
    (tmp_path / "a.csv").touch(0o600)
    write_results(tmp_path / "a.csv", ROWS, COLUMNS)
    assert (tmp_path / "a.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
def test_the_rows_are_never_held(tmp_path, ending):
    rows = (row_of({"text": f"{number} {'a' * 10_000}"}, number) for number in range(1_000))
    write_results(tmp_path / f"imports.{ending}", ROWS, COLUMNS)
    tracemalloc.start()
    write_results(tmp_path / f"a.{ending}", rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


def test_offsets_in_parts_can_be_moved_into_the_whole_text():
    parts = (Part("Title", "Fine"), Part("Cons", "stiff lid", "Cons"))
    verdict = replace(PRICE, evidence=(Span("stiff", 0, 5, column="Cons"),))
    row = ScoredRow(2, "Fine\nstiff lid", {}, Result(aspects=(verdict,)), parts)
    assert row.cell("Cons") == "stiff lid"
    assert row.in_one_text().result.aspects[0].evidence == (Span("stiff", 5, 10),)


def test_a_packed_row_keeps_the_types_of_its_cells():
    cells = [
        datetime(2026, 1, 2, tzinfo=UTC),
        date(2026, 1, 2),
        timedelta(1),
        Decimal("1.10"),
        b"\xff",
        "\ud83d",
    ]
    row = ReviewRow(2, dict(zip("abcdef", cells, strict=True)), {"text": "Good"}, 7)
    assert unpack_review(pack_review(row)) == row
