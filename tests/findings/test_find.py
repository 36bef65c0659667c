import random
from dataclasses import replace

import pytest

from aspectlite import InputError
from aspectlite.findings.encoder import open_encoder
from aspectlite.findings.find import find
from aspectlite.findings.grouping import group
from aspectlite.findings.reader import Clause, Reader
from aspectlite.findings.terms import Product
from aspectlite.findings.themes import find_themes
from aspectlite.report.document import document
from tests.findings.made import ADS, CODES, FACES, app_reviews, day, gathered, line


@pytest.fixture(scope="module")
def reader(analyzer):
    return Reader(analyzer, open_encoder())


@pytest.fixture(scope="module")
def findings(reader):
    return find(gathered(app_reviews()), reader=reader, since="2.10")


def texts(findings, figure):
    return {opinion.review.text for opinion in findings.opinions(figure)}


def test_complaints_are_grouped_by_the_clause_that_carries_them(findings):
    login = findings.aspects[0]
    codes, faces = login.issues
    assert (codes.name in CODES, faces.name in FACES) == (True, True)
    assert [one.count for one in (codes.complaints, faces.complaints, login.ungrouped)] == [32, 18, 1]


def test_a_new_issue_is_told_from_an_old_one(findings):
    login = findings.aspects[0]
    assert [one.change.direction for one in (login, *login.issues)] == ["rising", "new", None]


def test_what_the_list_misses_is_offered_as_an_aspect(findings, analyzer):
    gaps = findings.gaps
    assert (gaps.unexplained.count, gaps.unexplained.total, gaps.bare.count) == (20, 71, 8)
    (ads,) = gaps.themes
    assert texts(findings, ads.complaints) == {f"{said}." for said in ADS}
    assert analyzer.score("Far too many ads.", [ads.aspect]).aspects[0].label == "negative"


def test_most_verdicts_with_no_reason_are_bare_and_a_fault_with_no_noun_is_not(reader):
    bare = ["Worst app ever", "This app is trash", "Horrible", "I hate it", "Totally useless app"]
    faults = [
        "It won't open",
        "So slow",
        "Not working",
        "Keeps freezing",
        "Too expensive",
        "Terrible customer service",
    ]
    clauses, product = [Clause(text) for text in bare + faults], Product(["I use this app."] * 5)
    found = {clause.text for clause in find_themes(clauses, [], product, reader, 5).bare}
    assert found <= set(bare)
    assert len(found) >= 4


def test_with_no_ratings_the_model_tells_who_is_unhappy(reader):
    lines = [{key: value for key, value in one.items() if key != "stars"} for one in app_reviews()[:80]]
    unexplained = find(gathered(lines), reader=reader).gaps.unexplained
    assert (unexplained.count, unexplained.total) == (20, 71)


def test_where_time_allows_only_a_part_to_be_read_the_share_is_of_that_part(reader, monkeypatch):
    monkeypatch.setattr("aspectlite.findings.gaps._CLAUSES_READ", 3)
    lines = [{key: value for key, value in one.items() if key != "stars"} for one in app_reviews()[:71]]
    gaps = find(gathered(lines), reader=reader).gaps
    assert gaps.unexplained.total == gaps.read < 71


def test_without_the_encoder_the_models_own_terms_serve(analyzer):
    findings = find(gathered(app_reviews()), reader=Reader(analyzer, None))
    assert (findings.aspects[0].issues, findings.gaps.themes[0].name) == ([], "ads")


def test_texts_past_the_encoders_allowance_are_placed_by_their_words(reader):
    said = [*CODES, *FACES] * 2 + [
        "so the code never arrives",
        "now it rejects my fingerprint",
        "lovely weather",
    ]
    groups = group(said, reader.encoder, alike=0.4, fewest=3, most_encoded=7)
    assert [[member for member in one.members if member >= 14] for one in groups] == [[14], [15]]


def test_the_order_of_the_rows_changes_nothing(findings, reader):
    lines = [one | {"row": row} for row, one in enumerate(app_reviews(), start=1)]
    random.Random(0).shuffle(lines)
    shuffled = find(gathered(lines), reader=reader, since="2.10")
    assert {key: one.count for key, one in shuffled.figures.items()} == {
        key: one.count for key, one in findings.figures.items()
    }


def test_every_figure_keeps_its_reviews(findings):
    assert all(len(findings.opinions(one)) == one.count <= one.total for one in findings.figures.values())
    plain = document(findings, "")
    codes = plain["aspects"][0]["issues"][0]["complaints"]["reviews"]
    assert [plain["reviews"][index]["row"] for index in codes] == list(range(1, 33))


