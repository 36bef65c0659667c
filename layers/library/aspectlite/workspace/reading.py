"""Opens the waiting exports, with what a person chose for their columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from aspectlite.errors import InputError
from aspectlite.files.reviews import Columns, ReadOptions, ReviewFile, open_reviews


@dataclass(frozen=True)
class Chosen:
    """Whatever is not said is taken as it was last time, or else found from the files."""

    texts: Sequence[str] = ()
    rating: str | None = None
    date: str | None = None
    encoding: str | None = None
    no_header: bool = False


@contextmanager
def open_exports(paths: Sequence[Path], chosen: Chosen, earlier: Columns | None) -> Iterator[ReviewFile]:
    options = ReadOptions(chosen.texts, encoding=chosen.encoding, no_header=chosen.no_header)
    if earlier and not chosen.texts:
        options = _as_last_time(paths, options, earlier)
    with open_reviews(paths, options) as file:
        columns = file.columns

        def taken(*names: str | None) -> str | None:
            """An empty name is the choice of none."""
            return next((name for name in names if name == "" or name in columns.names), None)

        rating = taken(chosen.rating, earlier and earlier.rating, columns.rating)
        date = taken(chosen.date, earlier and earlier.date, columns.date)
        yield replace(file, columns=columns._replace(rating=rating, date=date))


def _as_last_time(paths: Sequence[Path], options: ReadOptions, earlier: Columns) -> ReadOptions:
    again = replace(options, text_columns=tuple(earlier.texts))
    with suppress(InputError), open_reviews(paths, again):
        return again
    return options
