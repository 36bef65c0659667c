import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectlite import Aspect, InputError
from aspectlite.files.aspect_lists import format_aspects, read_aspects

EXPECTED = [Aspect("battery", ("battery life", "charge")), Aspect("C#"), Aspect("16:9 screen")]


@pytest.mark.parametrize(
    "content",
    [
        "battery: battery life, charge\nC#\n16:9 screen",
        "\ufeff# Ours\r\n\r\n battery :battery life;charge,  # 12 reviews\r\nC#, 16:9 screen\r\n",
        "aspects:\n  - battery: battery life\n  - C#\n  - battery: charge\n  - 16:9 screen\n",
        '{"battery": ["battery life", "charge"], "C#": [], "16:9 screen": null}',
    ],
)
def test_a_file_as_people_type_it(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content.encode())
    assert read_aspects(tmp_path / "a.txt") == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"price\na, b: c", "line 2"),
        (b"# nothing", "names no aspect"),
        (b"[1]", "must be a string"),
        (b"caf\xe9", "UTF-8"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"a.txt.*{message}"):
        read_aspects(tmp_path / "a.txt")


def test_descriptions_and_literal_aspects(tmp_path):
    (tmp_path / "a.txt").write_text(
        "LOG-4 = shipping, late: or lost # ours\npremium: Zento plan [Literal]\nA=B\n"
    )
    assert read_aspects(tmp_path / "a.txt") == [
        Aspect("LOG-4", description="shipping, late: or lost"),
        Aspect("premium", ("Zento plan",), literal=True),
        Aspect("A=B"),
    ]


PIECES = st.characters(codec="utf-8") | st.sampled_from([*'#,:;" -[\\=', " = ", "[literal]", "aspect"])
WORDS = st.lists(PIECES, max_size=10).map("".join)
NAMES = WORDS.filter(str.strip)
ASPECTS = st.builds(
    Aspect, NAMES, st.lists(NAMES, max_size=3).map(tuple), WORDS.map(str.strip), st.booleans()
)


@given(st.lists(ASPECTS, min_size=1, max_size=4, unique_by=lambda aspect: aspect.name), st.text())
def test_what_is_written_is_read(tmp_path_factory, aspects, note):
    path = tmp_path_factory.mktemp("aspects") / "a.txt"
    path.write_text(format_aspects(aspects, {aspect.name: note for aspect in aspects}), encoding="utf-8")
    assert read_aspects(path) == aspects
