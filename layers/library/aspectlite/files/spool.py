"""Puts rows by in a nameless file, so that going through them twice takes no memory."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = 0

    def put(self, item: object) -> int:
        """Gives the place at which to `get` it. Everything is put before anything is got."""
        place = self._size
        self._size += self._file.write(pickle.dumps(item))
        return place

    def get(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        while self._file.tell() < self._size:
            yield pickle.load(self._file)


@contextmanager
def spooling(folder: Path | None = None) -> Iterator[Spool]:
    with TemporaryFile(dir=folder) as file:
        yield Spool(file)
