"""A function for DuckDB's SQL."""

from itertools import groupby
from typing import Any

import pyarrow as pa

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspects
from aspectlite.engines.arrow import result_schema
from aspectlite.files.layouts import result_cells
from aspectlite.files.reviews import ReviewFile
from aspectlite.runs.pipeline import score_rows

_VERDICTS = pa.list_(pa.struct(list(result_schema("long"))))


def register_duckdb(
    connection: Any,
    aspects: Aspects | None = None,
    *,
    analyzer: Analyzer | None = None,
    name: str = "aspects",
) -> None:
    """Adds `aspects(text, names)`, which gives a list of verdicts with the fields of the long layout.

    SQL passes plain names. One that is among `aspects` stands for that aspect, description and all.
    """
    scorer = analyzer or Analyzer()
    defined = {aspect.name: aspect for aspect in scorer.check(aspects)}

    def score(texts: pa.Array, lists: pa.Array) -> pa.Array:
        verdicts: list[list[dict[str, Any]] | None] = [None] * len(texts)
        rows = enumerate(zip(texts.to_pylist(), lists.to_pylist(), strict=True))
        present = ((index, text, names) for index, (text, names) in rows if text is not None)
        for names, group in groupby(present, key=lambda row: row[2]):
            indexes, some, _ = zip(*group, strict=True)
            asked = scorer.check([defined.get(one, one) for one in names or ()])
            for index, row in zip(indexes, score_rows(scorer, ReviewFile.of_texts(some), asked), strict=True):
                verdicts[index] = (
                    result_cells("long", row.result) if row.result.aspects or row.result.error else []
                )
        return pa.array(verdicts, _VERDICTS)

    [returned] = connection.from_arrow(pa.table({"verdicts": pa.array([], _VERDICTS)})).types
    connection.create_function(
        name, score, ["VARCHAR", "VARCHAR[]"], returned, type="arrow", null_handling="special"
    )
