import json
from datetime import UTC, datetime, timedelta

import pytest

from aspectlite.files.scored import open_scored
from tests.cli.test_job import run
from tests.stack import queue_event

REVIEWS = [
    {"id": "a", "text": "Good lid.", "stars": 5, "date": "2024-03-01"},
    {"id": "b", "text": "", "shop": {"city": "Oslo"}},
    {
        "id": "c",
        "text": [{"column": "Cons", "text": "the lid", "heading": "Cons"}],
        "stars": 1,
        "date": "2024-04-01",
    },
]


@pytest.mark.parametrize("name", ["week.csv", "week.jsonl"])
def test_gathered_results_make_a_report_with_their_ratings_and_dates(stack, tmp_path, name):
    stack.call(
        queue_event(
            {"aspects": ["lid"], "reviews": REVIEWS[:2]}, {"aspects": ["lid"], "reviews": REVIEWS[2:]}
        )
    )
    first_release = stack.call({"aspects": ["lid"], "reviews": [{"id": "d", "text": "Bad lid."}]})
    stack.bucket.write("results/old.json", json.dumps(first_release).encode())
    yesterday = datetime.now(UTC).date() - timedelta(days=1)

    assert (
        "Scored 3 reviews, rejected 1"
        in run("queue", "gather", "--since", yesterday, "-o", tmp_path / name).stderr
    )
    with open_scored(tmp_path / name) as file:
        rows = [(row.values["id"], row.text, str(row.values.get("stars") or "")) for row in file]
    assert rows == [("a", "Good lid.", "5"), ("b", "", ""), ("c", "the lid", "1"), ("d", "", "")]
    report = run("report", tmp_path / name)
    assert report.exit_code == 0
    assert "stars" in report.output and "date" in report.output

    before = (tmp_path / name).read_bytes()
    refused = run("queue", "gather", "--until", yesterday - timedelta(days=1), "-o", tmp_path / name)
    assert (refused.exit_code, (tmp_path / name).read_bytes()) == (1, before)
