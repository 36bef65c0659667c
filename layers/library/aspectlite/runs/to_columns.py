"""A whole run in memory, from a column of texts to columns of results: for DataFrames and Arrow batches."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from aspectlite.aspects import Aspect
from aspectlite.files.layouts import Layout, check_width, result_cells, result_columns
from aspectlite.files.reviews import ReviewFile
from aspectlite.runs.pipeline import Scorer, score_rows


class ResultColumns(NamedTuple):
    positions: list[int]  # for each row of results, which text it is about
    kinds: dict[str, type]  # each column's name, in order, and whether it holds str, float or int
    cells: dict[str, list[Any]]


def score_to_columns(
    scorer: Scorer,
    texts: Iterable[object],
    aspects: Sequence[Aspect],
    layout: Layout,
    *,
    language: str | None = None,
) -> ResultColumns:
    """A text that is None or no string gets an `error`, and stops nothing."""
    found = dict.fromkeys(aspect.name for aspect in aspects)
    rows: list[dict[str, Any]] = []
    for scored in score_rows(scorer, ReviewFile.of_texts(texts, start=0), aspects, language=language):
        found |= dict.fromkeys(verdict.aspect for verdict in scored.result.aspects)
        check_width(layout, found)
        rows += [cells | {"row": scored.number} for cells in result_cells(layout, scored.result)]
    kinds = ({"row": int} if layout == "long" else {}) | result_columns(layout, list(found))
    cells = {name: [row.get(name) for row in rows] for name in kinds}
    return ResultColumns([row["row"] for row in rows], kinds, cells)