def test_shuffled_dates_seldom_raise_an_alarm_and_a_doubling_does():
    chance = random.Random(0)
    shares = {f"part {number}": 0.12 / (1 + number) for number in range(12)}

    def made(doubled):
        def label(name, when):
            share = shares[name] * (2 if name == doubled and when >= 75 else 1)
            return "negative" if chance.random() < share else "not_mentioned"

        return gathered(
            line(f"Review {n}", {name: label(name, n % 100) for name in shares}, date=day(n % 100))
            for n in range(1_500)
        )

    reviews, alarms = made(None), 0
    for _ in range(100):
        dates = replace(reviews.dates, values=chance.sample(reviews.dates.values, 1_500))
        alarms += bool(
            find(
                replace(reviews, dates=dates, periods=reviews.periods._replace(labels=[])), since=day(75)
            ).changed
        )
    assert alarms <= 5
    assert [one.name for one in find(made("part 0"), since=day(75)).changed] == ["part 0"]


def test_a_complaint_that_stops_is_gone():
    lines = [line("Bad", {"lid": "negative" if n < 40 else "not_mentioned"}, date=day(n)) for n in range(100)]
    findings = find(gathered(lines), since=day(50))
    assert (findings.aspects[0].change.direction, findings.alarms) == ("gone", [])


@pytest.mark.parametrize("since", ["2025-03-12", "12 March 2025", "30d", "2.10", "v2.10", "2.9.5"])
def test_since_takes_a_date_some_days_or_a_version(since):
    lines = [
        line("Bad", {"lid": "negative"}, date=day(n), version="2.10" if n >= 70 else "2.9")
        for n in range(100)
    ]
    change = find(gathered(lines), since=since).aspects[0].change
    assert (change.before.total, change.lately.total) == (70, 30)


@pytest.mark.parametrize("since", ["01/02/2025", "soon", "2031-01-01", "1.0"])
def test_a_since_that_parts_nothing_is_refused(since):
    with pytest.raises(InputError, match="--since"):
        find(gathered(app_reviews()), since=since)


def test_an_aspect_added_halfway_is_counted_among_the_reviews_that_were_asked():
    def labels(number):
        return {"lid": "positive"} | (
            {"strap": "negative" if number % 2 else "not_mentioned"} if number >= 200 else {}
        )

    strap = find(gathered(line("Fine", labels(n), date=day(n // 4)) for n in range(400))).aspects[0]
    assert (strap.complaints.count, strap.complaints.total, strap.change.direction) == (100, 200, None)


def test_a_stray_date_is_set_aside():
    lines = [line("Bad", {"lid": "negative"}, date=when) for when in ["2000-06-01", *map(day, range(100))]]
    findings = find(gathered(lines))
    assert (findings.reviews.periods.unit, str(findings.reviews.periods.first)) == ("month", day(0))
    assert findings.notes == ["Reviews dated far from all the others, left out of the trends: 1."]


def test_a_rating_of_0_is_set_aside():
    findings = find(gathered(line("Bad", {"lid": "negative"}, rating=stars) for stars in (0, 0, 2, 4, 5, 1)))
    assert findings.aspects[0].mean_ratings == {"negative": 3}
    assert findings.notes == ['Ratings of 0, taken to mean "none given" and set aside: 2.']


def test_most_praise_looks_at_every_aspect_and_keeps_ties():
    findings = find(gathered([line("So", {"lid": "negative", "cup": "positive", "box": "positive"})]), top=1)
    assert ([one.name for one in findings.aspects], [one.name for one in findings.praised]) == (
        ["lid"],
        ["box", "cup"],
    )


def test_discovered_plurals_are_one_aspect_and_named_ones_are_two():
    lines = [line("Bad battery", {"battery": "negative"})] * 2 + [
        line("Batteries die", {"Batteries": "negative"})
    ]
    (battery,) = find(gathered([*lines, line("Fine", {})])).aspects
    assert (battery.name, battery.complaints.count, battery.complaints.total) == ("battery", 3, 4)
    assert len(find(gathered([line("Bad", {"glass": "negative", "glasses": "not_mentioned"})])).aspects) == 2


def test_two_aspects_that_count_the_same_reviews_overlap():
    def said(is_so):
        return "negative" if is_so else "not_mentioned"

    lines = (
        line("Bad", {"bugs": said(n < 20), "crashes": said(n < 16), "price": said(15 < n < 30)})
        for n in range(50)
    )
    ((one, other, shared),) = find(gathered(lines)).overlaps
    assert (one, other, shared.count, shared.total) == ("bugs", "crashes", 16, 20)
