import subprocess
import sys

import pandas
import polars
import pytest

from aspectlite import InputError, score_frame

DATA = {"stars": [5, 3, 1], "review": ["Great zipper, great strap.", None, "Awful zipper."]}
either = pytest.mark.parametrize("library", [pandas, polars], ids=["pandas", "polars"])


@either
def test_wide(library, analyzer):
    frame = library.DataFrame(DATA)
    scored = score_frame(frame, "review", ["zipper"], analyzer=analyzer)
    assert isinstance(scored, library.DataFrame)
    assert list(frame.columns) == ["stars", "review"]
    assert list(scored["stars"]) == [5, 3, 1]
    assert list(scored["zipper_label"]) == ["positive", None, "negative"]
    assert scored["zipper_confidence"].max() > 0.5
    assert scored["error"][1].startswith("empty_text")


@either
def test_discovery_from_a_series_is_long(library, analyzer):
    scored = score_frame(library.DataFrame(DATA)["review"], analyzer=analyzer)
    assert list(scored["row"]) == [0, 0, 1, 2]
    assert list(scored["aspect"]) == ["zipper", "strap", None, "zipper"]
    assert list(scored["review"])[3] == "Awful zipper."


@either
def test_an_empty_frame_has_the_columns(library, analyzer):
    scored = score_frame(library.DataFrame(DATA)[:0], "review", ["zipper"], analyzer=analyzer)
    assert len(scored) == 0
    assert "zipper_label" in scored.columns


@either
def test_other_names_and_a_clashing_column(library, analyzer):
    frame = library.DataFrame({"text": ["The jug is terrible."], "label": ["mine"]})
    scored = score_frame(frame, aspects={"Z40": ["jug"]}, layout="long", analyzer=analyzer)
    assert [scored[name][0] for name in ("input_label", "aspect", "label")] == ["mine", "Z40", "negative"]


def test_a_repeated_index_and_the_types_are_kept():
    frame = pandas.DataFrame(DATA, index=["b", "a", "b"]).astype({"stars": "Int8", "review": "string"})
    scored = score_frame(frame, "review", ["zipper"])
    pandas.testing.assert_frame_equal(scored[["stars", "review"]], frame)
    assert list(scored["zipper_label"]) == ["positive", None, "negative"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((pandas.DataFrame(DATA), "body"), "'stars', 'review'"),
        ((pandas.DataFrame(DATA), "review", "zipper"), "list of names"),
        ((pandas.Series(["Good"]), ["zipper"]), "aspects="),
        ((polars.DataFrame(DATA).lazy(), "review"), "Collect"),
    ],
)
def test_a_wrong_call_names_the_fix(arguments, message):
    with pytest.raises(InputError, match=message):
        score_frame(*arguments)


def test_neither_library_is_needed():
    code = "import sys; from aspectlite import score_frame; print({'pandas', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
