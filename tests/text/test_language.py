from pathlib import Path

import pytest

from aspectlite.text.language import other_language

# Short reviews written for this test, each after its language's code.
OTHERS = [
    line.split("\t")[1]
    for line in Path(__file__).with_name("other_languages.tsv").read_text(encoding="utf-8").splitlines()
]


def test_nearly_all_other_languages_are_caught():
    assert sum(other_language(text) is not None for text in OTHERS) >= 0.9 * len(OTHERS)


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "Great!",
        "5/5",
        "👍👍👍",
        "TERRIBLE BATTERY",
        "Nice café latte",
        "Fast delivery",
        "meh...",
        "A++",
    ],
)
def test_short_english_raises_no_alarm(text):
    assert other_language(text) is None


def test_the_expected_language_can_be_another():
    assert other_language("Der Akku ist nach zwei Stunden leer.", "de") is None
    assert other_language("The battery is flat after only two hours of use.", "de") == "en"
