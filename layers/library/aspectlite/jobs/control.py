"""What the owner of a job does to it: submit, watch, cancel and retry. All of it needs the bucket alone."""

import pickle
import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from aspectlite.aspects import Aspect
from aspectlite.cloud.ahead import map_ahead
from aspectlite.cloud.bucket import WORK, Bucket
from aspectlite.errors import AspectliteError, InputError
from aspectlite.files.reviews import ReviewFile
from aspectlite.jobs.job import JOBS, STALLED_AFTER, STATUS, Job, Status
from aspectlite.jobs.parts import CALLS_AT_ONCE, Parts, check_size, store_parts
from aspectlite.jobs.uploads import INCOMING, WAKE, is_input, job_of_file

_POLL_SECONDS = 3


class Progress(NamedTuple):
    status: Status
    parts_done: int = 0

    def __str__(self) -> str:
        now = self.status
        if now.error:
            return f"{now.job} failed ({now.error['code']}): {now.error['message']}"
        if now.state == "complete":
            wordless = f", {now.wordless:,} with a rating and no words" if now.wordless else ""
            return f"{now.job} is complete: {now.scored:,} scored, {now.rejected:,} rejected{wordless}."
        done = f": {self.parts_done:,} of {now.parts:,} parts done" if now.parts else ""
        fix = (
            " Nothing has happened for an hour. Unless it waits behind other jobs, the function's log says "
            "why, and `aspectlite job retry` takes it up again."
        )
        return f"{now.job} is {now.state}{done}.{fix * (now.state == 'stalled')}"


def submit(
    bucket: Bucket,
    file: ReviewFile,
    aspects: Sequence[Aspect],
    language: str | None = None,
    other_inputs: Iterable[Path] = (),
) -> Job:
    """Splits the reviews here, with the reader that `score` uses, and uploads nothing of a faulty file."""
    check_size(sum(path.stat().st_size for path in file.paths))
    name, parts = file.paths[0].name if file.paths else "-", Parts(file, len(aspects))
    job = Job.named(bucket, name, secrets.token_hex())
    with TemporaryFile() as spool:
        for part in parts:
            pickle.dump(part, spool)
        if not parts.rows:
            raise InputError("no_reviews", "The input holds no review.")
        spool.seek(0)
        store_parts(job, (pickle.load(spool) for _ in range(parts.count)))
    settings = {"aspects": [aspect.to_json() for aspect in aspects], "language": language}
    sources = [str(path.resolve()) for path in (*file.paths, *other_inputs)]
    job.create(status := parts.running(Status(job.id, name, sources=sources, settings=settings)))
    _wake(job, status)
    return job


def find(bucket: Bucket, name: str) -> Job:
    """The job with this id, or the one for the file with this key under incoming/."""
    key = name.removeprefix(f"s3://{bucket.name}/")
    if not key.startswith(INCOMING):
        return Job(bucket, name)
    if is_input(key) and (version := bucket.version(key)):
        job, first = job_of_file(bucket, key, version)
        if not _is_long_past(version.modified):
            job.create(first)  # the function may not have seen the file yet
        return job
    raise InputError("unknown_job", f"The bucket {bucket.name} has no file of reviews at {key}.")


def progress(job: Job) -> Progress:
    status = job.status()
    if status.state in ("complete", "failed"):
        return Progress(status)
    written = dict(job.bucket.files(f"{WORK}{job.id}/")) | dict(job.bucket.files(job.key(STATUS)))
    if not status.ended and _is_long_past(max(written.values())):
        status = replace(status, state="stalled")
    return Progress(status, sum(name.startswith("done/") for name in written))


def all_jobs(bucket: Bucket) -> list[Status]:
    jobs = (Job(bucket, name) for name in bucket.folders(JOBS))
    found = map_ahead(lambda job: progress(job).status if job.exists() else None, jobs, CALLS_AT_ONCE)
    return sorted(filter(None, found), key=lambda status: status.started)


def wait(job: Job, timeout: float | None = None, watch: Callable[[Progress], None] | None = None) -> Progress:
    """Until the job ends, in whatever way."""
    give_up = time.monotonic() + (float("inf") if timeout is None else timeout)
    while not (now := progress(job)).status.ended:
        if now.status.state == "stalled":
            raise AspectliteError("job_stalled", str(now))
        if (left := give_up - time.monotonic()) <= 0:
            raise AspectliteError("wait_timed_out", f"Stopped waiting, but the job goes on. {now}")
        if watch:
            watch(now)
        time.sleep(min(_POLL_SECONDS, left))
    return now


def cancel(job: Job) -> None:
    status = job.update(lambda now: now.ending("cancelled"))
    if status.state != "cancelled":
        raise InputError("job_ended", f"{job.id} has ended already: it is {status.state}.")
    _wake(job, status)


def retry(job: Job) -> None:
    """Runs again whatever is not done. A job that failed before it was split reads its settings afresh."""

    def reopened(now: Status) -> Status:
        if now.state == "complete":
            raise InputError("job_ended", f"{job.id} is complete, so there is nothing to retry.")
        again = replace(
            now, state="running", error=None, ended=None, announced=False, retries=now.retries + 1
        )
        if now.parts is None:  # while it has not ended, a splitter may be at work with the settings it has
            return replace(again, state="splitting", settings=None if now.ended else now.settings)
        return again

    _wake(job, job.update(reopened))


def _wake(job: Job, status: Status) -> None:
    job.bucket.write(f"{WAKE}{job.id}/{status.retries}", b"")


def _is_long_past(moment: datetime) -> bool:
    return datetime.now(UTC) - moment > STALLED_AFTER
