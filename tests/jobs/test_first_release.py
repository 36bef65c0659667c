"""first_release.json holds two jobs as the first release stored them, and the table that it fetched."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from aspectlite.jobs import control
from aspectlite.jobs.fetching import Results

STORED = json.loads(Path(__file__).with_name("first_release.json").read_bytes())


def restore(stack, without="nothing"):
    for key, content in STORED["bucket"].items():
        if without not in key:
            stack.bucket.write(key, content.encode())
    return {one.state: control.find(stack.bucket, one.job) for one in control.all_jobs(stack.bucket)}


@pytest.mark.parametrize("without", ["nothing", "/parts/"])
def test_a_complete_job_gives_every_cell_that_it_gave(stack, tmp_path, without):
    Results(restore(stack, without)["complete"]).write(tmp_path / "fetched.csv")
    now = csv.DictReader((tmp_path / "fetched.csv").read_text("utf-8-sig").splitlines())
    for row, then in zip(now, csv.DictReader(STORED["fetched"].splitlines()), strict=True):
        assert row.items() >= then.items()


def test_a_failed_job_can_be_retried(stack):
    job = restore(stack)["failed"]
    control.retry(job)
    stack.work()
    assert (job.status().state, job.status().scored, job.status().rejected) == ("complete", 2, 1)


def test_its_command_line_can_retry_a_job(stack):
    job = restore(stack)["failed"]
    job.update(lambda now: replace(now, state="running", ended=None, error=None, retries=1))
    stack.bucket.write(f"incoming/.wake/{job.id}", b"")
    stack.work()
    assert job.status().state == "complete"
