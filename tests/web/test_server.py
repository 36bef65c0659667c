"""The HTTP routes, and the page on which to try a review."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect


def ask(page, server, text, aspects):
    page.goto(f"{server.url}/#try")
    expect(page.locator("#status")).to_contain_text("Scored", timeout=30_000)
    for typed in (text, aspects):
        page.keyboard.press("Control+A")
        page.keyboard.insert_text(typed)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")


def test_callers_at_once_each_get_their_own_answer(server, analyzer):
    texts = [f"Lid number {number} leaks." for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(
            lambda text: server.post("/score", json.dumps({"text": text, "aspects": ["lid"]})), texts
        )
    for text, (status, answer) in zip(texts, answers, strict=True):
        assert (status, answer["results"]) == (200, [analyzer.score(text, ["lid"]).to_dict()])
    assert not server.folder.exists()


def test_a_body_may_come_in_chunks(server):
    assert server.post("/score", iter([b'{"text": ', b'"Good lid."}']))[0] == 200


@pytest.mark.parametrize(
    ("path", "body", "headers", "refusal"),
    [
        ("/score", b"{", {}, (400, "invalid_json")),
        ("/score", b" " * 7_000_000, {}, (413, "request_too_large")),
        ("/scores", b"{}", {}, (404, "not_found")),
        ("/info", b"{}", {}, (405, "method_not_allowed")),
        ("/score", b"{}", {"Host": "shop.example"}, (403, "forbidden_host")),
        ("/score", b"{}", {"Origin": "https://shop.example"}, (403, "forbidden_origin")),
        ("/app/state", b"{}", {"Origin": "null"}, (403, "forbidden_origin")),
        ("/app/state", b"{}", {"Origin": "http://localhost:3000"}, (403, "forbidden_origin")),
    ],
    ids=["json", "size", "route", "method", "host", "origin", "no origin", "neighbour"],
)
def test_refusals(server, path, body, headers, refusal):
    status, answer = server.post(path, body, **headers)
    assert (status, answer["error"]["code"]) == refusal


def test_work_stops_when_its_caller_hangs_up(server):
    def is_working():
        before = ticks()
        time.sleep(0.5)
        return ticks() > before + 2

    def ticks():
        return sum(map(int, Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]))

    # Minutes of work.
    request = {"text": "The lid leaks. " * 13_000, "aspects": [f"part number {n}" for n in range(250)]}
    connection = server.connect()
    connection.request("POST", "/score", json.dumps(request))
    assert any(is_working() for _ in range(20))
    connection.close()
    assert not all(is_working() for _ in range(40))


def test_the_browser_is_opened(serve, tmp_path, tiny_model):
    opener = tmp_path / "opener"
    opener.write_text(f"#!/bin/sh\necho $1 > {tmp_path}/draft && mv {tmp_path}/draft {tmp_path}/opened\n")
    opener.chmod(0o700)
    server = serve("--model", tiny_model, BROWSER=str(opener))
    assert any((tmp_path / "opened").exists() or time.sleep(0.1) for _ in range(200))
    assert (tmp_path / "opened").read_text().strip() == server.url


def test_a_review_is_tried_from_the_keyboard(page, server):
    ask(page, server, "🎉🎉 The lid is great but the handle is flimsy.", "lid\nhandle; warranty")
    expect(page.locator("#verdicts .verdict")).to_have_text(["Positive", "Negative", "Not mentioned"])
    expect(page.locator("#review mark")).to_contain_text(["great", "flimsy"])
    page.locator("#verdicts button").nth(1).press("Enter")
    expect(page.locator("#review mark")).to_contain_text(["flimsy"])
    expect(page.locator("#review mark.positive")).to_have_count(0)


def test_an_answer_never_stays_beside_another_text_and_what_was_typed_lasts(page, server):
    ask(page, server, "The lid is great.", "lid")
    expect(page.locator("#review")).to_have_text("The lid is great.")
    page.locator("#text").fill("The lid is awful.")
    expect(page.locator("#result")).to_be_hidden()
    page.goto(f"{server.url}/info")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.locator("#text")).to_have_value("The lid is awful.")
        expect(page.locator("#verdicts .verdict")).to_have_text(["Negative"])


def test_words_that_back_opposite_verdicts_do_not_look_mixed(page, server):
    def with_opposite_verdicts(route):
        answer = route.fetch().json()
        verdicts = answer["response"]["results"][0]["aspects"]
        verdicts[1:] = [verdicts[0] | {"aspect": "price", "label": "negative"}]
        route.fulfill(json=answer)

    page.route("**/app/try", with_opposite_verdicts)
    ask(page, server, "The lid is great.", "lid")
    expect(page.locator("#review")).to_have_text("The lid is great.")
    expect(page.locator("#review mark").first).to_have_class("shared")
    expect(page.locator("#review .tag")).to_have_class(["tag positive", "tag negative"])


def test_markup_stays_text_even_on_a_phone(page, server):
    hostile = "<img src=x onerror=alert(1)><script>alert(2)</script>" + "w" * 40
    page.set_viewport_size({"width": 360, "height": 700})
    ask(page, server, hostile, hostile)
    expect(page.locator("#review")).to_have_text(hostile)
    expect(page.locator("body img, body script")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    ("text", "aspects", "told"),
    [
        (" ", "lid", "The review is empty."),
        ("Fine.", "lid " * 60, "a name has 239 characters"),
        ("Fine.", "𓀀", "cannot spell"),
    ],
)
def test_an_error_is_worded_for_a_person(page, server, text, aspects, told):
    ask(page, server, text, aspects)
    expect(page.locator("#error")).to_contain_text(told)
    expect(page.locator("#error")).not_to_contain_text('"aspects"')
