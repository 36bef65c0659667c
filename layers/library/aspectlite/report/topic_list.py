"""Topics as an aspects file, which can tell later whether anyone has edited it."""

import re
from pathlib import Path
from zlib import crc32

from aspectlite.errors import InputError
from aspectlite.files.aspect_lists import format_aspects
from aspectlite.findings.topics import Topics

_SEAL = re.compile(r" \(([0-9a-f]{8})\)$", re.MULTILINE)


def topic_list(topics: Topics) -> str:
    notes = {one.aspect.name: f"reviews: {one.reviews}, complaints: {one.complaints}" for one in topics}
    heading = f"# An aspect on each line, then what it means. Reviews read: {topics.read}"
    lines = "\n" + format_aspects((one.aspect for one in topics), notes)
    return f"{heading} ({_seal(heading + lines)}){lines}"


def refuse_if_edited(path: Path) -> None:
    text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    found = _SEAL.search(text)
    if text.strip() and not (found and found[1] == _seal(_SEAL.sub("", text, count=1))):
        raise InputError(
            "output_edited",
            f"{path} is not a list as `topics` left it. "
            "Choose another name, or give --overwrite to lose the edits.",
        )


def _seal(text: str) -> str:
    return f"{crc32(text.encode()):08x}"
