"""The whole job in a real browser."""

import csv
import json
from datetime import date, timedelta

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from aspectlite.cli import main
from aspectlite.findings.checks import read_checks

SLOW = {"timeout": 60_000}
HOSTILE = "<img src=x onerror=alert(1)>"
TOWNS = ["Leeds", "York", "Bath", "Derby", "Dover", "Hull", "Luton", "Oxford", "Perth", "Wells"]
TEXTS = [
    "The battery is awful, it died on my trip to {}.",
    "The screen is wonderful, even in {} sunshine.",
    "The delivery to {} was terribly late.",
]


def export(path, first_day, texts):
    rows = [
        (
            text,
            "Thank you for writing to us.",
            5 if "wonderful" in text else 1,
            first_day + timedelta(row % 7),
        )
        for row, text in enumerate(texts)
    ]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("Comment", "Reply", "Stars", "Date"), *rows])
    return path


@pytest.fixture
def first_week(tmp_path):
    texts = [text.format(side + town) for side in ("", "East ") for town in TOWNS for text in TEXTS]
    return export(tmp_path / f"{HOSTILE}.csv", date(2025, 3, 3), [*texts, f"The battery is awful {HOSTILE}"])


def labels_in(server):
    return [dict(check.labels) for check in read_checks(server.folder / "checks.csv") if check.labels]


def test_by_mouse_from_an_export_to_next_weeks_news(page, serve, first_week, tmp_path):
    server = serve()
    page.goto(server.url)
    files = page.evaluate_handle(
        "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d }",
        [first_week.name, first_week.read_text()],
    )
    page.locator(".drop").wait_for(**SLOW)
    page.dispatch_event(".drop", "drop", {"dataTransfer": files})
    uses = page.locator("#preview select")
    expect(uses).to_have_count(4, **SLOW)
    assert [one.input_value() for one in uses.all()] == ["text", "rating", "date", ""]
    page.get_by_label("Use of the column Stars").select_option("Not used")
    expect(page.locator("#preview th.rating")).to_have_count(0)
    page.get_by_role("button", name="Next: choose aspects").click()

    page.get_by_role("button", name="Suggest aspects").click()
    expect(page.locator("#suggest-task")).to_contain_text("Aspects added", **SLOW)
    assert page.locator(".aspect").count() > 0
    for left in reversed(range(page.locator(".aspect").count())):
        page.locator(".aspect button").first.click()
        expect(page.locator(".aspect")).to_have_count(left)
    page.get_by_label("Or paste your own").fill(f"battery\nscreen; {HOSTILE}")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".examples").first.locator("li")).to_contain_text(["battery"] * 3, **SLOW)
    page.get_by_label("Name", exact=True).nth(1).fill("display")
    page.get_by_label("Description").nth(1).fill("the screen")
    page.get_by_role("button", name="Score the reviews").click()

    report = page.frame_locator("iframe")
    report.locator('a.figure[title="battery · complaints"]:visible').first.click(**SLOW)
    assert (server.folder / "aspects.txt").read_text().splitlines()[:2] == ["battery", "display = the screen"]
    expect(page.locator("#review-list > li")).to_have_count(21)
    expect(page.locator("#review-list")).to_contain_text(HOSTILE)
    expect(page.locator("#review-list")).not_to_contain_text("rated")
    expect(page.locator("body img")).to_have_count(0)
    for item in page.locator("#review-list > li").all()[:2]:
        item.get_by_role("button", name="Positive").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#reviews [data-saved]")).to_have_text("Undone")
    assert labels_in(server) == [{"battery": "positive"}]
    page.get_by_role("link", name="← Report").click()
    expect(report.locator('a.figure[title="battery · complaints"]').first).to_contain_text("20", **SLOW)
    with page.expect_download() as download:
        page.get_by_role("link", name="digest").click()
    assert "battery" in download.value.path().read_text()

    server.process.kill()
    server = serve()
    texts = [
        f"The screen is dreadful, it cracked in {town} on day {day}." for town in TOWNS for day in (2, 3)
    ]
    page.goto(f"{server.url}/#exports")
    page.locator("#files").set_input_files(
        [first_week, export(tmp_path / "next.csv", date(2025, 3, 10), texts)]
    )
    expect(page.locator("#waiting-files li")).to_have_count(2, **SLOW)
    page.get_by_role("button", name="Score the new reviews").click()
    expect(page.locator("#score-task")).to_contain_text("Scored 20 new reviews", **SLOW)
    expect(report.locator(".summary li", has_text="New since")).to_contain_text("display", **SLOW)
    expect(page.get_by_label("New since")).to_have_value("2025-03-10")


def tab_to(page, target):
    expect(target).to_be_visible(**SLOW)
    for _ in range(80):
        if target.evaluate("(node) => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def activate(page, target):
    tab_to(page, target)
    page.keyboard.press("Enter")


def test_by_keyboard_alone_to_a_taught_model_that_the_commands_can_use(page, serve, first_week):
    server = serve()
    page.goto(server.url)
    with page.expect_file_chooser(**SLOW) as chooser:
        activate(page, page.locator("#files"))
    chooser.value.set_files(first_week)
    activate(page, page.get_by_role("button", name="Next: choose aspects"))
    tab_to(page, page.get_by_label("Or paste your own"))
    page.keyboard.type("battery\nQ7")
    activate(page, page.get_by_role("button", name="Add", exact=True))
    expect(page.locator(".aspect")).to_have_count(2, **SLOW)
    activate(page, page.get_by_role("button", name="Score the reviews"))

    report = page.frame_locator("iframe")
    activate(page, report.locator('a.figure[title="battery · complaints"]:visible').first)
    expect(page.locator("#review-list > li")).to_have_count(21)
    for key in ("ArrowDown", "3", "u"):
        page.keyboard.press(key)
    expect(page.locator("#reviews [data-saved]")).to_have_text("Undone")
    assert labels_in(server) == []

    activate(page, page.get_by_role("link", name="Check and teach"))
    for done in range(50):
        expect(page.locator("#measured")).to_contain_text(f"{done} checked, {50 - done} to go", **SLOW)
        text = page.locator("#question .quote").inner_text()
        if page.locator(".choice:focus-within").get_attribute("aria-label") != "Q7":
            page.keyboard.press("ArrowDown")
        page.keyboard.press("1" if "delivery" in text else "5")
        page.keyboard.press("Enter")
    activate(page, page.get_by_role("button", name="Go on to the least sure"))
    expect(page.locator("#question .choice")).to_have_count(1)
    for key, count in ("4", 1), ("u", 0):
        page.keyboard.press(key)
        expect(page.locator("#corrected")).to_contain_text(f"{count} checked")

    activate(page, page.get_by_role("button", name="Teach", exact=True))
    expect(page.locator("#teaching")).to_contain_text("Taught 1 aspect.", **SLOW)
    expect(page.locator("#teaching tr", has_text="Q7")).to_contain_text("→")
    activate(page, page.locator("#teaching").get_by_role("link", name="See the report"))
    expect(report.locator('a.figure[title="Q7 · complaints"]').first).to_contain_text("20", **SLOW)

    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    folder = server.folder
    again = run("teach", folder / "checks.csv", "--output", folder.parent / "job-taught", "--json")
    assert (
        json.loads(again.stdout)["version"]
        == json.loads((folder / "model/manifest.json").read_text())["version"]
    )
    added = run(
        "score", folder / "exports", "--model", folder / "model", "--output", folder / "scored.csv", "--add"
    )
    assert "Earlier rows kept as they were: 61" in added.stderr
