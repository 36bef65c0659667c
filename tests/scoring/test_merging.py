from aspectlite import Mention, Result, Verdict
from aspectlite.files.aspect_lists import Aspect
from aspectlite.request import MAX_ASPECTS
from aspectlite.scoring.merging import fold_names, names_to_ask


def verdict(name, label, start=None):
    scores = dict.fromkeys(("positive", "negative", "neutral", "not_mentioned"), 0.02) | {label: 0.94}
    mentions = () if start is None else (Mention(name, start, start + len(name), label),)
    return Verdict(name, label, 0.94, scores, mentions)


def folded(*verdicts):
    [one] = fold_names(Result(aspects=verdicts), [[each.aspect for each in verdicts]], 0.8).aspects
    return one


def test_only_other_names_in_the_text_are_asked():
    aspects = [Aspect("cable", ("cord", "wire")), Aspect("price")]
    assert names_to_ask("A wireless set with a short CORD", aspects) == [["cable", "cord"], ["price"]]


def test_other_names_never_take_a_review_past_the_limit():
    aspects = [Aspect(f"name {index}", ("cord",)) for index in range(MAX_ASPECTS - 1)]
    assert sum(map(len, names_to_ask("cord", aspects))) == MAX_ASPECTS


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
