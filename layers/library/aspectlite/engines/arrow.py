"""Texts out of Arrow and results into it, for the engines that speak it."""

from collections.abc import Sequence

import pyarrow as pa

from aspectlite.aspects import Aspect
from aspectlite.files.layouts import Layout, result_columns

_TYPES = {str: pa.string(), float: pa.float64(), int: pa.int64()}


def result_schema(layout: Layout, aspects: Sequence[Aspect] = ()) -> pa.Schema:
    kinds = result_columns(layout, list(dict.fromkeys(aspect.name for aspect in aspects)))
    return pa.schema([(name, _TYPES[kind]) for name, kind in kinds.items()])


def texts_of(column: pa.Array) -> list[object]:
    """Spark lets any bytes into a string. Those that are not UTF-8 must fail their own row alone."""
    if column.type not in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        return list(column.to_pylist())
    cells = column.cast(pa.large_binary()).to_pylist()
    return [None if cell is None else cell.decode(errors="surrogateescape") for cell in cells]
