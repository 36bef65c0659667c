"""Reads Parquet. A cell that Python has no value for is kept as text."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from aspectlite.errors import InputError
from aspectlite.files.sources import MAX_EXPANSION, Source, check_expansion, seekable
from aspectlite.files.table import Row, Table

SMALL_PARQUET_VALUES = 2_000_000


def read_parquet(source: Source) -> Table:
    records = _records(source)
    columns = next(records)
    rows = (
        Row(number, dict(zip(columns, cells, strict=True))) for number, cells in enumerate(records, start=1)
    )
    return Table(columns, rows, nests=True)


def _records(source: Source) -> Iterator[tuple[Any, ...]]:
    """The names of the columns, then each row."""
    import pyarrow
    from pyarrow import parquet

    with seekable(source) as file:
        try:
            # In nanoseconds, Spark's 9999-12-31 would wrap around to 1816.
            table = parquet.ParquetFile(
                file, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
            _check_size(table.metadata, file.seek(0, os.SEEK_END))
            yield tuple(table.schema_arrow.names)
            for batch in table.iter_batches(250, use_threads=False):
                yield from zip(*map(_cells, batch.columns), strict=True)
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError("unreadable_file", f"The file cannot be read as Parquet: {error}") from None


def _check_size(metadata: Any, size: int) -> None:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    check_expansion(sum(chunk.total_uncompressed_size for chunk in chunks), size)
    # A run of nulls or of one value takes no room at all.
    if (values := sum(chunk.num_values for chunk in chunks)) > max(
        SMALL_PARQUET_VALUES, MAX_EXPANSION * size
    ):
        raise InputError(
            "unpacks_too_large",
            f"The file holds {values:,} values in {size:,} bytes. The limit is {SMALL_PARQUET_VALUES:,}, or "
            f"{MAX_EXPANSION} for each byte. Leave out the empty rows and columns.",
        )


def _cells(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_timestamp(column.type) and column.type.unit == "ns":  # Python's times have none
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    try:
        cells = column.to_pylist()
    except (OverflowError, ValueError):
        cells = map(_cell, column)
    return [_decoded(cell) if isinstance(cell, bytes) else cell for cell in cells]


def _cell(scalar: Any) -> object:
    import pyarrow

    try:
        return scalar.as_py()
    except UnicodeError:
        return scalar.as_buffer().to_pybytes() if hasattr(scalar, "as_buffer") else None
    except (OverflowError, ValueError):
        with suppress(pyarrow.ArrowException):
            return scalar.cast(pyarrow.string()).as_py()
        return " ".join(pyarrow.array([scalar]).to_string().split())


def _decoded(cell: bytes) -> str | bytes:
    """Hive and Impala store strings as bytes."""
    try:
        return cell.decode()
    except UnicodeError:
        return cell
