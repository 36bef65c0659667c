"""What the page's routes do to the folder."""

import pytest

from aspectlite.findings.checks import read_checks
from aspectlite.web.views import MAX_UPLOAD_BYTES

EXPORT = "text,notes\n" + "".join(f"The lid leaked on day {day}.,\n" for day in range(80))


@pytest.fixture
def job(serve, tiny_model):
    server = serve("--model", tiny_model)
    server.post("/app/upload?name=export.csv", EXPORT)
    server.call("add_aspects", text="lid, price")
    return server


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file())


def test_two_tabs_and_a_kill_lose_no_correction(job, serve, tiny_model):
    assert job.finish("score")["error"] is job.finish("report")["error"] is None
    other = serve("--model", tiny_model)
    other.finish("report")
    queue = job.call("queue")
    drawn, unsure = queue["sample"][0]["key"], queue["leastSure"][0]["key"]
    job.call("correct", key=unsure, aspect="lid", label="mixed", was=None)
    other.call("correct", key=unsure, aspect="price", label="neutral", was=None)
    other.call("answer", key=drawn, labels={"lid": "negative", "price": "not_mentioned"})
    late = [
        other.call("correct", key=unsure, aspect="lid", label="positive", was=None),
        job.call("answer", key=drawn, labels={"lid": "positive", "price": "positive"}),
    ]
    assert [answer["error"]["code"] for answer in late] == ["changed_elsewhere"] * 2
    other.call("change_aspect", name="price", changes={"description": "cost"})
    job.call("change_aspect", name="price", changes={"name": "value"})
    job.process.kill()
    other.process.kill()

    assert [(one.random, one.labels) for one in read_checks(job.folder / "checks.csv") if one.labels] == [
        (False, {"lid": "mixed", "value": "neutral"}),
        (True, {"lid": "negative", "value": "not_mentioned"}),
    ]
    assert (job.folder / "aspects.txt").read_text() == "lid\nvalue = cost\n"
    assert names_in(job.folder) == ["aspects.txt", "checks.csv", "exports/export.csv", "scored.csv"]
    assert job.folder.stat().st_mode & 0o077 == 0


def test_uploads_stay_in_the_folder_and_within_the_limit(job):
    for name, content in ("..%2F..%5Cexport.csv", "text\nFine.\n"), ("export.csv", EXPORT):
        assert job.post(f"/app/upload?name={name}", content)[0] == 200
    assert job.post("/app/upload?name=..", EXPORT)[1]["error"]["code"] == "invalid_name"
    too_large = job.post(
        "/app/upload?name=large.csv", EXPORT, **{"Content-Length": str(MAX_UPLOAD_BYTES + 1)}
    )
    assert too_large[1]["error"]["code"] == "request_too_large"
    assert names_in(job.folder) == ["aspects.txt", "new/2-export.csv", "new/export.csv"]

    job.post("/app/upload?name=scan.pdf", "%PDF-1.7")
    assert "The file is a PDF" in job.call("preview", chosen={})["fault"]["message"]
    (job.folder / "aspects.txt").write_text("a: b: c")
    assert "line 1" in job.call("state")["faults"][0]


def test_a_cancelled_run_leaves_no_results_and_goes_on(job):
    job.post(
        "/app/upload?name=long.csv", "text\n" + "".join(f"It broke on day {day}.\n" for day in range(3000))
    )
    job.call("start", step="score", chosen={})
    assert job.call("start", step="teach", chosen={})["error"]["code"] == "busy"
    job.call("cancel", step="score")
    while (state := job.call("state"))["tasks"]["score"]["isRunning"]:
        pass
    assert (state["tasks"]["score"]["isCancelled"], state["hasResults"], len(state["waiting"])) == (
        True,
        False,
        2,
    )
    job.call("remove_export", name="long.csv")
    assert job.finish("score")["notes"] == ["Scored 80 reviews."]
