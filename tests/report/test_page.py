"""The report, made by the command and read in Chromium."""

import random
from collections import Counter
from datetime import date, timedelta

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from aspectlite.cli import main
from aspectlite.findings.find import find
from aspectlite.report.page import render
from tests.findings import made
from tests.findings.made import line

HOSTILE = '<script>alert(1)</script><img src="http://example.invalid/x" onerror="alert(2)">'
NOTICE = {"code": "other_language", "message": "It looks French."}


def reviews(count):
    """Complaints about the battery rise in version 2.10, and cost two stars."""
    chance = random.Random(0)
    for number in range(count):
        is_new = number > 0.75 * count
        labels = {
            "screen": chance.choices(["positive", "neutral", "mixed", "not_mentioned"], [6, 1, 1, 2])[0],
            "battery": "negative" if chance.random() < (0.6 if is_new else 0.15) else "not_mentioned",
            "price": "not_mentioned",
        }
        yield line(
            f"Remarkable review {number}. " + "It goes on. " * chance.randrange(60),
            labels,
            Date=f"{date(2025, 1, 1) + timedelta(360 * number // count):%d/%m/%Y}",
            Stars=3 if labels["battery"] == "negative" else 5,
            Version="2.10" if is_new else "2.9",
        )


def report(folder, lines, *options):
    made.report(folder, lines, *options)
    return folder / "scored.html"


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return report(tmp_path_factory.mktemp("report"), reviews(400), "--by", "version").as_uri()


def test_many_reviews_make_a_small_page_with_the_right_counts(page, tmp_path):
    lines = list(reviews(10_000))
    (path := tmp_path / "page.html").write_text(render(find(made.gathered(lines)), "Many"))
    assert path.stat().st_size < 500_000
    counted = Counter((verdict["aspect"], verdict["label"]) for one in lines for verdict in one["aspects"])
    page.goto(path.as_uri())
    expect(page.locator(".ranking tbody a")).to_have_text(["battery", "screen", "price"])
    for rank, name in enumerate(["battery", "screen"], start=1):
        for row in page.locator(f"#aspect-{rank} .verdicts tbody tr").all():
            label, shown = (cell.strip() for cell in row.locator("th, td").all_text_contents()[:2])
            assert shown == f"{counted.pop((name, label.lower()), 0):,}"
    assert {label for _, label in counted} == {"not_mentioned"}


def test_the_trend_the_comparison_and_the_rating(page, usual):
    page.goto(usual)
    battery = page.locator("#aspect-1")
    expect(battery.locator(".trend h3")).to_contain_text("rising")
    expect(battery.locator(".comparison tbody th")).to_have_text(["2.9", "2.10"])
    expect(battery.locator(".rating")).to_contain_text("complain average 3.0; all others 5.0")
    expect(page.locator("#aspect-2 blockquote mark").first).to_have_text("Remarkable")
    expect(page.locator("#new tbody tr").first).to_contain_text("rising")
    expect(page.locator(".grid thead th")).to_have_text(["Aspect", "2.9", "2.10"])


def test_of_many_groups_those_with_most_complaints_are_shown_and_the_rest_pooled(page):
    lines = [line("Bad", {"lid": "negative" if n >= 18 else "positive"}, shop=str(n)) for n in range(30)]
    page.set_content(render(find(made.gathered(lines, by=("shop",))), "Shops"))
    expect(page.locator(".comparison tbody th")).to_have_text([*map(str, range(18, 30)), "all others"])
    expect(page.locator(".grid td").last).to_contain_text("0 of 6")


def test_the_header_has_the_first_and_last_reviews_dates(page, tmp_path):
    lines = [line("Bad", {"lid": "negative"}, date=made.day(number)) for number in range(45)]
    page.goto(report(tmp_path, lines).as_uri())
    expect(page.locator(".trend h3")).to_contain_text("by week")
    expect(page.locator(".source")).to_contain_text("1 Jan 2025 to 14 Feb 2025")


