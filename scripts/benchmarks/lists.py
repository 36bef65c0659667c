"""Short reviews, each asked its whole list: against the first release, and in Spark."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from scripts.benchmarks.processes import score_file
from scripts.recipe.lists import ListRow
from scripts.support.tools import ROOT

RELEASE = "eb75e7a"
_TURN = 25  # reviews
_SCORER = """
import json, sys, time
from aspectlite import Analyzer
analyzer = Analyzer(threads=1)
list(analyzer.score_many(["Die Lieferung war leider viel zu langsam."]))  # loads the language identifier
for line in sys.stdin:
    reviews, started = json.loads(line), time.perf_counter()
    list(analyzer.score_many(reviews))
    print(time.perf_counter() - started, flush=True)
"""
_SPARK = """
import json, os, sys, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # so that the JVM's work counts too
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
from pyspark.sql import SparkSession
from aspectlite import score_frame
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
reviews = spark.read.json(sys.argv[1])
for frame in reviews.limit(20), reviews:
    started = time.perf_counter()
    score_frame(frame, "text", sys.argv[3:]).write.mode("overwrite").parquet(sys.argv[2])
print(time.perf_counter() - started)
"""


def against_release(rows: Sequence[ListRow], folder: Path) -> tuple[float, float]:
    """Our seconds a review, and the release's. Each has a process, and they take turns."""
    archive = subprocess.run(
        ["git", "archive", RELEASE, "layers/library"], cwd=ROOT, capture_output=True, check=True
    )
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    reviews = [{"text": row.text, "aspects": row.names} for row in rows]
    seconds = [0.0, 0.0]
    with ExitStack() as stack:
        scorers = [stack.enter_context(_scorer(root / "layers/library")) for root in (ROOT, folder)]
        for start in range(0, len(reviews), _TURN):
            for side, scorer in enumerate(scorers):
                print(json.dumps(reviews[start : start + _TURN]), file=scorer.stdin, flush=True)
                seconds[side] += float(scorer.stdout.readline()) / len(reviews)
    return seconds[0], seconds[1]


def in_spark(rows: Sequence[ListRow], folder: Path) -> tuple[float, float]:
    """Seconds a review on one core, in a warm Spark session and on the command line less its start."""
    texts, names = [row.text for row in rows], rows[0].names
    start, whole = (score_file(some, names, folder).seconds for some in (texts[:1], texts))
    source = folder / "spark.jsonl"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    command = [sys.executable, "-c", _SPARK, source, folder / "spark", *names]
    spark = float(subprocess.run(command, capture_output=True, check=True).stdout.split()[-1])
    return spark / len(texts), (whole - start) / len(texts)


def _scorer(library: Path) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _SCORER],
        env=os.environ | {"PYTHONPATH": str(library)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
