"""A job's place in the bucket, its status record, and the tasks that ask for its steps."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from aspectlite.aspects import Aspect, parse_aspects
from aspectlite.cloud.bucket import WORK, Bucket
from aspectlite.errors import AspectliteError, InputError
from aspectlite.files.reviews import Columns

FORMAT_VERSION = 1
JOBS = "jobs/"
STATUS, RESULTS, REJECTED = "status.json", "results.jsonl", "rejected.jsonl"
# A step that was killed comes again after half of this.
STALLED_AFTER = timedelta(hours=1)

# "stalled" is never stored: whatever stalls a job may keep it from writing, too.
State = Literal["splitting", "running", "stalled", "complete", "failed", "cancelled"]


class Task(NamedTuple):
    job: str
    part: int | None = None  # None: merge the parts
    leg: int = 0  # how many calls the step has filled already
    retry: int = 0  # a task from before the job's latest retry is void

    def to_json(self) -> object:
        return {"aspectlite_task": self}


@dataclass(frozen=True)
class Status:
    """docs/jobs.md describes each field."""

    job: str
    input: str
    input_etag: str = ""
    sources: list[str] = field(default_factory=list)
    state: State = "splitting"
    settings: dict[str, Any] | None = None
    columns: dict[str, Any] | None = None
    rows: int | None = None
    parts: int | None = None
    scored: int | None = None
    rejected: int | None = None
    wordless: int | None = None
    failed_parts: list[int] = field(default_factory=list)
    models: list[dict[str, str]] = field(default_factory=list)
    stamps: list[Any] = field(default_factory=list)
    error: dict[str, str] | None = None
    started: str = field(default_factory=lambda: _now())
    ended: str | None = None
    retries: int = 0
    announced: bool = False
    format_version: int = FORMAT_VERSION

    def ending(self, state: State, error: AspectliteError | None = None) -> "Status":
        """A job ends once: one that has ended already stays as it is."""
        if self.ended:
            return self
        return replace(self, state=state, error=error.to_dict() if error else None, ended=_now())

    @property
    def aspects(self) -> tuple[Aspect, ...]:
        return parse_aspects((self.settings or {}).get("aspects"))

    @property
    def input_columns(self) -> Columns:
        return Columns.from_json(self.columns or {})

    def to_json(self) -> bytes:
        return json.dumps(vars(self), indent=2).encode() + b"\n"


@dataclass(frozen=True)
class Job:
    bucket: Bucket
    id: str

    @classmethod
    def named(cls, bucket: Bucket, name: str, identity: object) -> "Job":
        return cls(bucket, id_prefix(name) + hashlib.sha256(repr(identity).encode()).hexdigest()[:12])

    def key(self, name: str) -> str:
        return f"{JOBS}{self.id}/{name}"

    def part_key(self, part: int) -> str:
        return self.key(f"parts/{part:06}")

    def work_key(self, folder: str, part: int | None = None) -> str:
        return f"{WORK}{self.id}/{folder}/{'' if part is None else f'{part:06}'}"

    def read(self, key: str) -> bytes:
        if (content := self.bucket.read(key)) is None:
            raise expired(key)
        return content

    def parts_in(self, folder: str) -> set[int]:
        return {int(name) for name, _ in self.bucket.files(self.work_key(folder))}

    def outstanding(self, status: Status) -> set[int]:
        """The parts that are neither done nor given up."""
        return set(range(status.parts or 0)) - self.parts_in("done") - self.parts_in(failures_folder(status))

    def create(self, status: Status) -> None:
        self.bucket.write_once(self.key(STATUS), status.to_json())

    def exists(self) -> bool:
        return self.bucket.version(self.key(STATUS)) is not None

    def status(self) -> Status:
        return self._parse(self.bucket.read(self.key(STATUS)))

    def update(self, change: Callable[[Status], Status]) -> Status:
        def changed(stored: bytes | None) -> bytes:
            new = change(old := self._parse(stored))
            return stored if stored and new == old else new.to_json()

        return self._parse(self.bucket.update(self.key(STATUS), changed))

    def advance(self, seen: Status, change: Callable[[Status], Status]) -> Status:
        """Records a step's outcome, unless the job has moved on since the step saw it."""
        stage = seen.state, seen.retries
        return self.update(lambda now: change(now) if (now.state, now.retries) == stage else now)

    def _parse(self, stored: bytes | None) -> Status:
        if stored is None:
            raise InputError(
                "unknown_job", f"The bucket {self.bucket.name} has no job {self.id!a}, or no longer."
            )
        record = json.loads(stored)
        if record["format_version"] > FORMAT_VERSION:
            raise AspectliteError("job_too_new", f"A later release made {self.id}. Upgrade aspectlite.")
        return Status(**{known.name: record[known.name] for known in fields(Status) if known.name in record})


def id_prefix(name: str) -> str:
    stem = re.sub(r"[^A-Za-z0-9]+", "-", PurePosixPath(name).stem)[:40].strip("-")
    return f"{stem or 'job'}-"


def failures_folder(status: Status) -> str:
    """Each retry starts with an empty one, so nothing has to be deleted."""
    return f"failed-{status.retries}"


def expired(key: str) -> InputError:
    return InputError("job_expired", f"{key} has expired or was deleted. Submit the file again.")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
