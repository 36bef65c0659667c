from datetime import date

import pytest

from aspectlite.errors import InputError
from aspectlite.files.columns import Columns
from aspectlite.files.dates import read_dates
from aspectlite.files.facets import Candidates, Choices
from aspectlite.files.ratings import read_ratings


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-31",
        "2024/3/31",
        "20240331",
        "2024-03-31T22:15:00Z",
        "2024-03-31 01:00:00+02:00",
        "2024-03-31T23:00:00-07:00",
        "31.03.2024",
        "3/31/24 4:05 PM",
        "31 March 2024",
        "31-Mar-24",
        "Sun, Mar 31, 2024",
        "March 31st, 2024",
        "Reviewed in Canada on March 31, 2024",
        "45382",
        "1711886400",
        "1711886400000",
    ],
)
def test_every_spelling_of_a_day(cell):
    assert read_dates("date", [cell]) == {cell: date(2024, 3, 31)}


def test_what_names_no_day_is_left_out():
    assert read_dates("date", ["3 days ago", "n/a", "1970-01-01", "5", "99/99/2024"]) == {}


def test_other_dates_settle_the_order():
    assert read_dates("date", ["01/02/2024", "13/02/2024"])["01/02/2024"] == date(2024, 2, 1)
    assert read_dates("date", ["01/02/2024", "02/13/2024"])["01/02/2024"] == date(2024, 1, 2)
    assert read_dates("date", ["01/02/2024"], "dmy")["01/02/2024"] == date(2024, 2, 1)


@pytest.mark.parametrize("cells", [["01/02/2024"], ["13/02/2024", "02/13/2024"]])
def test_an_order_that_cannot_be_told_is_asked_for(cells):
    with pytest.raises(InputError, match="--date-order"):
        read_dates("date", cells)


@pytest.mark.parametrize(
    "cell", ["4", "4.0", "4,0", "4.00E+00", "4 stars", "4/5", "4.0 out of 5 stars", "★★★★☆"]
)
def test_every_spelling_of_a_rating(cell):
    assert read_ratings([cell, "n/a", "#DIV/0!"]) == {cell: 4}


def ratings_in(**cells):
    return Candidates(Columns(tuple(cells)), Choices()).ratings(cells)


@pytest.mark.parametrize(
    ("name", "cells", "values", "top"),
    [
        ("rating", ["FIVE", "Very poor", "good", "Neither satisfied nor dissatisfied"], [5, 1, 4, 3], 5),
        ("recommended", ["Yes", "👎", "True", "Not Recommended"], [1, 0, 1, 0], 1),
        ("score", ["7.5", "10", "4,2"], [7.5, 10, 4.2], 10),
        ("stars", ["0", "4", "0/5"], [None, 4, 0], 5),
        ("NPS", ["0", "9"], [0, 9], 10),
    ],
)
def test_a_rating_on_its_scale(name, cells, values, top):
    column = ratings_in(**{name: cells})
    assert (column.values, column.top, column.set_aside) == (values, top, values.count(None))


def test_never_an_average_or_a_count_of_votes():
    assert ratings_in(Average_Score=["8", "8"], thumbsUp=["3", "0"], hotel_rating=["8.4", "7.9"]) is None
