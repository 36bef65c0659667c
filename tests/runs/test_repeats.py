from itertools import count, islice, repeat

from hypothesis import given
from hypothesis import strategies as st

from aspectlite import Notice, Result
from aspectlite.runs import repeats
from aspectlite.runs.repeats import once_each


def echo(asked, ahead):
    """Answers each review with its own text, having read `ahead` of them, as threads do."""

    def score_many(reviews):
        while batch := list(islice(reviews, ahead)):
            asked.extend(review["text"] for review in batch)
            yield from (Result(review["id"], warnings=(Notice("said", review["text"]),)) for review in batch)

    return score_many


@given(st.lists(st.sampled_from(["a", "b", "c", "d", None])), st.integers(1, 4))
def test_each_text_is_asked_once_and_each_row_keeps_its_id(texts, ahead):
    reviews = [{"id": row, "text": text} if text else Result(row) for row, text in enumerate(texts)]
    asked = []
    results = list(once_each(echo(asked, ahead), reviews))
    assert [(one.id, one.warnings[0].message if one.warnings else None) for one in results] == [
        *enumerate(texts)
    ]
    assert asked == list(dict.fromkeys(filter(None, texts)))


def test_endless_repeats_still_give_results():
    reviews = ({"id": row, "text": text} for row, text in zip(count(), repeat("Good")))
    assert [one.id for one in islice(once_each(echo([], 4), reviews), 5_000)] == list(range(5_000))


def test_the_rare_are_forgotten_and_the_common_kept(monkeypatch):
    monkeypatch.setattr(repeats, "MAX_REMEMBERED_BYTES", 2_000)
    texts = [text for number in range(50) for text in ("Good", f"rare {number}")] + ["rare 0"]
    asked = []
    list(once_each(echo(asked, 1), ({"id": 1, "text": text} for text in texts)))
    assert (asked.count("Good"), asked.count("rare 0")) == (1, 2)
