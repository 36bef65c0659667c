"""Scores a Spark DataFrame on its executors, an Arrow batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspect
from aspectlite.engines.arrow import result_schema, texts_of
from aspectlite.errors import InputError
from aspectlite.files.layouts import Layout
from aspectlite.files.records import free_names
from aspectlite.runs.to_columns import score_to_columns


def score_spark(
    frame: Any,
    column: str,
    aspects: Sequence[Aspect],
    layout: Layout,
    analyzer: Analyzer,
    language: str | None,
) -> Any:
    if layout == "wide" and not aspects:
        raise InputError(
            "wrong_type", 'Spark must know the columns in advance. Name the aspects, or use layout="long".'
        )
    added = result_schema(layout, aspects)
    # Spark ignores case in a column's name.
    taken = {name.lower() for name in added.names}
    own = free_names(
        frame.columns, {*added.names, *(name for name in frame.columns if name.lower() in taken)}
    )
    names = [*(own[name] for name in frame.columns), *added.names]
    # By number on the way, since mapInArrow takes a dot in a name for a nested field.
    numbered = frame.toDF(*(f"_{index}" for index in range(len(frame.columns))))
    schema = StructType([*numbered.schema, *from_arrow_schema(added)])
    score = partial(_score_batches, frame.columns.index(column), aspects, layout, analyzer, language)
    return numbered.mapInArrow(score, schema).toDF(*names)


def _score_batches(
    column: int,
    aspects: Sequence[Aspect],
    layout: Layout,
    analyzer: Analyzer,
    language: str | None,
    batches: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    """A task. It keeps nothing, so Spark may run it again."""
    task = TaskContext.get()
    analyzer.threads = task.cpus() if task else 1
    added = result_schema(layout, aspects)
    for batch in batches:
        positions, _, cells = score_to_columns(
            analyzer, texts_of(batch.column(column)), aspects, layout, language=language
        )
        own = batch.take(pa.array(positions, pa.int64()))
        results = [pa.array(cells[field.name], field.type) for field in added]
        yield pa.RecordBatch.from_arrays([*own.columns, *results], [*own.schema.names, *added.names])
