import csv
import io
import json
import subprocess
import sys
import tracemalloc
from datetime import date, datetime

import openpyxl
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from aspectlite import InputError
from aspectlite.files import lines
from aspectlite.files.formats import open_table
from aspectlite.files.reviews import ReadOptions, open_reviews, read_reviews

TEXTS = ["Boils fast, and the lid is great.", "The switch broke at the café", 'A "bright" lamp; too bright']
HEADER = ["id", "rating", "text"]
ROWS = [[f"r{index}", "4", text] for index, text in enumerate(TEXTS)]
REVIEWS = [{"id": row[0], "text": row[2]} for row in ROWS]


class Pipe(io.RawIOBase):
    def __init__(self, chunks):
        self.chunks, self.rest = iter(chunks), b""

    def readable(self):
        return True

    def readinto(self, buffer):
        self.rest = self.rest or next(self.chunks, b"")
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def stream(content, format="csv", **options):
    content = content.encode() if isinstance(content, str) else content
    return list(read_reviews(lambda: Pipe([content]), f"a.{format}", ReadOptions(**options)))


def read(path, **options):
    with open_reviews(path, ReadOptions(**options)) as file:
        return list(file)


def texts(rows):
    return [row.review.code if isinstance(row.review, InputError) else row.review["text"] for row in rows]


def refusal(call, *arguments, **options):
    with pytest.raises(InputError) as caught:
        call(*arguments, **options)
    return caught.value


CLEAN = as_csv([HEADER, *ROWS])
SAVED = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "old Mac line ends": as_csv([HEADER, *ROWS], lineterminator="\r"),
    "semicolons": as_csv([HEADER, *ROWS], delimiter=";"),
    "tabs": as_csv([HEADER, *ROWS], delimiter="\t"),
    "bars": as_csv([HEADER, *ROWS], delimiter="|"),
    "separator line": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "title that is a column's name": "Reviews\n\n" + CLEAN,
    "title with no gap": "Comments\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "export details": "Exported,2026-01-01\nContent,all stores\n" + CLEAN,
    "two header rows": "About,,Content\n" + CLEAN,
    "empty rows": as_csv([HEADER, [], ROWS[0], ["", "", ""], ["  "], *ROWS[1:], []]),
    "header case": as_csv([[" ID", "Rating", "TEXT "], *ROWS]),
    "usual names": as_csv([["Review ID", "Stars", "reviewText"], *ROWS]),
    "an unusual name": as_csv([["id", "score", "Impressions"], *ROWS]),
    "trailing separators": as_csv([[*row, ""] for row in [HEADER, *ROWS]]),
    "spaces after commas": "id, rating, text\n"
    + "".join(f"{row[0]}, 4, {as_csv([row[2:]], quoting=csv.QUOTE_ALL)}" for row in ROWS),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(content):
    rows = stream(content)
    assert [row.review for row in rows] == REVIEWS
    assert all(len(row.values) == 3 for row in rows)


