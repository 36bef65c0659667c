"""Turns a stream of bytes into lines of text. The whole of it is in one encoding, or it is refused."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from math import inf

from charset_normalizer import from_bytes

from aspectlite.errors import InputError
from aspectlite.files.sources import Source, peek

MAX_LINE_CHARACTERS = 20_000_000

# What exports come in. Given every encoding, the library takes £ for Ł.
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_MISPLACED = re.compile(r"[a-z](?:[À-ÖØ-ÞŠŒŽŸ]|[³¹¾¿ˆ‡][a-z])")  # as in "doesnÕt" or "by³o"
_CHUNK, _BLOCK, _SAMPLE = 1 << 16, 64, 1 << 16


def settle_encoding(source: Source, given: str | None) -> str:
    """The encoding in which all of the source can be read. A pipe shows only its start in advance."""
    if source.is_pipe:
        return given or _identified(_uncut(peek(source, _SAMPLE)))
    given = given or _identified(_sample(source))
    with _decoded(source, given) as text:
        while text.read(_CHUNK):
            pass
    return given


def read_lines(source: Source, encoding: str, limit: int = MAX_LINE_CHARACTERS) -> Iterator[str]:
    """The lines with their ends, less a byte order mark."""
    with _decoded(source, encoding) as text:
        line = text.readline(limit).removeprefix("\ufeff")
        if line[:40].count("\0") > 2:  # wide characters with no byte order mark, or no text at all
            raise wrong_encoding(f"The file is not in {encoding}.")
        while line:
            if len(line) >= limit - 1:
                raise InputError(
                    "line_too_long",
                    f"A line has over {limit:,} characters. Put one review on a line, or, if the file is one "
                    "JSON document, end its name in .json.",
                )
            yield line
            line = text.readline(limit)


def wrong_encoding(fault: str) -> InputError:
    return InputError(
        "wrong_encoding",
        f'{fault} Save it as UTF-8 ("CSV UTF-8" in Excel), or name its encoding, as in --encoding cp1251.',
    )


@contextmanager
def _decoded(source: Source, encoding: str) -> Iterator[io.TextIOWrapper]:
    with source.open() as file:
        try:
            text = io.TextIOWrapper(file, encoding, newline="")
        except LookupError:
            raise wrong_encoding(f"There is no encoding {encoding!a} to read the file in.") from None
        try:
            yield text
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 30, 0) : error.end + 30].decode(encoding, "replace")
            raise wrong_encoding(f"The file is not all {encoding}: see {near!r}.") from None
        except UnicodeError:
            raise wrong_encoding(f"The file is not in {encoding}.") from None


def _sample(source: Source) -> bytes:
    """The stretches that are not ASCII, since the only accent may be in the last row."""
    with source.open() as file:
        chunks = (chunk for chunk in iter(partial(file.read, _CHUNK), b"") if not chunk.isascii())
        blocks = (chunk[at : at + _BLOCK] for chunk in chunks for at in range(0, len(chunk), _BLOCK))
        sample = b"".join(islice((block for block in blocks if not block.isascii()), _SAMPLE // _BLOCK))
    return sample if len(sample) < _SAMPLE else _uncut(sample)


def _uncut(start: bytes) -> bytes:
    """As far as its last two ASCII bytes, where a character ends in each of the encodings."""
    return b"".join(re.findall(rb"(?s)\A(?:..)*[\0-\x7f]{2}", start))


def _identified(sample: bytes) -> str:
    best = from_bytes(sample, cp_isolation=[*_ENCODINGS], threshold=inf, preemptive_behaviour=False).best()
    if best and best.encoding == "utf_16":
        return "UTF-16"
    # Nearly any bytes pass for Windows-1252, which would garble odd or damaged UTF-8, and other code pages.
    if not sample.decode(errors="ignore").isascii():
        return "UTF-8"
    if best is None or _looks_garbled(sample):
        raise wrong_encoding("The file is in none of UTF-8, UTF-16 and Windows-1252.")
    return _ENCODINGS[best.encoding]


def _looks_garbled(sample: bytes) -> bool:
    """In Windows-1252. Accents come in ones and twos, and no capital or sign stands inside a word."""
    text = sample.decode("cp1252", "replace")
    runs = [run for run in re.findall(r"[^\0-\xa0]+", text) if re.search("[À-ÿ]", run)]
    return 4 * (sum(len(set(run)) > 2 for run in runs) + len(_MISPLACED.findall(text))) > len(runs)
