"""Descriptions, other names, literal aspects and reviews in parts, on the model that ships."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectlite import Aspect, InputError
from aspectlite.training.own_rows import read_own_rows

LATE = "My parcel turned up three weeks late."
LIST = ["price", "delivery", "customer service", "ease of use", "quality", "packaging", "refunds", "website"]


def labels(analyzer, text, aspects):
    return [verdict.label for verdict in analyzer.score(text, aspects).aspects]


def test_one_complaint_is_one_mention_on_a_whole_list(analyzer):
    assert labels(analyzer, LATE, LIST) == ["not_mentioned", "negative", *["not_mentioned"] * 6]


def test_a_description_gives_a_code_its_meaning(analyzer):
    described = {"name": "LOG-4", "description": "shipping, late or lost parcels"}
    bare, explained = analyzer.score(LATE, ["LOG-4", described]).aspects
    assert (bare.label, explained.label, explained.aspect) == ("not_mentioned", "negative", "LOG-4")


def test_a_literal_aspect_counts_just_where_it_is_spelt(analyzer):
    premium = Aspect("premium", ["Zento plan"], literal=True)
    [spelt] = analyzer.score("I love the zento plan.", [premium]).aspects
    assert (spelt.aspect, spelt.label, spelt.mentions[0].text) == ("premium", "positive", "zento plan")
    [implied] = analyzer.score("The paid tier is a rip-off.", [premium]).aspects
    assert (implied.label, implied.confidence) == ("not_mentioned", 1)


def test_only_other_names_in_the_text_are_asked(analyzer):
    cable = {"cable": ["cord", "wire"]}
    [verdict] = analyzer.score("A wireless set with a flimsy CORD", cable).aspects
    assert (verdict.aspect, verdict.label) == ("cable", "negative")
    assert [mention.text for mention in verdict.mentions] == ["CORD"]
    assert analyzer.score(LATE, cable) == analyzer.score(LATE, ["cable"])


def test_a_name_as_long_as_a_sentence_is_read_to_its_end(analyzer):
    opening = "anything at all that the customer says, kindly or not, in passing or at some length, about "
    late, dear = analyzer.score(LATE, [opening + "late parcels", opening + "high prices"]).aspects
    assert late.scores["not_mentioned"] < dear.scores["not_mentioned"]
    assert analyzer.score(LATE, ["price", opening]).aspects[0] == analyzer.score(LATE, ["price"]).aspects[0]


def test_a_faulty_list_is_refused_before_any_review_is_read(analyzer):
    with pytest.raises(InputError, match="cannot spell"):
        analyzer.score_many([LATE], ["price", "배송"])


def test_a_meaningless_name_finds_nothing(analyzer):
    results = analyzer.score_many([row.text for row in read_own_rows("names")[:100]], ["zxqv", "Q17"])
    assert {verdict.label for result in results for verdict in result.aspects} == {"not_mentioned"}


def test_case_never_matters(analyzer):
    text, names = "Too many ads on Hauptstraße, and the otp never arrives", ["ads", "otp", "price"]
    lower, upper = analyzer.score(text, names), analyzer.score(text.upper(), [*map(str.upper, names)])
    assert [verdict.scores for verdict in lower.aspects] == [verdict.scores for verdict in upper.aspects]
    assert [verdict.label for verdict in upper.aspects] == ["negative", "negative", "not_mentioned"]


@pytest.mark.parametrize("opening", ["\x01", " \x02\x03", "\ufeff\x7f "])
@pytest.mark.parametrize("aspects", [None, ["pizza", "waiter"]])
def test_a_leading_control_character_only_moves_the_offsets(analyzer, opening, aspects):
    def read(text, offset):
        return [
            (verdict.scores, [(at.text, at.start - offset) for at in (*verdict.mentions, *verdict.evidence)])
            for verdict in analyzer.score(text, aspects).aspects
        ]

    text = "The pizza was delicious but the waiter was rude."
    assert read(opening + text, len(opening)) == read(text, 0) != []


def test_mentions_and_verdicts_agree(analyzer):
    rows = read_own_rows("strays")[:60]
    results = analyzer.score_many({"text": row.text, "aspects": row.text.split()[:6]} for row in rows)
    absent = [one for result in results for one in result.aspects if one.label == "not_mentioned"]
    assert absent
    assert not any(verdict.mentions for verdict in absent)


@pytest.mark.parametrize(
    ("heading", "label"),
    [("Cons", "negative"), ("Pros", "positive"), ("What could we do better?", "negative")],
)
def test_a_heading_gives_the_sentiment(analyzer, heading, label):
    [verdict] = analyzer.score([{"column": "Q1", "text": "Parking", "heading": heading}], ["parking"]).aspects
    assert verdict.label == label
    assert [(at.column, at.start, at.end) for at in verdict.mentions] == [("Q1", 0, 7)]


def test_a_heading_is_never_a_mention(analyzer):
    part = {"column": "Q1", "text": "The parking", "heading": "Apart from price, what should we improve?"}
    assert labels(analyzer, [part], ["price", "parking"]) == ["not_mentioned", "negative"]


def test_pros_and_cons_that_disagree_are_mixed(analyzer):
    cells = {"Pros": "Lovely staff at breakfast", "Cons": "Rude staff at the bar"}
    parts = [{"column": name, "text": text, "heading": name} for name, text in cells.items()]
    [verdict] = analyzer.score(parts, ["staff"]).aspects
    assert (verdict.label, [mention.column for mention in verdict.mentions]) == ("mixed", ["Pros", "Cons"])


CELLS = st.lists(st.sampled_from(["great", "lid", "awful", "box", ".", "\n", "😀"]), min_size=1).map(" ".join)


@settings(max_examples=30)
@given(st.lists(st.tuples(CELLS, st.sampled_from(["", "Cons", "The lid?"])), max_size=3), st.booleans())
def test_offsets_index_their_own_part(analyzer, cells, discover):
    parts = [{"column": str(n), "text": text, "heading": heading} for n, (text, heading) in enumerate(cells)]
    parts.append({"column": str(len(parts)), "text": "box"})
    for verdict in analyzer.score(parts, None if discover else ["lid", "lid box"], language="any").aspects:
        for span in (*verdict.mentions, *verdict.evidence):
            assert parts[int(span.column)]["text"][span.start : span.end] == span.text != ""
