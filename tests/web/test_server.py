import http.client
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def url():
    command = [Path(sys.executable).with_name("aspectlite"), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[2]
        server.terminate()


def post(url, body, **headers):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    connection.request("POST", "/score", body, headers)
    response = connection.getresponse()
    return response.status, json.load(response)


def ask(page, url, text, aspects):
    page.goto(url)
    expect(page.get_by_role("status")).to_contain_text("Scored")
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(text)
    page.keyboard.press("Tab")
    page.keyboard.press("Delete")
    page.keyboard.insert_text(aspects)
    page.keyboard.press("Enter")


def test_callers_at_once_each_get_their_own_answer(url, analyzer):
    texts = [f"Lid number {number} leaks." for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda text: post(url, json.dumps({"text": text, "aspects": ["lid"]})), texts)
    for text, (status, answer) in zip(texts, answers, strict=True):
        assert (status, answer["results"]) == (200, [analyzer.score(text, ["lid"]).to_dict()])


def test_a_body_may_come_in_chunks(url):
    assert post(url, iter([b'{"text": ', b'"Good lid."}']))[0] == 200


@pytest.mark.parametrize(
    ("body", "headers", "refusal"),
    [
        (b"{", {}, (400, "invalid_json")),
        (b" " * 7_000_000, {}, (413, "request_too_large")),
        (b"{}", {"Host": "shop.example"}, (403, "forbidden_host")),
        (b"{}", {"Origin": "https://shop.example"}, (403, "forbidden_origin")),
    ],
    ids=["json", "size", "host", "origin"],
)
def test_refusals(url, body, headers, refusal):
    status, answer = post(url, body, **headers)
    assert (status, answer["error"]["code"]) == refusal


def test_the_page_works_from_the_keyboard_and_names_its_verdicts(page, url):
    ask(page, url, "🎉🎉 The lid is great but the handle is flimsy.", "lid, handle, warranty")
    expect(page.locator("#verdicts .verdict")).to_have_text(["Positive", "Negative", "Not mentioned"])
    expect(page.locator("#review mark")).to_have_text(["great", "flimsy"])
    page.locator("#verdicts button").nth(1).press("Enter")
    expect(page.locator("#review mark")).to_have_text(["flimsy"])


def test_markup_stays_text_even_on_a_phone(page, url):
    hostile = "<img src=x onerror=alert(1)><script>alert(2)</script>" + "w" * 80
    page.set_viewport_size({"width": 360, "height": 700})
    ask(page, url, hostile, hostile)
    expect(page.locator("#review")).to_have_text(hostile)
    expect(page.locator("body img, body script")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_error_is_shown(page, url):
    ask(page, url, " ", "lid")
    expect(page.get_by_role("alert")).to_contain_text("empty")
