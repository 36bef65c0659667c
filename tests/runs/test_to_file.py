import csv
import json
from pathlib import Path

import pytest

from aspectlite import Analyzer, Aspect, InputError
from aspectlite.files.reviews import open_reviews
from aspectlite.files.scored import open_scored
from aspectlite.runs.to_file import score_to_file

LID, PRICE = Aspect("lid"), Aspect("price")
FIRST = "Review ID,stars,Title,Review\na,5,Fine,A good lid\nb,1,,A poor lid\nc,3,,\n"
SECOND = "Review ID,stars,Title,Review\nb,1,,A poor lid\nd,2,Dear,\n"
OUTPUTS = [("out.csv", "wide"), ("out.xlsx", "long"), ("out.parquet", "wide"), ("out.jsonl", None)]


class Listening(Analyzer):
    """Notes the last part of each review that reaches the model, with the aspects asked of it."""

    def score_many(self, reviews, aspects=None, **options):
        def noted(review):
            text = review["text"] if isinstance(review["text"], str) else review["text"][-1]["text"]
            self.asked.append(
                (text, *(getattr(one, "name", one) for one in review.get("aspects") or aspects))
            )
            return review

        return super().score_many(map(noted, reviews), aspects, **options)


@pytest.fixture(scope="module")
def tiny(tiny_model):
    return Listening(tiny_model, threads=1, language="any")


@pytest.fixture
def run(tiny, tmp_path, monkeypatch):
    """Gives what the model was asked."""
    monkeypatch.chdir(tmp_path)

    def run(content, aspects=(), output="out.csv", name="in.csv", analyzer=tiny, **options):
        analyzer.asked = []
        if content is None:
            score_to_file(analyzer, None, Path(output), aspects, **options)
        else:
            Path(name).write_text(content)
            with open_reviews(name) as reviews:
                score_to_file(analyzer, reviews, Path(output), aspects, **options)
        return analyzer.asked

    return run


def read(output="out.csv"):
    with open_scored(output) as file:
        return list(file)