def test_an_issue_opens_onto_its_reviews_and_a_missed_theme_is_offered(page, tmp_path):
    page.goto(report(tmp_path, made.app_reviews()).as_uri())
    expect(page.locator(".summary .first")).to_contain_text("code")
    expect(page.locator("#aspect-1 .issue summary b")).to_have_text(["32", "18", "1"])
    page.locator("#aspect-1 .issue summary").first.click()
    expect(page.locator("#aspect-1 .issue[open] li")).to_have_count(32)
    expect(page.locator("#missed pre")).to_contain_text("ads")


def test_a_back_link_leaves_the_pane_as_it_is(page, usual):
    page.goto(f"{usual}#aspect-2")
    page.locator("#aspect-2 .back").click()
    expect(page.locator("#row-2")).to_be_in_viewport()
    expect(page.locator(".aspect:visible h2")).to_have_text("screen")


def test_a_server_can_link_each_figure_to_its_reviews(page):
    findings = find(made.gathered(reviews(60), by=("Version",)))
    page.set_content(render(findings, "Linked", link=lambda figure: f"/reviews/{figure.id}"))
    link = page.locator("#row-1 a.figure")
    assert findings.figures[link.get_attribute("href").split("/")[-1]] is findings.aspects[0].complaints


def test_filler_is_not_listed_as_common_evidence(page, tmp_path):
    texts = ["Very good strap."] * 5 + ["Sturdy strap."] * 2
    page.goto(report(tmp_path, (line(text, {"strap": "positive"}) for text in texts)).as_uri())
    expect(page.locator(".phrases bdi")).to_have_text(["sturdy"])


def test_the_keyboard_reaches_an_aspects_reviews(page, usual):
    page.goto(usual)
    expect(page.locator("#aspect-2")).to_be_hidden()
    for _ in range(15):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.matches('#row-2 a')"):
            break
    page.keyboard.press("Enter")
    expect(page.locator("#aspect-2")).to_be_focused()
    # The verdict is written out, so colour is never its only sign.
    expect(page.locator("#aspect-2 .reviews summary").first).to_contain_text("Mixed all:")
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent").startswith("Positive"):
            break
    expect(page.locator(":focus")).to_contain_text("a random sample of 50 of")
    page.keyboard.press("Enter")
    expect(page.locator("#aspect-2 .reviews .positive li").first).to_be_visible()


def test_a_phone_needs_no_sideways_scrolling(page, usual):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{usual}#aspect-1")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_users_text_stays_text(page, tmp_path):
    lines = [
        line(HOSTILE, {HOSTILE: label}, stars=1, **{HOSTILE: HOSTILE})
        for label in ("negative", "not_mentioned")
    ] * 3
    page.goto(report(tmp_path, lines, "--by", HOSTILE, "--title", HOSTILE).as_uri())
    expect(page.locator("script, img")).to_have_count(0)
    expect(page.locator(".reviews li p")).to_have_text([HOSTILE] * 3)


def test_other_languages_and_rejections_are_counted_apart(page, tmp_path):
    lines = [
        line("Bad lid.", {"lid": "negative"}),
        line("Très bon couvercle.", {"lid": "negative"}, warnings=[NOTICE]),
        {"text": "", "error": NOTICE | {"code": "empty_text"}},
        {"text": "", "aspects": [], "warnings": [NOTICE | {"code": "no_words"}]},
    ]
    page.goto(report(tmp_path, lines).as_uri())
    expect(page.locator(".source")).to_contain_text("1 in another language, 1 rejected, 1 with no words")
    expect(page.locator("#row-1")).to_contain_text("1 of 1")


def test_every_format_that_score_writes_gives_the_same_ranking(page, tmp_path, request):
    rankings = set()
    for name in ("a.jsonl", "b.csv", "c.xlsx", "d.parquet"):
        source, scored = request.config.rootpath / "samples/reviews.csv", tmp_path / name
        CliRunner().invoke(main, ["score", str(source), "--aspects", "price,battery", "-o", str(scored)])
        CliRunner().invoke(main, ["report", str(scored), "--by", "product"])
        page.goto(scored.with_suffix(".html").as_uri())
        rankings.add(page.locator(".ranking").inner_text())
    (ranking,) = rankings
    assert "battery" in ranking
