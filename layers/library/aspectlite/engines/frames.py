"""Scores a column of a pandas or polars DataFrame. Neither library is imported unless the caller uses it."""

from functools import cache
from importlib import import_module
from typing import Any

from aspectlite.analyzer import Analyzer
from aspectlite.aspects import Aspects, parse_aspects
from aspectlite.errors import InputError
from aspectlite.files.layouts import LAYOUTS, Layout, layout_for
from aspectlite.files.records import free_names
from aspectlite.runs.to_columns import score_to_columns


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

    `frame` may be a Series, which needs no `column`. `aspects` are as for
    `Analyzer.score`; without them, they are discovered. `layout` is "wide", with columns for each
    aspect, or "long", with a row for each verdict; without it, wide if aspects are named. A missing or bad
    text gets an `error` and stops nothing.
    """
    library = _library(frame)
    if isinstance(frame, library.Series):
        frame = frame.to_frame("text" if frame.name in (None, "") else frame.name)
    if layout not in (None, *LAYOUTS):
        raise InputError("wrong_type", f'layout must be "wide" or "long", not {layout!r}.')
    is_pandas = library.__name__ == "pandas"
    texts = frame[_text_column(list(frame.columns), column)]
    missing = texts.isna() if is_pandas else texts.is_null()
    named = parse_aspects(aspects)
    positions, kinds, cells = score_to_columns(
        analyzer or _default_analyzer(),
        (None if gone else text for text, gone in zip(texts, missing, strict=True)),
        named,
        layout_for(named, layout),
        language=language,
    )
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
        if name in ("pandas", "polars") and kind.__name__ in ("DataFrame", "Series"):
            return import_module(name)
    raise InputError(
        "wrong_type",
        f"frame must be a pandas or polars DataFrame or Series, not {type(frame).__name__}. Collect a lazy "
        "frame first; for a list, use Analyzer.score_many.",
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
