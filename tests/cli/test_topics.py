import json

import pytest
from click.testing import CliRunner

from aspectlite.cli import main
from aspectlite.files.aspect_lists import read_aspects

TEXTS = [
    *(
        f"{name} {fault}."
        for name in ("Delivery", "Shipping")
        for fault in ("was late", "was very slow", "took too long")
    ),
    *(
        f"This app {fault}."
        for fault in ("won't open", "doesn't open", "will not open at all", "fails to open")
    ),
    *(
        f"The {name} {merit}."
        for name in ("screen", "screens")
        for merit in ("looked gorgeous", "impressed me")
    ),
    "I hate this app.",
    "Worst app ever.",
    "This app is terrible.",
    "Die Lieferung war leider sehr langsam und der Bildschirm ist kaputt angekommen.",
]


@pytest.fixture
def topics(tmp_path):
    def run(*options, texts=TEXTS):
        (tmp_path / "reviews.txt").write_text("\n".join(texts))
        return CliRunner().invoke(
            main, ["topics", str(tmp_path / "reviews.txt"), "-o", str(tmp_path / "topics.txt"), *options]
        )

    return run


def test_topics_join_synonyms_need_no_noun_and_feed_score(topics, tmp_path):
    assert "in another language: 1 of 18" in topics().stderr
    listed = tmp_path / "topics.txt"
    counts = [line.partition("# ")[2] for line in listed.read_text().splitlines()[1:]]
    assert counts == ["reviews: 6, complaints: 6", "reviews: 4, complaints: 4", "reviews: 4, complaints: 0"]
    assert all(aspect.description and "app" not in aspect.name for aspect in read_aspects(listed))

    scored = CliRunner().invoke(main, ["score", str(tmp_path / "reviews.txt"), "--aspects", str(listed)])
    labels = [
        [one["label"] for one in json.loads(scored.stdout.splitlines()[row])["aspects"]] for row in (3, 6)
    ]
    assert labels == [
        ["negative", "not_mentioned", "not_mentioned"],
        ["not_mentioned", "negative", "not_mentioned"],
    ]


def test_an_edited_list_is_replaced_only_with_overwrite(topics, tmp_path):
    listed, few = tmp_path / "topics.txt", TEXTS[:6]
    assert [topics(texts=few).exit_code for _ in range(2)] == [0, 0]
    listed.write_text(edited := listed.read_text() + "price\n")
    assert ("--overwrite" in topics(texts=few).stderr, listed.read_text()) == (True, edited)
    assert (topics("--overwrite", texts=few).exit_code, "price" in listed.read_text()) == (0, False)


def test_with_no_network_the_models_own_terms_are_listed(topics, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
    assert "--encoder" in topics().stderr
    names = {(aspect.name, *aspect.other_names) for aspect in read_aspects(tmp_path / "topics.txt")}
    assert {("delivery",), ("shipping",), ("screen", "screens")} <= names
    assert ("app",) not in names


def test_a_file_with_no_aspects_says_so(topics):
    result = topics(texts=["ok"])
    assert (result.exit_code, "--text-column" in result.stderr) == (1, True)
