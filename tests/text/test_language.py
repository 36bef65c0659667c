import json
import subprocess
import sys
from pathlib import Path

import pytest

from aspectlite import Analyzer, InputError

# Short reviews written for this test, each after its language's code.
OTHERS = [
    line.split("\t")[1]
    for line in Path(__file__).with_name("other_languages.tsv").read_text(encoding="utf-8").splitlines()
]


FRENCH = "Le service était horrible et la livraison beaucoup trop lente."


@pytest.fixture(scope="module")
def tiny(tiny_model):
    return Analyzer(tiny_model)


def flagged(analyzer, texts, **options):
    errors = [result.error for result in analyzer.score_many(texts, ["price"], **options)]
    return sum(error is not None and error.code == "other_language" for error in errors)


def test_nearly_all_other_languages_are_caught(tiny):
    assert flagged(tiny, OTHERS) >= 0.9 * len(OTHERS)


def test_real_sentences_in_other_languages_are_caught(tiny, shared):
    rows = map(json.loads, (shared / "data/eval/other_languages.jsonl").read_bytes().splitlines())
    texts = [row["text"] for row in rows if len(row["text"].split()) >= 6]
    assert flagged(tiny, texts) >= 0.97 * len(texts)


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
        "Naan, daal and paneer tikka too salty",
        "no no no no no",
        f"(Translated by Google) The service was horrible and the delivery far too slow. (Original) {FRENCH}",
        f"Horrible service, slow delivery, broken box.\n\n{FRENCH}",
    ],
)
def test_english_raises_no_alarm(tiny, text):
    assert flagged(tiny, [text]) == 0


def test_an_english_title_does_not_pass_a_french_review(tiny):
    assert flagged(tiny, [f"Very bad\n{FRENCH} {FRENCH}"]) == 1


def test_the_expected_language_can_be_another_or_any(tiny, tiny_model):
    english = "The battery is flat after only two hours of use."
    assert (flagged(tiny, [FRENCH], language="fr"), flagged(tiny, [english], language="FR")) == (0, 1)
    assert flagged(Analyzer(tiny_model, language="any"), [FRENCH, english]) == 0
    with pytest.raises(InputError, match="english"):
        Analyzer(tiny_model, language="english")


def test_plain_english_does_not_load_the_identifier():
    code = (
        "import sys, aspectlite; aspectlite.Analyzer().score('Sharp screen, weak battery.', ['screen']); "
        "sys.exit('py3langid' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
