import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectlite.text.clauses import clauses
from aspectlite.text.masking import masked


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("I like the look, but the code never arrives!", ["I like the look", "the code never arrives"]),
        ("Sadly, it is slow and ugly and I gave up", ["Sadly, it is slow and ugly", "I gave up"]),
        ("It cost me 1,000 at 10:30 today", ["It cost me 1,000 at 10:30 today"]),
        ("it will not open.nobody answers my mail", ["it will not open", "nobody answers my mail"]),
        ("?!", []),
    ],
)
def test_clauses(text, wanted):
    assert [text[start:end] for start, end in clauses(text)] == wanted


@given(
    st.lists(st.sampled_from(["but", "the lid", ",", ". ", " ", "\n", "and it", "é", "(", "12"])).map("".join)
)
def test_clauses_are_in_order_and_never_overlap(text):
    ends = [end for clause in clauses(text) for end in clause]
    assert ends == sorted(ends)
    assert all(text[start:end].strip() for start, end in clauses(text))


@pytest.mark.parametrize(
    "private",
    ["ann.lee+x@mail.example.org", "+44 20 7946 0958", "(555) 010-4477", "0911223344", "06.12.34.56.78"],
)
def test_addresses_and_numbers_are_masked_in_place(private):
    assert masked(f"Reach me on {private}.") == f"Reach me on {'•' * len(private)}."


def test_dates_sums_and_versions_are_not():
    text = (
        "On 2025-01-31 10:30 and 31/01/2025, version 12.4.1203 took $1,250,000 or 2 000 000 @ 5 in 2019-2024."
    )
    assert masked(text) == text
