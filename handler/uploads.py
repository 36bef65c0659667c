"""Notifications of files that landed in the bucket."""

from aspectlite.jobs.uploads import uploads_in
from aspectlite.jobs.worker import Worker
from handler import telemetry
from handler.host import host


def start_jobs(notification: object, attempt: int) -> list[str]:
    worker, started = Worker(host()), []
    for upload in uploads_in(notification):
        if upload.bucket != worker.host.bucket.name:
            telemetry.logger.warning("Ignored a file in another bucket", extra={"bucket": upload.bucket})
        elif job := worker.start(upload, attempt):
            started.append(job)
    return started
