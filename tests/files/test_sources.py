"""Encodings, archives, folders, sheets, and what the libraries beneath get wrong."""

import gzip
import subprocess
import sys
from datetime import date, datetime, timedelta
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from aspectlite import InputError
from aspectlite.files.reviews import ReadOptions, open_reviews, read_reviews
from tests.files.test_reviews import Pipe, read, refusal, texts

PLAIN = "id,review\n" + "1,The lid is fine and the kettle boils\n" * 40_000
ACCENTS = ["The café’s coffee – not worth £4", "£4", "Très déçu, à éviter", "Não, é ótimo", "Größe"]
ACCENTS += ["It’s fine", "½ star at 30°C", "“Déçu”… £££", "« École » sööööper"]


def last_text(content, name="a.csv", **options):
    file = read_reviews(lambda: Pipe([content]), name, ReadOptions(**options))
    return texts(file)[-1], file.notes[-1]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "Windows-1252"])
@pytest.mark.parametrize("said", ACCENTS)
def test_the_encoding_is_found_and_told(encoding, said):
    text, note = last_text(f'id,review\n1,"{said}"\n'.encode(encoding))
    assert text == said
    assert encoding in note


def test_an_accent_in_the_last_row_of_a_gzipped_stream():
    content = gzip.compress(f"{PLAIN}2,{ACCENTS[0]}\n".encode("cp1252"))
    assert last_text(content, "incoming/a.csv.gz")[0] == ACCENTS[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_file_with_no_plain_stretch(encoding):
    assert last_text(("review\n" + "😍 отличный чайник 质量\n" * 5_000).encode(encoding))[0].endswith("质量")


@pytest.mark.parametrize(
    "content",
    [
        f"{PLAIN}2,Отличный чайник\n".encode("cp1251"),
        "name,review\nИван,The lid is fine\n".encode("cp1251"),
        "review\nΠολύ καλό προϊόν\n".encode("cp1253"),
        "review\n质量很好物流很快\n".encode("gbk"),
        "review\nとても良い商品です\n".encode("shift_jis"),
        "review\nIt doesn’t leak\n".encode() + b"caf\xe9\n",
        b"review\ncaf\xe9\n" + "It doesn’t leak\n".encode(),
        ("review\n" + "It doesn’t leak\n" * 20_000).encode() + b"caf\xe9\n",
        "review\nGood\n".encode("utf-16-le"),
        "review\nIt doesn’t leak\n".encode("mac_roman"),
        "review\nA lovely café\n".encode("mac_roman"),
        "review\nWszystko było dobrze\n".encode("cp1250"),
    ],
    ids=range(12),
)
def test_other_bytes_are_refused_before_the_first_row(content):
    error = refusal(read_reviews, lambda: Pipe([content]), "a.csv")
    assert (error.code, "--encoding" in error.message) == ("wrong_encoding", True)


def test_an_encoding_can_be_named():
    assert last_text("review\nОтличный\n".encode("cp1251"), encoding="cp1251")[0] == "Отличный"
    assert refusal(last_text, b"review\nGood\n", encoding="klingon").code == "wrong_encoding"


def sources(path):
    return [(row.values["source_file"], row.number, texts([row])[0]) for row in read(path)]


def test_a_folder_is_matched_by_name_and_its_strays_are_left(tmp_path):
    (tmp_path / "1.csv").write_text("id,Review\na,Good\nb,Bad\n")
    (tmp_path / "2.csv.gz").write_bytes(gzip.compress(b"review;ID\nBad;b\nEdited;a\n"))
    with ZipFile(tmp_path / "3.zip", "w") as archive:
        archive.writestr("in/3.json", '[{"id": "c", "review": "Fine"}]')
        archive.writestr("__MACOSX/in/._3.json", b"\0\5")
        archive.writestr("in/products.csv", "sku,description\n1,A steel kettle of two litres\n")
    (tmp_path / "aspects.txt").write_text("price\n")
    (tmp_path / "results.csv").write_text("Review,row,warnings,error\nOld,2,,\n")
    assert sources(tmp_path) == [
        ("1.csv", 2, "Good"),
        ("1.csv", 3, "Bad"),
        ("2.csv.gz", 3, "Edited"),
        ("3.zip/in/3.json", 1, "Fine"),
    ]
    with open_reviews(tmp_path) as file:
        assert file.columns.names == ("id", "Review", "source_file")
        assert '"3.zip/in/products.csv", "results.csv"' in file.notes[1]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("date,review\n2025-01-01,Good", "date,review\n2025-01-01,Good\n2025-01-01,Good", 2),
        ("date,stars,review\n2025-01-01,5,Good", "date,stars,review\n2025-01-01,4,Good", 2),
        ("stars,review\n5,Good", "stars,review\n5,Good", 2),
        ("id,votes,review\n1,0,Good\n1,0,Good", "id,votes,review\n1,7,Good", 2),
    ],
)
def test_when_rows_of_two_files_are_one_review(tmp_path, first, second, count):
    (tmp_path / "1.csv").write_text(first)
    (tmp_path / "2.csv").write_text(second)
    assert len(read([tmp_path / "1.csv", tmp_path / "2.csv"])) == count


def test_ratings_and_dates_under_other_names_are_joined_unless_the_scale_differs(tmp_path):
    (tmp_path / "1.csv").write_text("date,stars,review\n2025-01-01,5,Good")
    (tmp_path / "2.csv").write_text("posted,rating,review\n2025-01-02,1,Bad")
    (tmp_path / "3.csv").write_text("posted,score,review\n2025-01-03,7,Fair")
    with open_reviews(tmp_path) as file:
        assert [(row.values["date"][-1], row.values.get("stars")) for row in file] == [
            ("1", "5"),
            ("2", "1"),
            ("3", None),
        ]
        assert '"score" are on another scale' in file.notes[-1]


