"""Finds the streams of bytes in what a user names: files, folders, archives and standard input."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from aspectlite.errors import InputError

FORMATS = ("csv", "tsv", "xlsx", "parquet", "json", "jsonl", "txt")
# Reviews pack to between a third and a thirtieth of their size.
MAX_EXPANSION = 200
SMALL_UNPACKED_BYTES = 100_000_000

_SUFFIXES = {name: name for name in FORMATS} | {"ndjson": "jsonl", "tab": "tsv", "pq": "parquet"}
_SUFFIXES |= dict.fromkeys(("xls", "xlsm", "xlsb", "ods"), "xlsx")
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_SIGNATURES = {_ZIP: "xlsx", b"\xd0\xcf\x11\xe0": "xlsx", b"PAR1": "parquet"}
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}

Opener = Callable[[], IO[bytes]]


class Source(NamedTuple):
    name: str  # as notes and results call it; empty for standard input
    open: Opener
    signature: str | None = None  # the binary format that its first bytes show
    is_pipe: bool = False  # then `open` always gives the same stream
    is_found: bool = False  # it lay in a folder or an archive, so it may be about something else
    path: Path | None = None  # the file that holds it


def format_of(name: str | os.PathLike[str]) -> str | None:
    """The one of FORMATS that a file's name or key ends in, if any, before any ".gz"."""
    return _SUFFIXES.get(PurePosixPath(os.fspath(name).lower().removesuffix(".gz")).suffix[1:])


def find_sources(paths: Sequence[str | os.PathLike[str]]) -> list[Source]:
    """In order, with a folder's files by name. "-" is standard input."""
    names = [Path(path).name for path in paths]
    sources: list[Source] = []
    for given, name in zip(paths, names, strict=True):
        path = Path(given)
        if given == "-":
            sources += _of_pipe("", sys.stdin.buffer, Path("/dev/stdin"))
        elif path.is_dir():
            inside = (one.relative_to(path).as_posix() for one in path.rglob("*") if one.is_file())
            for found in _exports(sorted(inside), f"The folder {path}", archives=True):
                shown = found if len(paths) == 1 else (path / found).as_posix()
                sources += (one._replace(is_found=True) for one in _of_file(shown, path / found))
        elif path.is_file():
            sources += _of_file(name if names.count(name) == 1 else path.as_posix(), path)
        else:
            sources += _of_pipe(name, path.open("rb"), None)
    return sources


def unpacked(source: Source) -> list[Source]:
    """What is in the source if it is gzip or zip, else itself. Only a zip archive must be seekable."""
    start = _start(source)
    if start.startswith(_GZIP):
        packed = source.open
        opened = partial(_gunzipped, packed)
        source = source._replace(open=_always(opened()) if source.is_pipe else opened)
    elif start == _ZIP and (members := _members(source)):
        return members
    return [_signed(source)]


def check_expansion(unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > max(SMALL_UNPACKED_BYTES, MAX_EXPANSION * packed_bytes):
        raise InputError(
            "unpacks_too_large",
            f"The file unpacks to over {SMALL_UNPACKED_BYTES // 10**6} MB and over {MAX_EXPANSION} times its "
            "size, which reviews never do. If it is sound, unpack it or save it as CSV.",
        )


def seekable(source: Source) -> IO[bytes]:
    """For the formats that are read from their end."""
    if (file := source.open()).seekable():
        return file
    with file:
        return io.BytesIO(file.read())


def _of_file(name: str, path: Path) -> list[Source]:
    return unpacked(Source(name, lambda: path.open("rb"), path=path))


def _of_pipe(name: str, stream: IO[bytes], path: Path | None) -> list[Source]:
    stream = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    # Behind standard input there may be a file, which an output must neither replace nor expose.
    source = Source(name, _always(stream), is_pipe=True, path=path if path and path.is_file() else None)
    if _start(source) in _SIGNATURES:
        source = source._replace(open=partial(io.BytesIO, stream.read()), is_pipe=False)
    return unpacked(source)


def _always(stream: IO[bytes]) -> Opener:
    return lambda: stream


def peek(source: Source, size: int) -> bytes:
    """As many of a pipe's first bytes as have come, which stay to be read."""
    stream = source.open()
    assert isinstance(stream, io.BufferedReader)
    return stream.peek(size)[:size]


def _start(source: Source) -> bytes:
    if source.is_pipe:
        return peek(source, 4)
    with source.open() as file:
        return file.read(4)


def _signed(source: Source) -> Source:
    if (start := _start(source)) == b"%PDF":
        raise InputError("unreadable_file", "The file is a PDF. Export the reviews as CSV or XLSX.")
    return source._replace(signature=_SIGNATURES.get(start))


def _members(source: Source) -> list[Source]:
    """None for a workbook, which is a zip archive too."""
    with seekable(source) as file:
        try:
            entries = [entry for entry in ZipFile(file).infolist() if not entry.is_dir()]
        except BadZipFile as error:
            raise _damaged(error) from None
        if _WORKBOOK_MEMBERS & {entry.filename for entry in entries}:
            return []
        check_expansion(sum(entry.file_size for entry in entries), file.seek(0, os.SEEK_END))

    def opened(member: str) -> IO[bytes]:
        file = seekable(source)
        try:
            return io.BufferedReader(_Counted(ZipFile(file).open(member), under=file))
        except (BadZipFile, RuntimeError) as error:  # a password, or a rare way of packing
            file.close()
            raise _damaged(error) from None

    names = _exports(
        sorted(entry.filename for entry in entries), f"The archive {source.name}", archives=False
    )
    return [
        _signed(source._replace(name=f"{source.name}/{name}", open=partial(opened, name), is_found=True))
        for name in names
    ]


def _exports(names: list[str], where: str, *, archives: bool) -> list[str]:
    """The names that may hold reviews. Beside other formats, plain text is a readme or a list of aspects."""
    shown = [name for name in names if not any(p.startswith((".", "~$", "__")) for p in name.split("/"))]
    packed = [name for name in shown if name.lower().endswith((".zip", ".gz"))]
    if packed and not archives:
        raise InputError("unreadable_file", f"{where} holds another, {packed[0]}. Unpack the outer one.")
    found = [name for name in shown if format_of(name) not in (None, "txt") or name in packed]
    if found := found or [name for name in shown if format_of(name)] or (shown if len(shown) == 1 else []):
        return found
    raise InputError("no_reviews", f"{where} holds no file that ends in .{', .'.join(FORMATS)}.")


def _gunzipped(open_packed: Opener) -> IO[bytes]:
    packed = _Counted(open_packed())
    return io.BufferedReader(_Counted(gzip.GzipFile(fileobj=packed), under=packed))


class _Counted(io.RawIOBase):
    """A stream that counts its bytes. `under` is the one that it unpacks."""

    def __init__(self, stream: Any, under: Any = None) -> None:
        self._stream, self._under, self.count = stream, under, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self._stream.read(len(buffer))
        except (gzip.BadGzipFile, BadZipFile, EOFError, zlib.error) as error:
            raise _damaged(error) from None
        self.count += len(chunk)
        if isinstance(self._under, _Counted):
            check_expansion(self.count, self._under.count)
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def close(self) -> None:
        for stream in filter(None, (self._stream, self._under)):
            stream.close()
        super().close()


def _damaged(error: Exception) -> InputError:
    return InputError(
        "unreadable_file", f"The file cannot be unpacked ({error}). Download it again, or unpack it."
    )
