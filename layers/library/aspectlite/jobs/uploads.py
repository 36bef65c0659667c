"""Which job an object under incoming/ belongs to."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote_plus

from aspectlite.cloud.ahead import map_ahead
from aspectlite.cloud.bucket import Bucket, Version
from aspectlite.errors import InputError
from aspectlite.jobs.job import JOBS, Job, Status, id_prefix
from aspectlite.jobs.settings import is_settings_file

INCOMING = "incoming/"
# An object at ID/RETRY here makes the function take that job up, so the job's owner needs no queue.
WAKE = f"{INCOMING}.wake/"


class Upload(NamedTuple):
    bucket: str
    key: str
    etag: object  # as a notification gives it, if at all: without quotes


def uploads_in(notification: object) -> Iterator[Upload]:
    """S3 form-encodes its keys; EventBridge does not."""
    match notification:
        case {
            "detail-type": "Object Created",
            "detail": {"bucket": {"name": str(bucket)}, "object": {"key": str(key), **more}},
        }:
            yield Upload(bucket, key, more.get("etag"))
        case {"Records": list(records)}:
            for record in records:
                match record:
                    case {
                        "eventName": str(name),
                        "s3": {"bucket": {"name": str(bucket)}, "object": {"key": str(key), **more}},
                    } if name.startswith("ObjectCreated"):
                        yield Upload(bucket, unquote_plus(key), more.get("eTag"))


def is_input(key: str) -> bool:
    """Not a folder or settings, nor what tools leave beside their files, such as _SUCCESS and .crc files."""
    path = PurePosixPath(key)
    is_marker = path.name.startswith(".") or (path.name.startswith("_") and not path.suffix)
    is_folder = key.endswith(("/", "_$folder$"))
    is_passing = key.startswith(WAKE) or "_temporary" in path.parts
    return key.startswith(INCOMING) and not (is_marker or is_folder or is_passing or is_settings_file(key))


def job_of_file(bucket: Bucket, key: str, version: Version) -> tuple[Job, Status]:
    """The job for this upload of the file, and its first status."""
    job = Job.named(bucket, key, (key, version.etag, version.modified.isoformat(), version.size))
    return job, Status(job.id, key, version.etag)


def jobs_of(bucket: Bucket, upload: Upload) -> Iterator[tuple[Job, int]]:
    """The jobs that a new object calls for, made if need be, each with the retry that is meant."""
    key = upload.key
    if key.startswith(WAKE):
        name, _, retry = key.removeprefix(WAKE).partition("/")
        if (job := Job(bucket, name)).exists():
            yield job, int(retry) if retry.isdecimal() else job.status().retries
    elif is_input(key):
        version, etag = bucket.version(key), f'"{upload.etag}"'
        if upload.etag and (version is None or version.etag != etag):
            yield _job_of_lost_file(bucket, key, etag), 0
        if version:
            job, first = job_of_file(bucket, key, version)
            job.create(first)
            yield job, 0


def _job_of_lost_file(bucket: Bucket, key: str, etag: str) -> Job:
    """The one that it had, if this notification is only late. Else a failed one, to say what happened."""
    earlier = (Job(bucket, name) for name in bucket.folders(JOBS + id_prefix(key)))
    for status in map_ahead(lambda job: job.status() if job.exists() else None, earlier, 16):
        if status and (status.input, status.input_etag) == (key, etag):
            return Job(bucket, status.job)
    job = Job.named(bucket, key, (key, etag))
    job.create(Status(job.id, key, etag).ending("failed", input_gone()))
    return job


def input_gone() -> InputError:
    return InputError("input_gone", "The file was replaced or deleted before it was read. Upload it again.")
