"""Scores a column of a pandas, polars or Spark DataFrame. None is imported unless the caller uses it."""

from functools import cache
from importlib import import_module
from typing import Any

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspects
from aspectlite.errors import InputError
from aspectlite.files.layouts import LAYOUTS, Layout, layout_for
from aspectlite.files.records import free_names
from aspectlite.runs.to_columns import score_to_columns
from aspectlite.text.language import parse_language


def score_frame(
    frame: Any,
    column: str | None = None,
    aspects: Aspects | None = None,
    *,
    layout: Layout | None = None,
    analyzer: Analyzer | None = None,
    language: str | None = None,
) -> Any:
    """A new DataFrame of the same library: the caller's columns and index, then the results.

    `frame` may be a Series, which needs no `column`. `aspects` are as for `Analyzer.score`; without them,
    they are discovered. `layout` is "wide", with columns for each aspect, or "long", with a row for each
    verdict; without it, wide if aspects are named. A missing or bad text gets an `error` and stops nothing.
    A Spark frame is scored lazily, on its executors.
    """
    library = _library(frame)
    is_pandas, is_spark = (library.__name__ == name for name in ("pandas", "pyspark"))
    if not is_spark and isinstance(frame, library.Series):
        frame = frame.to_frame("text" if frame.name in (None, "") else frame.name)
    if layout not in (None, *LAYOUTS):
        raise InputError("wrong_type", f'layout must be "wide" or "long", not {layout!r}.')
    analyzer, language = analyzer or _default_analyzer(), parse_language(language)
    chosen, named = _text_column(list(frame.columns), column), analyzer.check(aspects)
    layout = layout_for(named, layout)
    if is_spark:
        from aspectlite.engines.spark import score_spark

        return score_spark(frame, chosen, named, layout, analyzer, language)

    missing = frame[chosen].isna() if is_pandas else frame[chosen].is_null()
    texts = (None if gone else text for text, gone in zip(frame[chosen], missing, strict=True))
    positions, kinds, cells = score_to_columns(analyzer, texts, named, layout, language=language)
    renamed = free_names(list(frame.columns), kinds)
    if is_pandas:
        own = frame.iloc[positions].rename(columns=renamed)
        # By position, not by index, whose labels may repeat.
        added = {name: library.Series(cells[name], dtype=_PANDAS[kind]) for name, kind in kinds.items()}
        joined = library.concat([own.reset_index(drop=True), library.DataFrame(added)], axis=1)
        return joined.set_axis(own.index)
    own = frame.select(library.all().gather(library.Series(positions, dtype=int))).rename(renamed)
    return own.hstack(library.DataFrame(cells, schema=kinds))


_PANDAS = {str: "object", float: "float64", int: "int64"}


@cache
def _default_analyzer() -> Analyzer:
    return Analyzer()


def _library(frame: object) -> Any:
    for kind in type(frame).__mro__:
        name = kind.__module__.partition(".")[0]
        is_ours = name in ("pandas", "polars") or kind.__module__.startswith("pyspark.sql")
        if is_ours and kind.__name__ in ("DataFrame", "Series"):
            return import_module(name)
    raise InputError(
        "wrong_type",
        f"frame must be a pandas or polars DataFrame or Series, or a Spark DataFrame, not "
        f"{type(frame).__name__}. Collect a lazy polars frame first; for a list, use Analyzer.score_many.",
    )


def _text_column(columns: list[Any], column: object) -> Any:
    if column is None:
        column = columns[0] if len(columns) == 1 else "text"
    if isinstance(column, list | tuple | dict) and column not in columns:
        raise InputError("wrong_type", "column must be a column's name. Give the aspects as aspects=[...].")
    if columns.count(column) != 1:
        listed = ", ".join(map(repr, columns[:50]))
        raise InputError(
            "unknown_column", f"The frame needs exactly one column {column!r}. Its columns are: {listed}."
        )
    return column
