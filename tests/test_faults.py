"""Faults that users of similar products have met, on the model that ships."""

import json
import shutil
import socket
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from aspectlite import Analyzer, ModelError
from aspectlite.models.folder import DEFAULT_MODEL


def labels(result):
    return [(verdict.aspect, verdict.label) for verdict in result.aspects]


def test_each_aspect_has_its_own_sentiment(analyzer):
    aspects = ["mattress", "frame"]
    result = analyzer.score("The mattress is wonderful but the frame is flimsy.", aspects)
    swapped = analyzer.score("The mattress is flimsy but the frame is wonderful.", aspects)
    assert labels(result) == [("mattress", "positive"), ("frame", "negative")]
    assert labels(swapped) == [("mattress", "negative"), ("frame", "positive")]


def test_the_end_of_a_long_review_is_read(analyzer):
    text = "We took the bus into town. " * 150 + "The shower was filthy."
    result = analyzer.score(text, ["shower"])
    [verdict] = result.aspects
    assert verdict.label == "negative"
    assert [(mention.start, mention.end) for mention in verdict.mentions] == [(4054, 4060)]
    [evidence] = verdict.evidence
    assert "filthy" in text[evidence.start : evidence.end] in "The shower was filthy"
    assert not result.warnings


def test_an_absent_aspect_borrows_no_verdict(analyzer):
    result = analyzer.score("The helmet fits perfectly.", ["helmet", "warranty"])
    assert labels(result) == [("helmet", "positive"), ("warranty", "not_mentioned")]
    assert result.aspects[1].evidence == ()


def test_an_implied_aspect_has_a_verdict_and_no_mention(analyzer):
    [verdict] = analyzer.score("Nine euros for one small juice is robbery.", ["price"]).aspects
    assert (verdict.label, verdict.mentions) == ("negative", ())


def test_an_aspect_is_not_found_inside_another_word(analyzer):
    [verdict] = analyzer.score("The teacher was rude, but the tea was lovely.", ["tea"]).aspects
    assert verdict.label == "positive"
    assert [(one.start, one.end, one.label) for one in verdict.mentions] == [(30, 33, "positive")]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_offsets_index_the_callers_own_string(analyzer, form):
    text = unicodedata.normalize(form, "🎉🎉 Café… the ﬁlter leaks, the lid is great.")
    [verdict] = analyzer.score(text, ["lid"]).aspects
    assert [text[mention.start : mention.end] for mention in verdict.mentions] == ["lid"]
    assert verdict.label == "positive"


def test_empty_texts_keep_their_places(analyzer):
    first, empty, blank, last = analyzer.score_many(["Great zipper.", "", "   ", "Awful zipper."], ["zipper"])
    assert (labels(first), labels(last)) == ([("zipper", "positive")], [("zipper", "negative")])
    assert [(result.error.code, result.aspects) for result in (empty, blank)] == [("empty_text", ())] * 2


def test_batch_mates_change_nothing(analyzer):
    short, long = "The strap is okay.", "The buckle broke on the first day and nobody answered. " * 40
    alone = analyzer.score(short, ["strap"])
    assert next(analyzer.score_many([short, long], ["strap"])) == alone
    assert list(analyzer.score_many([long, short], ["strap"]))[1] == alone


def test_a_hedge_is_less_positive_than_praise(analyzer):
    texts = ["The soup was superb.", "The soup was fine, I suppose."]
    praise, hedge = (result.aspects[0].scores for result in analyzer.score_many(texts, ["soup"]))
    assert sum(praise.values()) == pytest.approx(1, abs=1e-5)
    assert sum(hedge.values()) == pytest.approx(1, abs=1e-5)
    assert hedge["positive"] < praise["positive"] - 0.1


def test_eight_threads_get_the_answers_of_one(tiny_model):
    analyzer = Analyzer(tiny_model)
    questions = [
        ("The fan hums. " * (1 + 70 * (n % 10 == 0)) + str(n), ["fan"] * (n % 3)) for n in range(200)
    ]

    def ask_all(_=None):
        return [analyzer.score(*question) for question in questions]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask_all, range(8))) == [ask_all()] * 8


def test_a_local_model_needs_no_network_and_names_a_missing_file(tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("a socket was opened"))
    folder = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    result = Analyzer(folder).score("Crisp screen.", ["screen"])
    assert json.loads(json.dumps(result.to_dict()))["aspects"][0]["label"] == "positive"
    (folder / "tokenizer.json").unlink()
    with pytest.raises(ModelError, match=r"tokenizer\.json is missing"):
        Analyzer(folder)
