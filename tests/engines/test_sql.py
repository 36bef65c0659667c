import duckdb
import pytest

from aspectlite import Aspect, register_duckdb


@pytest.fixture
def connection(analyzer):
    with duckdb.connect() as opened:
        register_duckdb(opened, [Aspect("LOG-4", description="shipping, late parcels")], analyzer=analyzer)
        yield opened


def test_parquet_files_are_scored_where_they_are(connection, tmp_path):
    for number, text in enumerate(["Far too expensive.", "Delivery was quick."]):
        connection.execute(
            f"COPY (SELECT {number} AS id, ? AS text) TO '{tmp_path}/{number}.parquet'", [text]
        )
    verdicts = "unnest(aspects(text, ['price', 'delivery']), recursive := true)"
    query = f"SELECT id, aspect, label FROM (SELECT id, {verdicts} FROM '{tmp_path}/*.parquet') ORDER BY ALL"
    assert connection.execute(query).fetchall() == [
        (0, "delivery", "not_mentioned"),
        (0, "price", "negative"),
        (1, "delivery", "positive"),
        (1, "price", "not_mentioned"),
    ]


def test_each_row_has_its_own_list_and_its_own_fault(connection):
    rows = """(NULL, ['price']), ('', ['price']), ('My parcel came a month late.', ['LOG-4']),
              ('The pizza was delicious.', NULL), ('Hello.', [])"""
    found = connection.execute(f"SELECT aspects(text, names) FROM (VALUES {rows}) AS rows(text, names)")
    null, [empty], [described], [discovered], nothing = (row[0] for row in found.fetchall())
    assert (null, nothing) == (None, [])
    assert empty["error"].startswith("empty_text")
    assert (described["aspect"], described["label"]) == ("LOG-4", "negative")
    assert (discovered["aspect"], discovered["label"]) == ("pizza", "positive")


def test_a_faulty_list_stops_the_query(connection):
    with pytest.raises(duckdb.Error, match="is empty"):
        connection.execute("SELECT aspects('Fine.', [' '])").fetchall()
