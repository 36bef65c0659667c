"""A job's place in the bucket, and its status record."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any, Literal

from aspectlite.errors import AspectliteError, InputError
from aspectlite.files.reviews import Columns
from aspectlite.jobs.bucket import Bucket, Stored

FORMAT_VERSION = 1
INCOMING = "incoming/"
JOBS = "jobs/"
# An object here makes the function look at the job of that name, so the command line needs no queue.
WAKE = f"{INCOMING}.wake/"
_WRITE_TRIES = 10

State = Literal["splitting", "running", "complete", "failed", "cancelled"]


@dataclass(frozen=True)
class Status:
    """docs/jobs.md describes each field."""

    job: str
    input: str
    input_etag: str
    state: State = "splitting"
    settings: dict[str, Any] | None = None
    columns: dict[str, Any] | None = None
    rows: int | None = None
    parts: int | None = None
    scored: int | None = None
    rejected: int | None = None
    failed_parts: list[int] = field(default_factory=list)
    models: list[dict[str, str]] = field(default_factory=list)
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
    def input_columns(self) -> Columns:
        return Columns(**self.columns or {})

    def to_json(self) -> bytes:
        return json.dumps(vars(self), indent=2).encode() + b"\n"


@dataclass(frozen=True)
class Job:
    bucket: Bucket
    id: str

    @classmethod
    def of_input(cls, bucket: Bucket, key: str) -> "tuple[Job, Status] | None":
        """The job for the file that is now at `key`, and its first status. Each upload is a new job."""
        if (version := bucket.version(key)) is None:
            return None
        stem = re.sub(r"[^A-Za-z0-9]+", "-", PurePosixPath(key).stem)[:40].strip("-") or "job"
        job = cls(bucket, f"{stem}-{hashlib.sha256(repr((key, *version)).encode()).hexdigest()[:12]}")
        return job, Status(job.id, key, version.etag)

    def key(self, name: str) -> str:
        return f"{JOBS}{self.id}/{name}"

    def part_key(self, folder: str, part: int) -> str:
        return self.key(f"{folder}/{part:06}")

    def read_part(self, folder: str, part: int) -> bytes:
        if stored := self.bucket.read(self.part_key(folder, part)):
            return stored.content
        raise InputError("job_expired", f"{self.part_key(folder, part)} has expired. Submit the file again.")

    def parts_in(self, folder: str) -> set[int]:
        return set(map(int, self.bucket.names(self.key(f"{folder}/"))))

    def outstanding(self, status: Status) -> set[int]:
        """The parts that are neither done nor given up."""
        return set(range(status.parts or 0)) - self.parts_in("done") - self.parts_in(failures_folder(status))

    def create(self, status: Status) -> None:
        self.bucket.write_if(self.key("status.json"), status.to_json(), None)

    def exists(self) -> bool:
        return self.bucket.version(self.key("status.json")) is not None

    def status(self) -> Status:
        return self._parse(self._stored())

    def update(self, change: Callable[[Status], Status]) -> Status:
        for _ in range(_WRITE_TRIES):
            stored = self._stored()
            old = self._parse(stored)
            new = change(old)
            if new == old or self.bucket.write_if(self.key("status.json"), new.to_json(), stored.etag):
                return new
        raise AspectliteError("job_busy", f"The status of {self.id} keeps changing. Try again.")

    def _stored(self) -> Stored:
        if stored := self.bucket.read(self.key("status.json")):
            return stored
        raise InputError(
            "unknown_job", f"The bucket {self.bucket.name} has no job {self.id!a}, or no longer."
        )

    def _parse(self, stored: Stored) -> Status:
        record = json.loads(stored.content)
        if record["format_version"] > FORMAT_VERSION:
            raise AspectliteError("job_too_new", f"A later release made {self.id}. Upgrade aspectlite.")
        return Status(**{known.name: record[known.name] for known in fields(Status) if known.name in record})


def failures_folder(status: Status) -> str:
    """Each retry starts with an empty one, so nothing has to be deleted."""
    return f"failed-{status.retries}"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
