from functools import partial

import pytest

from aspectlite import Analyzer, Aspect, InputError
from aspectlite.files.stamps import Stamp
from aspectlite.runs.journal import open_journal

LID = (Aspect("lid"),)
REVIEWS = ["Great lid.", InputError("invalid_json", "No."), {"id": 3, "text": "Poor lid."}, "Fine lid."]


@pytest.fixture(scope="module")
def tiny(tiny_model):
    return Analyzer(tiny_model)


def reused(folder, analyzer, reviews=REVIEWS, aspects=LID):
    score_many = partial(analyzer.score_many, aspects=aspects)
    with open_journal(folder / "out.csv") as journal:
        results = list(journal.score_many(score_many, reviews, Stamp.of(analyzer.model, aspects)))
    assert results == list(score_many(reviews))
    return journal.reused


def test_results_are_reused_up_to_the_first_change(tmp_path, tiny):
    assert reused(tmp_path, tiny, REVIEWS[:3]) == 0
    assert reused(tmp_path, tiny) == 3
    assert reused(tmp_path, tiny) == 4
    assert reused(tmp_path, tiny, [*REVIEWS[:2], "Edited.", REVIEWS[3]]) == 2


def test_other_aspects_or_another_model_reuse_nothing(tmp_path, tiny, analyzer):
    reused(tmp_path, tiny)
    assert reused(tmp_path, tiny, aspects=[Aspect("price")]) == 0
    assert reused(tmp_path, analyzer, aspects=[Aspect("price")]) == 0


@pytest.mark.parametrize("lost", [1, 20])
def test_a_line_cut_short_is_scored_again(tmp_path, tiny, lost):
    reused(tmp_path, tiny)
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-lost])
    assert reused(tmp_path, tiny) == 3
    assert reused(tmp_path, tiny) == 4
