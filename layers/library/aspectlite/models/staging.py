"""Writes a model folder whole, or leaves it as it was."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from aspectlite.errors import InputError
from aspectlite.models.folder import MANIFEST, ModelFolder


@contextmanager
def staged(out: Path, *, overwrite: bool) -> Iterator[Path]:
    """A folder to work in. Its files move to `out` only if the work succeeds."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        if not (out / MANIFEST).is_file():
            raise InputError("output_exists", f"{out} exists and is not a model folder. Give a new folder.")
        if not overwrite:
            raise InputError("output_exists", f"{out} holds a model. Give a new folder, or add --overwrite.")
    # On the same disk, where a move is a rename.
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.is_dir())
    with TemporaryDirectory(prefix=".model-", dir=nearest) as staging:
        yield Path(staging)
        out.mkdir(parents=True, exist_ok=True)
        for name in (*ModelFolder.open(staging).manifest.files, MANIFEST):
            shutil.move(Path(staging, name), out / name)
