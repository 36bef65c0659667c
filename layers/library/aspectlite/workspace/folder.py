"""The folder that holds one job's files. They are the command line's own, and nothing else is stored."""

import filecmp
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import TypeVar

from filelock import FileLock

from aspectlite.aspects import Aspect, parse_aspects
from aspectlite.errors import InputError
from aspectlite.files.aspect_lists import format_aspects, read_aspects
from aspectlite.files.columns import Columns
from aspectlite.files.scored import open_scored
from aspectlite.files.stamps import Stamp
from aspectlite.files.writing import replacing
from aspectlite.findings.checks import Check, read_checks, write_checks
from aspectlite.text.words import name_key

Value = TypeVar("Value")
Absent = TypeVar("Absent")
Edition = tuple[int, int, int] | None


def edition(path: Path) -> Edition:
    """Differs once a file has been written or replaced."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def watched(path: Path, read: Callable[[Path], Value], absent: Absent) -> Callable[[], Value | Absent]:
    """Gives what the file holds now, whoever wrote it, and reads it only when it has changed."""
    cached = lru_cache(1)(lambda found: read(path) if found else absent)
    return lambda: cached(edition(path))


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.new = self.path / "new"  # exports that wait to be scored
        self.exports = self.path / "exports"
        self.aspects_file = self.path / "aspects.txt"
        self.results = self.path / "scored.csv"
        self.checks_file = self.path / "checks.csv"
        self.model = self.path / "model"
        self._listed = watched(self.aspects_file, _listed, None)
        self.recorded = watched(self.results, _recorded, (None, None))
        self.checks = watched(self.checks_file, read_checks, list[Check]())

    def aspects(self) -> list[Aspect]:
        """Results that came from the command line with no list bring their own."""
        if (listed := self._listed()) is not None:
            return listed
        stamp, _ = self.recorded()
        return list(stamp.aspects) if stamp else []

    def make(self) -> None:
        """Left until there is something to keep: a server that only answers calls needs no folder."""
        self.path.mkdir(0o700, parents=True, exist_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against other tabs and other servers alike."""
        self.make()
        with FileLock(self.path / ".lock"):
            yield

    def waiting(self) -> list[Path]:
        return sorted(path for path in self.new.glob("[!.]*") if path.is_file())

    @contextmanager
    def receiving(self, name: str) -> Iterator[Path]:
        """A draft that becomes a waiting export, once the block has ended well."""
        name = PureWindowsPath(name).name.lstrip(". ")  # which parts a path at either kind of slash
        if not name or not name.isprintable() or len(name.encode()) > 200:
            raise InputError("invalid_name", "The file's name is empty, odd or very long. Rename it.")
        self.make()
        with TemporaryDirectory(prefix=".upload-", dir=self.path) as scratch:
            yield (draft := Path(scratch, name))
            self._move(draft, self.new)

    def remove(self, name: str) -> None:
        for path in self.waiting():
            if path.name == name:
                path.unlink()

    def file_away(self, scored: Sequence[Path]) -> None:
        for path in scored:
            self._move(path, self.exports)

    def _move(self, path: Path, into: Path) -> None:
        """Each week's export may have the same name, so only its very twin is replaced."""
        with self.locked():
            into.mkdir(exist_ok=True)
            places = (into / (f"{number}-{path.name}" if number > 1 else path.name) for number in count(1))
            path.replace(next(to for to in places if not to.exists() or filecmp.cmp(path, to, shallow=False)))

    def add_aspects(self, aspects: Sequence[Aspect]) -> None:
        """One that is listed already stays as it is, unless the new one says more than its name."""
        with self.locked():
            listed = {name_key(aspect.name): aspect for aspect in self.aspects()}
            for aspect in aspects:
                if (key := name_key(aspect.name)) not in listed or aspect != Aspect(aspect.name):
                    listed[key] = aspect
            self._write_aspects(list(listed.values()))

    def change_aspect(self, name: str, changes: dict[str, str] | None) -> None:
        """Only the given fields change, so two tabs can edit one list. With None, the aspect is dropped."""
        with self.locked():
            aspects = list(self.aspects())
            names = [aspect.name for aspect in aspects]
            if name not in names:
                raise InputError("changed_elsewhere", f'"{name}" was renamed or dropped in another tab.')
            place = names.index(name)
            changed = parse_aspects([] if changes is None else [vars(aspects[place]) | changes])
            aspects[place : place + 1] = changed
            if changed and [name_key(one.name) for one in aspects].count(name_key(changed[0].name)) > 1:
                raise InputError("name_taken", f'There is an aspect "{changed[0].name}" already.')
            checks = self.checks()
            self._write_aspects(aspects)
            if changed and checks:  # which hold its name and its definition too
                self.write_checks([_renamed(check, name, changed[0].name) for check in checks])

    def _write_aspects(self, aspects: Sequence[Aspect]) -> None:
        with replacing(self.aspects_file) as draft:
            draft.write_text(format_aspects(parse_aspects(aspects)), encoding="utf-8")

    def write_checks(self, checks: Sequence[Check]) -> None:
        """Within `locked`, and from `checks` as read there."""
        write_checks(self.checks_file, checks, self.aspects(), like=[self.results])


def _listed(path: Path) -> list[Aspect]:
    return read_aspects(path) if path.stat().st_size else []


def _recorded(results: Path) -> tuple[Stamp | None, Columns | None]:
    with open_scored(results) as file:
        return file.stamp, file.columns


def _renamed(check: Check, old: str, new: str) -> Check:
    return replace(check, labels={new if name == old else name: one for name, one in check.labels.items()})