def edit(change):
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = change(list(csv.DictReader(file)))
    with Path("out.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize(("output", "layout"), OUTPUTS)
def test_adding_scores_only_what_is_new_and_gives_what_one_run_would(run, output, layout):
    run(FIRST, [LID], output, "1.csv", layout=layout)
    assert run(SECOND, [PRICE], output, "2.csv", add=True) == [
        ("A good lid", "price"),
        ("A poor lid", "price"),
        ("Dear", "lid", "price"),
    ]
    assert run(SECOND, (), output, "2.csv", add=True) == []
    run(FIRST + "d,2,Dear,\n", [LID, PRICE], f"whole-{output}", layout=layout)
    added, whole = read(output), read(f"whole-{output}")
    assert [(row.parts, row.result) for row in added] == [(row.parts, row.result) for row in whole]
    assert [(row.values["source_file"], row.number) for row in added][2:] == [("1.csv", 4), ("2.csv", 3)]


def test_another_definition_or_model_is_scored_again(run):
    run("review\nA good lid\n", [LID, PRICE])
    assert run(None, [Aspect("lid", description="the top")], add=True) == [("A good lid", "lid")]
    with open_scored("out.csv") as file:
        assert file.stamp.aspects == (Aspect("lid", description="the top"), PRICE)
    assert run(None, add=True, analyzer=Listening(threads=1)) == [("A good lid", "lid", "price")]
    assert run(None, [PRICE], add=True, only_listed=True) == [("A good lid", "price")]
    assert [verdict.aspect for verdict in read()[0].result.aspects] == ["price"]


def test_corrections_and_notes_last_through_sorting(run):
    run(FIRST, [LID])
    edit(
        lambda rows: [row | {"lid_label": row["lid_label"] and "mixed", "note": "seen"} for row in rows[::-1]]
    )
    assert run(SECOND, add=True) == [("Dear", "lid")]
    assert [(row.values["note"], row.result.aspects[0].label) for row in read()[1:3]] == [
        ("seen", "mixed")
    ] * 2


def test_a_row_pasted_from_other_results_is_scored_again(run):
    run(FIRST, [LID])
    edit(lambda rows: [rows[0], rows[1] | {"scored_with": "another #0"}])
    assert run(None, add=True) == [("A poor lid", "lid")]


def test_the_first_releases_results_are_scored_again_whole(run):
    Path("out.csv").write_text(
        "Review ID,stars,Title,Review,row,lid_label,lid_confidence,lid_evidence,warnings,error,text_column\n"
        "b,1,,A poor lid,3,negative,0.9,poor,,,Review\n"
    )
    assert run(SECOND, [LID], add=True) == [("A poor lid", "lid"), ("Dear", "lid")]
    assert len(read()) == 2


@pytest.mark.parametrize("output", ["out.csv", "out.json"])
def test_without_ids_or_dates_only_a_file_that_grew_repeats_itself(run, output):
    run("review\nGood\nGood\n", [LID], output)
    run("review\nBad\nGood\nGood\nGood\n", (), output, add=True)
    run("review\nGood\n", (), output, "other.csv", add=True)
    assert [row.text for row in read(output)] == ["Good", "Good", "Bad", "Good", "Good"]


def test_the_first_releases_lines_keep_their_list(run):
    verdict = {
        "aspect": "lid",
        "label": "neutral",
        "confidence": 1,
        "scores": {},
        "mentions": [],
        "evidence": [],
    }
    Path("out.jsonl").write_text(json.dumps({"aspects": [verdict], "text": "Old"}))
    assert run("review\nNew\n", (), "out.jsonl", add=True) == [("Old", "lid"), ("New", "lid")]


@pytest.mark.parametrize(("output", "layout"), OUTPUTS)
def test_nested_and_clashing_cells_match_what_was_written(run, output, layout):
    review = {
        "comment": "Good",
        "date": "2025-01-01T10:00:00Z",
        "by": {"tags": [1.0]},
        "error": 2.50,
        "ok": True,
    }
    run(json.dumps([review]), [LID], output, "1.json", layout=layout)
    assert run(json.dumps([review, review | {"comment": "Bad"}]), (), output, "2.json", add=True) == [
        ("Bad", "lid")
    ]
    assert [float(row.values["input_error"]) for row in read(output)] == [2.5, 2.5]


@pytest.mark.parametrize("body", ["body", "text"])
def test_a_review_with_only_a_title_is_not_added_twice(run, body):
    reviews = json.dumps([{"id": 1, "title": "Meh", body: "It leaks"}, {"id": 2, "title": "Stiff lid"}])
    run(reviews, [LID], "out.jsonl", "in.json")
    assert run(reviews, (), "out.jsonl", "in.json", add=True) == []


def test_dates_and_ratings_may_change_their_names(run):
    run("date,stars,review\n2025-01-01,5,Good\n", [LID])
    run("posted,rating,review\n2025-01-08,1,Bad\n", add=True)
    run("date,stars,review\n2025-01-15,3,Fair\n", add=True)
    assert [(row.values["date"][-2:], row.values["stars"]) for row in read()] == [
        ("01", "5"),
        ("08", "1"),
        ("15", "3"),
    ]


def test_a_text_column_may_change_its_name(run):
    run("date,review\n2025-01-01,Good\n", [LID])
    run("date,comment\n2025-01-08,Bad\n", add=True)
    run("date,comment\n2025-01-15,Fair\n", add=True)
    assert [row.text for row in read()] == ["Good", "Bad", "Fair"]


@pytest.mark.parametrize("add", [False, True])
@pytest.mark.parametrize("content", ["", "stars,review\n", "stars,review\n5,\n", "id,review\n1,\n"])
def test_a_run_that_finds_no_review_leaves_the_results(run, content, add):
    run(FIRST, [LID])
    before = Path("out.csv").read_bytes()
    with pytest.raises(InputError, match="no review"):
        run(content, [LID], add=add)
    assert Path("out.csv").read_bytes() == before
    assert {path.name for path in Path().iterdir()} == {"in.csv", "out.csv"}


def test_nothing_is_more_readable_than_the_input(run):
    def note_modes(done, total):
        modes.append(Path("out.aspectlite-progress").stat().st_mode & 0o777)

    modes = []
    run(FIRST, [LID])
    Path("in.csv").chmod(0o600)
    run(FIRST, [LID], progress=note_modes)
    assert {*modes, Path("out.csv").stat().st_mode & 0o777} == {0o600}


def test_a_second_run_is_refused_and_a_cancelled_one_resumes(run):
    def interfere(done, total):
        with pytest.raises(InputError, match="Another run"):
            run(FIRST, [LID], name="other.csv")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(FIRST, [LID], progress=interfere)
    assert run(FIRST, [LID]) == [("A poor lid", "lid")]


def test_the_aspects_asked_win_over_a_tables_own(run):
    content = "text,aspect\nGood,handle\n"
    assert run(content, [LID]) == [("Good", "lid")]
    assert run(content) == [("Good", "handle")]
    assert run('{"text": "Good", "aspects": ["handle"]}', [LID], name="in.jsonl") == [("Good", "handle")]
