"""On a real cluster of two executor processes, all on loopback."""

import os
import sys

import pyarrow as pa
import pytest
from pyspark import TaskContext
from pyspark.sql import SparkSession

from aspectlite import Analyzer, InputError, score_frame
from aspectlite.evaluation.labels import Labelled
from aspectlite.teaching.teacher import teach
from tests.reference import ASPECTS, TEXTS, assert_is_reference, verdicts_in_wide


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # starts in half the time
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        variables = {
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_SCALA_VERSION": "2.13",
            "PYSPARK_PYTHON": sys.executable,
        }
        for name, value in variables.items():
            patch.setenv(name, value)
        session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
        yield session
        session.stop()


def frame_of(spark, cells, schema):
    return spark.createDataFrame(spark.sparkContext.parallelize(list(enumerate(cells)), 2), schema)


def test_a_killed_task_loses_and_doubles_nothing(spark):
    def die_once(batches):
        for number, batch in enumerate(batches):
            if number == 1 and TaskContext.get().attemptNumber() == TaskContext.get().partitionId() == 0:
                os._exit(1)
            yield batch.set_column(0, "id", pa.array([TaskContext.get().attemptNumber()] * len(batch)))

    scored = score_frame(frame_of(spark, TEXTS, "id long, text string"), "text", ASPECTS)
    rows = [row.asDict() for row in scored.mapInArrow(die_once, scored.schema).collect()]
    assert [row["text"] for row in rows] == TEXTS
    assert {row["id"] for row in rows} == {0, 1}
    assert_is_reference(map(verdicts_in_wide, rows))


def test_a_bad_row_gives_its_own_error_and_names_stay_as_they_are(spark):
    cells = [b"The pizza was delicious.", None, b"caf\xe9", b"Rude waiter."]
    frame = frame_of(spark, cells, "Error long, raw binary").selectExpr("Error", "string(raw) AS `a.b`")
    scored = score_frame(frame, "a.b").drop("a.b")
    assert scored.columns[:3] == ["input_Error", "aspect", "label"]
    assert [(row[0], row.aspect, row.error and row.error.split(":")[0]) for row in scored.collect()] == [
        (0, "pizza", None),
        (1, None, "empty_text"),
        (2, None, "invalid_unicode"),
        (3, "waiter", None),
    ]


def test_a_taught_model_reaches_the_executors(spark, analyzer, tmp_path):
    scheme = {"The bus was {} minutes late.": "negative", "We ate soup with {} friends.": "not_mentioned"}
    labels = [Labelled(text.format(n), {"Q7": label}) for n in range(2, 22) for text, label in scheme.items()]
    teach(analyzer.folder, labels, tmp_path / "taught")
    frame = frame_of(spark, [text.format(45) for text in scheme], "id long, text string")
    scored = score_frame(frame, "text", ["Q7"], analyzer=Analyzer(tmp_path / "taught"))
    assert [row.Q7_label for row in scored.collect()] == ["negative", "not_mentioned"]


def test_nothing_runs_until_it_is_asked_for(spark):
    failing = spark.range(1).selectExpr("string(raise_error('read')) AS text")
    assert "price_label" in score_frame(failing, aspects=["price"]).columns
    with pytest.raises(InputError, match="in advance"):
        score_frame(failing, layout="wide")
