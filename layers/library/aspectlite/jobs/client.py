"""What the owner of a job does: submit, cancel, retry and read it. All of it needs the bucket alone."""

import heapq
import json
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aspectlite.aspects import Aspect
from aspectlite.errors import InputError
from aspectlite.files.formats import is_streamed
from aspectlite.files.records import ScoredRow, from_line, to_json, under_own_names
from aspectlite.files.reviews import Columns, ReadOptions, ReviewFile, ReviewRow, open_reviews
from aspectlite.jobs.bucket import Bucket
from aspectlite.jobs.job import INCOMING, JOBS, WAKE, Job, Status
from aspectlite.jobs.merging import REJECTED, RESULTS
from aspectlite.jobs.settings import READ_OPTIONS, SETTINGS
from aspectlite.jobs.splitting import check_size


def submit(
    bucket: Bucket,
    path: Path,
    aspects: Sequence[Aspect],
    options: ReadOptions,
    tell: Callable[[str], None],
    language: str | None = None,
) -> Job:
    """Opens the file here first, so that a fault in the whole of it shows before anything is uploaded."""
    with open_reviews(path, options) as file, TemporaryDirectory() as scratch:
        settings: dict[str, Any] = {name: getattr(options, name, None) for name in READ_OPTIONS}
        settings["text_column"] = list(options.text_columns) or None
        if not is_streamed(path) or options.format:
            path = Path(scratch, f"{path.stem}.jsonl")
            settings = _convert(file, path, tell)
        check_size(path.stat().st_size)
        settings |= {"aspects": [aspect.to_json() for aspect in aspects], "language": language}
        folder = f"{INCOMING}{secrets.token_hex(6)}/"
        bucket.write(folder + SETTINGS, json.dumps(settings).encode())
        bucket.client.upload_file(str(path), bucket.name, folder + path.name)
    return find(bucket, folder + path.name)


def find(bucket: Bucket, name: str) -> Job:
    """The job with this id, or the one for the file with this key under incoming/."""
    key = name.removeprefix(f"s3://{bucket.name}/")
    if not key.startswith(INCOMING):
        return Job(bucket, name)
    if found := Job.of_input(bucket, key):
        job, first = found
        job.create(first)  # the function may not have seen the file yet
        return job
    raise InputError("unknown_job", f"The bucket {bucket.name} has no file {key}.")


def all_jobs(bucket: Bucket) -> list[Status]:
    jobs = (Job(bucket, name) for name in bucket.names(JOBS))
    return sorted((job.status() for job in jobs if job.exists()), key=lambda status: status.started)


def cancel(job: Job) -> None:
    status = job.update(lambda now: now.ending("cancelled"))
    if status.state != "cancelled":
        raise InputError("job_ended", f"{job.id} has ended already: it is {status.state}.")
    job.bucket.write(WAKE + job.id, b"")


def retry(job: Job) -> None:
    """Runs again whatever is not done. A job that failed before it was split reads its settings afresh."""

    def reopened(now: Status) -> Status:
        if now.state == "complete":
            raise InputError("job_ended", f"{job.id} is complete, so there is nothing to retry.")
        if not now.ended:
            return now
        fresh = Status(now.job, now.input, now.input_etag, started=now.started, retries=now.retries + 1)
        if now.parts is None:
            return fresh
        return replace(
            fresh, state="running", settings=now.settings, columns=now.columns, rows=now.rows, parts=now.parts
        )

    job.update(reopened)
    job.bucket.write(WAKE + job.id, b"")


def scored_rows(job: Job, columns: Columns) -> Iterator[ScoredRow]:
    """The results and the rejections together, in the input's order and with the input's column names."""

    def read(name: str) -> Iterator[ScoredRow]:
        if (file := job.bucket.open(job.key(name))) is None:
            raise InputError("job_expired", f"{job.key(name)} has expired or was deleted.")
        return (under_own_names(from_line(line.pop("row"), line), columns) for line in map(json.loads, file))

    return heapq.merge(read(RESULTS), read(REJECTED), key=lambda row: row.number)


def _convert(file: ReviewFile, path: Path, tell: Callable[[str], None]) -> dict[str, Any]:
    """Writes JSON Lines in which each row keeps its number, and gives the settings that read them."""
    columns = file.columns

    def values(row: ReviewRow) -> dict[str, Any]:
        if isinstance(row.review, InputError):
            tell(f"Row {row.number} will be rejected: {row.review}")
            return row.values | {columns.text: None}
        return row.values

    with path.open("w", encoding="utf-8") as output:
        written = 0
        for row in file:
            output.write("\n" * (row.number - written - 1) + to_json(values(row)) + "\n")
            written = row.number
    named = {"id_column": columns.id, "aspects_column": columns.aspects}
    return {option: name for option, name in named.items() if name in columns.names} | {
        "text_column": list(columns.texts)
    }