@given(
    st.lists(st.text(st.characters(codec="utf-8")).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(written, separator):
    content = as_csv([["id", "text"], *enumerate(written)], delimiter=separator)
    assert texts(stream(content)) == written


def test_row_numbers_are_those_of_a_spreadsheet():
    rows = stream('Title\n\nid,text\na,"two\nlines"\n\nb,Good\n')
    assert [(row.number, row.id) for row in rows] == [(4, "a"), (6, "b")]


def test_commas_in_a_file_of_one_column_are_text():
    assert texts(stream("Review\nGood, cheap\nBad, slow\n")) == ["Good, cheap", "Bad, slow"]


def test_data_that_says_review_is_no_header():
    rows = stream(",kind,said\n0,review,The lid is really great\n1,email,The lid is really poor\n")
    assert texts(rows) == ["The lid is really great", "The lid is really poor"]


def test_a_stray_quote_swallows_no_other_row():
    content = 'id,text\na,"Great lid\nb,Bad lid\nc,"Two,\nlines"\nd,"Quiet" it is not\ne,"Open\nf,Last\n'
    expected = ['"Great lid', "Bad lid", "Two,\nlines", '"Quiet" it is not', '"Open', "Last"]
    assert texts(stream(content)) == expected


def test_an_unquoted_separator_rejects_its_row_and_keeps_the_id():
    rows = stream("id,text\na,Good, but slow\nb,Fine\n")
    assert texts(rows) == ["too_many_cells", "Fine"]
    assert (rows[0].id, rows[0].values["text"]) == ("a", "Good, but slow")
    assert rows[0].review.message.endswith("a,Good, but slow")


def test_columns_with_one_name_are_both_kept():
    assert stream("text,note,note,\nGood,a,b,c\n")[0].values == {
        "text": "Good",
        "note": "a",
        "note 3": "b",
        "column 4": "c",
    }


def test_a_chosen_column_is_found_in_any_case():
    content = "pros,other\nIt boils very fast indeed,The lid is far too stiff\n"
    assert texts(stream(content, text_columns=["OTHER"])) == ["The lid is far too stiff"]
    assert 'Did you mean "other"?' in refusal(stream, content, text_columns=["othr"]).message


def test_a_review_column_of_stars_is_not_the_text():
    assert texts(stream("review,opinion\n5,The lid is really great\n")) == ["The lid is really great"]


def test_a_missing_header_costs_no_review_in_silence():
    assert texts(stream(as_csv(ROWS))) == TEXTS


@pytest.mark.parametrize("cell", ["lid, price", "lid;price", '["lid", "price"]', "['lid', 'price']"])
def test_aspects_in_a_cell(cell):
    rows = stream(as_csv([["text", "topics"], ["Good", cell], ["Bad", ""]]), aspects_column="topics")
    assert [row.review.get("aspects") for row in rows] == [["lid", "price"], None]


LINES = "".join(json.dumps(review) + "\n" for review in REVIEWS)
JSON = {
    "lines": LINES,
    "marks and blank lines": "\ufeff" + LINES.replace("\n", "\r\n \r\n"),
    "commas": LINES.replace("\n", ",\n"),
    "fence": f"```json\n{json.dumps(REVIEWS)}\n```\n",
    "comment": "// exported\n" + LINES,
    "list": json.dumps(REVIEWS),
    "indented list": json.dumps(REVIEWS, indent=2),
    "request": json.dumps({"reviews": REVIEWS}),
    "indented export": json.dumps({"count": 3, "data": REVIEWS}, indent=2),
    "as jq prints": "\n".join(json.dumps(review, indent=2) for review in REVIEWS),
}


@pytest.mark.parametrize("name", ["a.json", "a.JSONL"])
@pytest.mark.parametrize("content", JSON.values(), ids=JSON)
def test_json_reads_the_same_under_either_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert [row.review for row in read(tmp_path / name)] == REVIEWS


def test_a_broken_line_keeps_its_place():
    deep = '{"text": "a", "x": ' + "[" * 500 + "]" * 500 + "}"
    rows = stream(f'{{"text": \n"Bare"\n\n7\n{"[" * 100_000}\n{deep}\n{{"text": "Last"}}', "jsonl")
    assert texts(rows) == ["invalid_json", "Bare", "wrong_type", "invalid_json", "invalid_json", "Last"]
    assert [row.number for row in rows] == [1, 2, 4, 5, 6, 7]


def test_several_broken_first_lines_are_still_json_lines():
    assert texts(stream("oops\n{\n" + LINES, "jsonl")) == ["invalid_json", "invalid_json", *TEXTS]


def test_a_broken_document_says_where():
    assert "line 3: remove the comma" in refusal(stream, '[\n"Good",\n]', "json").message


def test_a_request_gives_its_aspects_to_reviews_without_their_own():
    reviews = ["Good", {"text": "Bad", "aspects": []}, {"text": "Slip", "aspect": ["lid"]}]
    rows = stream(json.dumps({"aspects": ["price"], "reviews": reviews}), "json")
    assert [row.review.get("aspects") for row in rows] == [["price"], [], None]
    assert refusal(stream, json.dumps({"aspcts": ["a"], "reviews": ["Good"]}), "json").code == "unknown_field"


def test_json_keys_can_be_chosen_and_a_wrong_choice_is_refused():
    content = '{"text": "Title", "long": "Good"}\n{"text": "Title", "long": "Bad", "n": 2}\n'
    rows = stream(content, "jsonl", text_columns=["long"], id_column="n")
    assert [(row.review["text"], row.id) for row in rows] == [("Good", None), ("Bad", 2)]
    assert refusal(stream, content, "jsonl", id_column="number").code == "unknown_column"


@pytest.mark.parametrize("content", [CLEAN, SAVED["tabs"], LINES, JSON["indented list"], "\n\n".join(TEXTS)])
def test_content_tells_the_format_when_the_name_does_not(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content.encode())
    assert texts(read(tmp_path / "a.txt")) == TEXTS


@pytest.mark.parametrize(
    "written", [["Good, cheap", "Bad, slow"], ["Good, cheap", "Read the fine, text", "Bad"], ["[sic] Good"]]
)
def test_plain_text_with_commas_is_no_table(tmp_path, written):
    (tmp_path / "a.txt").write_text("\n".join(written))
    assert texts(read(tmp_path / "a.txt")) == written


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Reviews"])
    book.create_sheet("Empty")
    sheet = book.create_sheet("Data")
    sheet["B2"] = "Spring export"
    for row in ([], ["ID", "Date", "Comment"], [7, date(2026, 3, 1), "Good"], [], [8, None, 10]):
        sheet.append([None, *row])
    book.create_sheet("Older").append(["text"])
    book["Older"].append(["Old"])
    book.save(tmp_path / "a.xlsx")
    rows = read(tmp_path / "a.xlsx")
    assert [(row.number, row.review) for row in rows] == [
        (5, {"id": 7, "text": "Good"}),
        (7, {"id": 8, "text": "10"}),
    ]
    assert rows[0].values["Date"] == date(2026, 3, 1)
    assert texts(read(tmp_path / "a.xlsx", sheet="older")) == ["Old"]
    assert '"Data", "Older"' in refusal(read, tmp_path / "a.xlsx", sheet="New").message


def test_parquet_with_nulls_bytes_lists_and_nanoseconds(tmp_path):
    at = pyarrow.array([1_000_000_001, None], pyarrow.timestamp("ns"))
    table = pyarrow.table({"body": [b"Good", None], "aspects": [["lid"], None], "at": at})
    parquet.write_table(table, tmp_path / "a.parquet")
    rows = read(tmp_path / "a.parquet")
    assert [row.review for row in rows] == [{"text": "Good", "aspects": ["lid"]}, {"text": ""}]
    assert rows[0].values["at"] == datetime(1970, 1, 1, 0, 0, 1)


@pytest.mark.parametrize(
    ("name", "content"), [("a.xlsx", b"PK\x03\x04cut"), ("a.parquet", b"PAR1cut"), ("a.csv", b"\x1f\x8b\x08")]
)
def test_a_damaged_or_packed_file_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert refusal(read, tmp_path / name).code == "unreadable_file"


def test_a_table_needs_no_text_column(tmp_path):
    (tmp_path / "a.csv").write_text("My labels\n\nAspect;Label\nlid;positive\n")
    with open_table(tmp_path / "a.csv", names=["aspect"]) as table:
        assert [(row.number, row.values[table.require("label")]) for row in table] == [(4, "positive")]


def test_an_endless_line_or_header_is_refused():
    assert refusal(stream, "text" + ",a" * 17_000).code == "too_many_columns"
    assert refusal(stream, "x" * lines.MAX_LINE_CHARACTERS).code == "line_too_long"
    assert texts(stream("text\n" + "x" * (lines.MAX_LINE_CHARACTERS // 50)))[0].startswith("x")


@pytest.mark.parametrize(("format", "line"), [("csv", b"1,%b\n"), ("jsonl", b'{"text": "%b"}\n')])
def test_a_long_stream_is_never_held(format, line, monkeypatch):
    monkeypatch.setattr("aspectlite.files.readings.JUDGED_ROWS", 100)
    chunks = [b"id,text\n" if format == "csv" else b"\n", *[line % (b"Good lid. " * 100)] * 8_000]
    tracemalloc.start()
    count = sum(1 for _ in read_reviews(lambda: Pipe(chunks), f"a.{format}"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 8_000
    assert peak < sum(map(len, chunks)) / 4


def test_the_text_formats_need_only_what_the_function_has():
    code = (
        "import sys, charset_normalizer, dateutil.parser; before = set(sys.modules); "
        "import aspectlite.runs.pipeline, aspectlite.files.aspect_lists; "
        "print({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'aspectlite'}"
