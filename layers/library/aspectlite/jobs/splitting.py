"""An upload's first step: from the file to its parts."""

from dataclasses import replace
from typing import IO

from aspectlite.errors import InputError
from aspectlite.files.formats import is_streamed
from aspectlite.files.reviews import read_reviews
from aspectlite.jobs.job import Job, Status
from aspectlite.jobs.parts import Parts, check_size, store_parts
from aspectlite.jobs.settings import read_options_of, read_settings, settings_keys
from aspectlite.jobs.uploads import input_gone


def split_input(job: Job, seen: Status) -> None:
    """Streams the input into parts, and sets the job running. A fault in the whole file raises InputError."""
    if not is_streamed(seen.input):
        raise InputError(
            "unknown_format",
            "The function reads .csv, .tsv, .json and .jsonl files, each perhaps as .gz. "
            "`aspectlite job submit` takes the others.",
        )
    # Kept in the record first: a second splitter must cut the same parts, even if the settings changed.
    found = read_settings(job.bucket, seen.input) if seen.settings is None else seen.settings
    status = job.advance(seen, lambda now: replace(now, settings=found) if now.settings is None else now)
    if status.settings is None or (status.state, status.retries) != (seen.state, seen.retries):
        return

    def open_input() -> IO[bytes]:
        if stream := job.bucket.open(status.input, status.input_etag):
            return stream
        raise input_gone()

    if version := job.bucket.version(status.input):
        check_size(version.size)
    parts = Parts(
        read_reviews(open_input, status.input, read_options_of(status.settings)), len(status.aspects)
    )
    store_parts(job, parts)
    if parts.rows and status.settings.get("aspects") is None and not parts.has_own_aspects:
        raise InputError(
            "no_aspects",
            f'Neither the file nor its settings name aspects. Put {{"aspects": ["price"]}} in '
            f'{settings_keys(status.input)[0]}, or {{"aspects": []}} to have them discovered, '
            "and run `aspectlite job retry`. Next time, upload the settings first.",
        )
    job.advance(seen, parts.running)
