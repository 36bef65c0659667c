from aspectlite import Mention, Verdict
from aspectlite.scoring.merging import merged


def verdict(name, label, start=None):
    scores = dict.fromkeys(("positive", "negative", "neutral", "not_mentioned"), 0.02) | {label: 0.94}
    mentions = () if start is None else (Mention(name, start, start + len(name), label),)
    return Verdict(name, label, 0.94, scores, mentions)


def folded(*verdicts):
    return merged(verdicts, 0.8)


def test_a_name_in_the_text_outranks_an_implied_one():
    one = folded(verdict("cable", "positive"), verdict("cord", "negative", 4))
    assert (one.aspect, one.label, one.confidence) == ("cable", "negative", 0.94)


def test_an_opinion_outranks_a_neutral_mention():
    assert folded(verdict("cable", "neutral", 0), verdict("cord", "negative", 9)).label == "negative"


def test_opposite_opinions_are_mixed():
    one = folded(verdict("cable", "positive", 9), verdict("cord", "negative", 0))
    assert (one.label, [mention.text for mention in one.mentions]) == ("mixed", ["cord", "cable"])


def test_a_name_inside_another_is_one_mention():
    one = folded(verdict("battery", "positive", 0), verdict("battery life", "positive", 0))
    assert [mention.text for mention in one.mentions] == ["battery life"]
