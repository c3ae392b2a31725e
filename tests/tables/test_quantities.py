"""Columns whose order must not be lost: scaled numbers, times, measurements and timestamps."""

import random
from datetime import datetime, time, timedelta

import orjson
import polars as pl
import pytest

import gaintree
from gaintree.domain.schema.dates import read_date
from gaintree.errors import InvalidInputError
from gaintree.library import loading
from tests.support.models import answers, fit, limits, text, to_csv
from tests.support.needs import EXAMPLES
from tests.tables.making.savings import INPUTS, parquet, workbook
from tests.tables.test_columns import column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["125K", "70K"], [125_000, 70_000]),
        (["950", "1.5k", "2m", "3bn"], [950, 1500, 2e6, 3e9]),
        (["$2M", "($1B)", "$0"], [2e6, -1e9, 0]),
        (["1,2M", "0,9M"], [1.2e6, 9e5]),
        ([f"{n}m" for n in range(2, 14)], list(range(2, 14))),
        ([f"{n} K" for n in range(280, 292)], list(range(280, 292))),
    ],
)
def test_a_letter_multiplies_a_number_where_it_is_no_unit(cells, values):
    assert column(cells, ";") == ("numeric", values)


@pytest.mark.parametrize("cells", [["1B", "2B", "3B"], ["3M", "6M", "1Y"], ["4K", "8K", "720p"]])
def test_codes_with_such_letters_stay_categories(cells):
    assert column(cells) == ("categorical", cells)


def test_a_model_keeps_the_meaning_that_its_letters_had():
    model = gaintree.fit(INPUTS / "thousands-as-k.csv")
    assert model.export() == "turnover <= 87500: yes (5)\nturnover > 87500: no (5)\n"
    rows = [{"turnover": cell} for cell in ("0.09M", "80K", 90_000)]
    again = gaintree.load(model.export("json"))
    assert [answer.value for answer in again.predict(rows)] == ["no", "yes", "no"]

    document = orjson.loads(model.export("json"))
    del document["features"][-1]["is_scaled"]
    document["features"][-1]["unit"] = "K"
    assert answers(loading.load_foreign(document, limits()), [{"turnover": "90K"}]) == ["yes"]


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (["7:05", "12:30 AM", "1:05:09 pm", "NA"], ["07:05:00", "00:30:00", "13:05:09", None]),
        (["36:00:00", "-0:00:30", "1:23.45"], ["36:00:00", "-00:00:30", "00:01:23.45"]),
        (["1 day, 2:00:00", "-1 days +23:00:00"], ["26:00:00", "-01:00:00"]),
        (["PT7H5M", "P1DT0.5S"], ["07:05:00", "24:00:00.5"]),
    ],
)
def test_times_and_durations_are_ordered(cells, shown):
    assert column(cells) == ("time", shown)


def test_a_time_that_could_be_hours_or_minutes_is_refused():
    with pytest.raises(InvalidInputError, match=r"line 2.*'59:30'.*0:59:30"):
        column(["59:30", "1:02:10"])


@pytest.mark.parametrize(
    "kind", [lambda h, m: time(h, m), lambda h, m: timedelta(0, 3600 * h + 60 * m)]
)
def test_times_give_one_tree_from_every_source(kind):
    rows = [[kind(7 + n // 3, n % 3 * 20), "yes" if n > 5 else "no"] for n in range(12)]
    frame = pl.DataFrame(rows, ["time", "late"], orient="row")
    expected = "time <= 08:50:00: no (6)\ntime > 08:50:00: yes (6)\n"
    for table in (INPUTS / "time-of-day.csv", workbook([frame.columns, *rows]), parquet(frame)):
        assert text(table) == expected
    model = fit(INPUTS / "time-of-day.csv")
    assert answers(model, parquet(frame)) == frame["late"].to_list()
    assert answers(model, [{"time": "8:50"}, {"time": "8:50:01 AM"}]) == ["no", "yes"]
    with pytest.raises(InvalidInputError, match="is not a time"):
        answers(model, [{"time": 9}])


def test_an_export_that_cannot_compare_times_refuses():
    model = gaintree.load(gaintree.fit(INPUTS / "time-of-day.csv").export("json"))
    with pytest.raises(InvalidInputError, match="times in 'time', which the pmml"):
        model.export("pmml")


@pytest.mark.parametrize(
    ("table", "cell"),
    [
        (INPUTS / "detection-limit.csv", "<0.5"),
        (INPUTS / "infinity.csv", "inf"),
        ("x,y / ND,p / ND,p" + "".join(f" / {n}.5,n" for n in range(6)), "ND"),
        ("x,y" + " / <1,p / <2,p / >90,p" * 3 + "".join(f" / {n},n" for n in range(3, 9)), "<1"),
    ],
)
def test_text_among_a_few_measurements_is_refused(table, cell):
    with pytest.raises(InvalidInputError, match=rf"line 2.*'{cell}'.*missing.*categorical"):
        fit(table)


def test_numbers_in_a_run_are_kept_when_nothing_else_is():
    model = fit(INPUTS / "level.csv")
    assert [feature.name for feature in model.features] == ["level"]
    assert answers(model, [{"level": 1}]) < answers(model, [{"level": 10}])


def test_under_auto_an_unseen_number_goes_with_its_neighbours():
    assert answers(fit(INPUTS / "rooms.csv"), [[6], [4.5], [0]]) == ["yes", "yes", "no"]
    assert text(INPUTS / "rooms.csv", algorithm="id3").startswith("rooms = 1")
    assert text(EXAMPLES / "buys-computer.csv").startswith("age = 0")


def timestamps(layout, count):
    chance = random.Random(0)
    moments = [datetime(2024, 1, 1) + timedelta(0, chance.uniform(0, 4e6)) for _ in range(count)]
    return [f"{moment:{layout}}" for moment in moments]


@pytest.mark.parametrize(
    "layout",
    [
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%y %I:%M %p",
        "%b %d, %Y, %I:%M:%S%p",
        "%d.%m.%Y %H:%M:%S,%f",
        "%Y-%m-%dT%H:%M:%S+05:30",
    ],
)
def test_many_timestamps_mean_what_each_means_alone_and_few_are_parsed(layout, monkeypatch):
    cells, parsed = [*timestamps(layout, 3000), "", "NA"], []
    monkeypatch.setattr(
        "gaintree.tables.columns.parsed.read_date", lambda *a: parsed.append(a) or read_date(*a)
    )
    quickly = column(cells)
    assert len(parsed) < 500
    assert column(cells, categorical=["x"])[1][:3000] == cells[:3000]
    monkeypatch.setattr("gaintree.tables.parsing.timestamps.FEWEST_ROWS", 10**9)
    assert quickly == column(cells)
    assert quickly[0] == "date"


def test_many_timestamps_are_scored_and_refused_as_few_are():
    cells = timestamps("%d/%m/%Y %H:%M:%S -0800", 3000)
    model = fit("x,y / 2024-01-20,early / 2024-01-22,late")
    table = to_csv([["x"], *([cell] for cell in cells)])
    assert answers(model, table) == answers(model, [[cell] for cell in cells], date_order="dmy")
    cells[2500] = "31/02/2024 10:11:12"
    with pytest.raises(InvalidInputError, match=r"line 2502.*'31/02/2024 10:11:12' is not a date"):
        column(cells)