def test_a_fault_in_the_last_file_names_it_at_once(tmp_path):
    (tmp_path / "1.csv").write_text("review\nGood\n")
    (tmp_path / "2.csv").write_bytes("review\nОтличный чайник\n".encode("cp1251"))
    with pytest.raises(InputError, match=r"^2\.csv: "), open_reviews(tmp_path):
        pass


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_every_sheet_with_the_same_columns(tmp_path):
    workbook(
        tmp_path / "a.xlsx",
        Totals=[["month", "count"], ["May", 1]],
        May=[["stars", "review"], [5, "Good"]],
        June=[["June's reviews"], [], ["Review", "Stars"], ["Bad", 1]],
    )
    assert sources(tmp_path / "a.xlsx") == [("a.xlsx#May", 2, "Good"), ("a.xlsx#June", 4, "Bad")]


def test_odd_cells_in_a_workbook_cost_nothing(tmp_path):
    rows = [["text", "odd", "day"], ["a_x000D_b", "#SPILL!"], ["c", 1e12, date(2025, 1, 2)], ["d", 1e10]]
    book = workbook(tmp_path / "a.xlsx", Data=[*rows, ["e", timedelta(hours=30)]])
    sheet = book["Data"]
    sheet["B2"].data_type, sheet["B3"].number_format, sheet["B4"].number_format = (
        "e",
        "[h]:mm:ss",
        "yyyy-mm-dd",
    )
    book.save(tmp_path / "a.xlsx")
    assert [list(row.values.values()) for row in read(tmp_path / "a.xlsx")] == [
        ["a\rb", "", ""],
        ["c", 10**12, date(2025, 1, 2)],
        ["d", 10**10, ""],
        ["e", timedelta(hours=30), ""],
    ]


def test_a_far_cell_on_another_sheet_is_only_told_of(tmp_path):
    book = workbook(tmp_path / "a.xlsx", Notes=[["x"]], Data=[["text"], ["Good"]])
    book["Notes"]["XFD1000000"] = "y"
    book.save(tmp_path / "a.xlsx")
    with open_reviews(tmp_path / "a.xlsx") as file:
        assert texts(file) == ["Good"]
        assert '"Notes" is not read: it reaches XFD1000000' in file.notes[-1]


@pytest.mark.parametrize("kind", [pyarrow.binary(), pyarrow.large_binary(), "dictionary"])
def test_parquet_bytes_are_text_and_a_bad_one_costs_its_row(tmp_path, kind):
    cells = ["café".encode(), b"\xff", b"Good"]
    column = pyarrow.array(cells).dictionary_encode() if kind == "dictionary" else pyarrow.array(cells, kind)
    parquet.write_table(pyarrow.table({"text": column}), tmp_path / "a.parquet")
    assert texts(read(tmp_path / "a.parquet")) == ["café", "wrong_encoding", "Good"]


def test_parquet_times_out_of_range_are_kept(tmp_path):
    far = {
        "day": pyarrow.array([2**31 - 1, 0], pyarrow.date32()),
        "at": pyarrow.array([2**62, 0], pyarrow.timestamp("us", "UTC")),
        "took": pyarrow.array([2**62, 0], pyarrow.duration("s")),
        "days": pyarrow.array([[2**31 - 1], []], pyarrow.list_(pyarrow.date32())),
    }
    parquet.write_table(pyarrow.table({"text": ["a", "b"], **far}), tmp_path / "a.parquet")
    first, second = read(tmp_path / "a.parquet")
    assert all(isinstance(cell, str) and cell for cell in first.values.values())
    assert (second.values["day"], second.values["took"]) == (date(1970, 1, 1), timedelta())

    spark = pyarrow.table({"text": ["a"], "until": [datetime(9999, 12, 31)]})
    parquet.write_table(
        spark, tmp_path / "b.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert read(tmp_path / "b.parquet")[0].values["until"] == datetime(9999, 12, 31)


UNDER_A_CAP = """
import resource, sys
import pyarrow.parquet, python_calamine
from aspectlite import InputError
from aspectlite.files.reviews import open_reviews
taken = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (taken + 200_000_000,) * 2)
for path in sys.argv[1:]:
    try:
        with open_reviews(path) as file:
            list(file)
    except InputError as error:
        print(error.code)
"""


def test_small_files_that_unpack_without_end_are_refused_in_little_memory(tmp_path):
    book = workbook(tmp_path / "a.xlsx", Data=[["text"], ["Good"]])
    book["Data"]["CU1000000"] = "x"
    book.save(tmp_path / "a.xlsx")
    nulls = pyarrow.LargeListArray.from_arrays([0, 5_000_000], pyarrow.nulls(5_000_000))
    parquet.write_table(pyarrow.table({"text": ["a"], "more": nulls}), tmp_path / "a.parquet")
    parquet.write_table(pyarrow.table({"text": pyarrow.nulls(5_000_000)}), tmp_path / "b.parquet")
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(b" " * 10**6) * 2_000)
    with ZipFile(tmp_path / "a.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("a.json", b" " * 101_000_000)
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *tmp_path.iterdir()], capture_output=True, text=True
    )
    assert run.stdout.split() == ["unpacks_too_large"] * 5, run.stderr
