"""A job's first step: from its input to its parts."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from aspectlite.errors import InputError
from aspectlite.files.formats import STREAMED_FORMATS, format_of
from aspectlite.files.reviews import read_reviews
from aspectlite.jobs.job import Job, Status
from aspectlite.jobs.parts import MAX_INPUT_BYTES, split
from aspectlite.jobs.settings import aspects_of, read_options_of, read_settings

_UPLOADS_AT_ONCE = 8


def split_input(job: Job, status: Status) -> Status:
    """Streams the input into parts, and sets the job running. A fault in the whole file raises InputError."""
    format = format_of(status.input)
    if format not in STREAMED_FORMATS:
        raise InputError(
            "unknown_format",
            "The function reads .csv, .tsv and .jsonl files. `aspectlite job submit` converts the others.",
        )
    # Kept in the record first: a second splitter must cut the same parts, even if the settings changed.
    found = read_settings(job.bucket, status.input) if status.settings is None else status.settings
    settings = (
        job.update(lambda now: replace(now, settings=found) if now.settings is None else now).settings or {}
    )
    version, stream = job.bucket.version(status.input), job.bucket.open(status.input, status.input_etag)
    if version is None or stream is None:
        raise InputError(
            "input_gone", "The file was replaced or deleted before it was read. Upload it again."
        )
    check_size(version.size)

    file = read_reviews(
        lambda: job.bucket.open(status.input, status.input_etag) or stream,
        status.input,
        read_options_of(settings),
    )
    rows = parts = 0
    with ThreadPoolExecutor(_UPLOADS_AT_ONCE) as pool:
        uploads: deque[Future[None]] = deque()
        for lines in split(file, len(aspects_of(settings))):
            uploads.append(pool.submit(job.bucket.write, job.part_key("parts", parts), b"".join(lines)))
            rows, parts = rows + len(lines), parts + 1
            if len(uploads) > _UPLOADS_AT_ONCE:
                uploads.popleft().result()
        for upload in uploads:
            upload.result()
    columns = file.columns.to_json()
    return job.update(
        lambda now: (
            replace(now, state="running", columns=columns, rows=rows, parts=parts)
            if now.state == "splitting"
            else now
        )
    )


def check_size(size: int) -> None:
    if size > MAX_INPUT_BYTES:
        raise InputError(
            "job_too_large",
            f"The file has {size:,} bytes; the limit is {MAX_INPUT_BYTES:,}. Cut it into several.",
        )
