"""One list, with a description, other names and a literal aspect, gets the same answers by every way in."""

import json

import duckdb
import pandas as pd

from aspectlite import Client, register_duckdb, score_frame
from aspectlite.aspects import parse_aspects
from aspectlite.models.folder import DEFAULT_MODEL
from tests.cli.test_job import run
from tests.reference import ASPECTS, TEXTS, assert_is_reference, verdicts_in, verdicts_in_wide
from tests.stack import queue_event

REQUEST = {"id": "all", "aspects": ASPECTS, "reviews": TEXTS}


def test_every_way_in_gives_the_same_answers(stack, analyzer, tmp_path):
    stack.publish(DEFAULT_MODEL)
    table = tmp_path / "reviews.csv"
    pd.DataFrame({"text": TEXTS}).to_csv(table, index=False)
    listed = ["--aspects", json.dumps(ASPECTS)]
    submitted = run("job", "submit", table, *listed).stdout.strip()
    uploaded = stack.upload(table.read_bytes(), aspects=ASPECTS)
    stack.call(queue_event(REQUEST))
    stack.work()
    posted = stack.call(
        {"httpMethod": "POST", "path": "/score", "requestContext": {}, "body": json.dumps(REQUEST)}
    )
    with stack.gateway() as url:
        whole = {
            "client": [result.to_dict() for result in Client(url).score_many(TEXTS, ASPECTS)],
            "score": map(json.loads, run("score", table, *listed).stdout.splitlines()),
            "direct": stack.call(REQUEST)["results"],
            "http": json.loads(posted["body"])["results"],
            "queue": stack.lines("results/all.json")[0]["results"],
            "submitted job": map(json.loads, run("job", "fetch", submitted).stdout.splitlines()),
            "uploaded job": stack.lines(uploaded.key("results.jsonl")),
        }
    expected = [result.to_dict() for result in analyzer.score_many(TEXTS, ASPECTS)]
    assert_is_reference(map(verdicts_in, expected))
    for way, results in whole.items():
        assert [{"aspects": result["aspects"]} for result in results] == expected, way

    frame = score_frame(pd.DataFrame({"text": TEXTS}), aspects=ASPECTS, analyzer=analyzer)
    assert_is_reference(map(verdicts_in_wide, frame.to_dict("records")))
    with duckdb.connect() as connection:
        register_duckdb(connection, ASPECTS, analyzer=analyzer)
        names = [aspect.name for aspect in parse_aspects(ASPECTS)]
        rows = connection.execute("SELECT aspects(text, ?) FROM (SELECT unnest(?) AS text)", [names, TEXTS])
        assert_is_reference(verdicts_in({"aspects": verdicts}) for (verdicts,) in rows.fetchall())
