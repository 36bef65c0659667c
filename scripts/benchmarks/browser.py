"""How long the page's clicks take to be answered by a real server that holds many reviews."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from datetime import date, timedelta
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from typing import Any

from aspectlite import Analyzer
from aspectlite.files.records import ScoredRow
from aspectlite.files.reviews import Columns
from aspectlite.files.stamps import Stamp
from aspectlite.files.writing import write_results

REVIEWS = 100_000
WHILE_RENEWED = "any, while the report is renewed"
_CHECKS = 200


def slowest_clicks(
    texts: Sequence[str], aspects: Sequence[str], folder: Path, size: int = REVIEWS
) -> dict[str, float]:
    """The seconds that each kind of click took at worst: first at rest, then while the report is renewed."""
    _fill(folder := folder / "browser", texts, aspects, size)
    command = [sys.executable, "-c", "from aspectlite.cli import main; main()", "serve", folder]
    with subprocess.Popen(
        [*command, "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            return _Person(server.stdout.readline().split()[2]).work()
        finally:
            server.terminate()


def _fill(folder: Path, texts: Sequence[str], aspects: Sequence[str], size: int) -> None:
    """Scoring so many takes most of an hour, so the texts are repeated, each with a number of its own."""
    analyzer, chance = Analyzer(), random.Random(0)
    scored = zip(
        range(size), cycle(zip(texts, analyzer.score_many(texts, aspects), strict=True)), strict=False
    )
    rows = (
        ScoredRow(row + 2, text, {"text": text, "date": day, "rating": chance.randint(1, 5)}, result)
        for row, (words, result) in scored
        for text, day in [(f"{words} ({row})", date(2025, 1, 1) + timedelta(chance.randrange(365)))]
    )
    folder.mkdir()
    (folder / "aspects.txt").write_text("\n".join(aspects), encoding="utf-8")
    stamp = Stamp.of(analyzer.model, analyzer.check(aspects))
    write_results(
        folder / "scored.csv", rows, Columns(("text", "date", "rating")), layout="wide", stamp=stamp
    )


class _Person:
    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(url.removeprefix("http://"))
        self._slowest: dict[str, float] = {}

    def work(self) -> dict[str, float]:
        self._click("start", step="report", chosen={})
        self._wait_for_report()
        self._slowest.clear()
        figures = self._click("report").split('href="/#reviews/')[1:]
        for _ in range(_CHECKS // 50):
            for review in self._click("draw_more")["sample"]:
                labels = {verdict["aspect"]: verdict["said"] for verdict in review["verdicts"]}
                self._click("answer", key=review["key"], labels=labels)
        self._browse(figures[0].partition('"')[0])
        at_rest, self._slowest = self._slowest, {}
        self._click("start", step="report", chosen={})
        self._browse(figures[0].partition('"')[0])
        return at_rest | {WHILE_RENEWED: max(self._slowest.values())}

    def _browse(self, figure: str) -> None:
        self._click("state")
        self._click("report")
        self._click("queue")
        count = self._click("reviews", figure=figure, start=0)["count"]
        for review in self._click("reviews", figure=figure, start=max(count - 10, 0))["reviews"]:
            first = review["verdicts"][0]
            self._click(
                "correct", key=review["key"], aspect=first["aspect"], label="neutral", was=first["checked"]
            )

    def _wait_for_report(self) -> None:
        while (task := self._click("state")["tasks"]["report"])["isRunning"]:
            time.sleep(0.5)
        assert not task["error"], task["error"]

    def _click(self, action: str, **fields: object) -> Any:
        started, is_page = time.perf_counter(), action == "report"
        self._connection.request(
            "GET" if is_page else "POST", f"/app/{action}", None if is_page else json.dumps(fields)
        )
        response = self._connection.getresponse()
        body = response.read().decode()
        self._slowest[action] = max(self._slowest.get(action, 0), time.perf_counter() - started)
        assert response.status == 200, body
        return body if is_page else json.loads(body)
