"""What is left out takes evidence, and time is found however it is written."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gaintree
from gaintree.domain.schema.dates import date_text, read_date
from gaintree.library.training.screening.groups import groups_of
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.columns.parsed import ParsedColumn
from gaintree.tables.options import ReadOptions
from gaintree.tables.table import Column
from tests.tables.test_structure import labels, panel

INPUTS = Path(__file__).parent / "inputs"
PLAIN_FOLDS = "5-fold cross-validation"


def fit(table, **options):
    """With `cart`, since screening is the same for every algorithm and this one is quickest."""
    if isinstance(table, str):
        table = INPUTS / table
    return gaintree.fit(table, **{"algorithm": "cart"} | options)


def left_out(model):
    return [column["name"] for column in model.ignored]


def scores_in(reason):
    return [float(score) for score in re.findall(r"AUC (\d\.\d\d)", reason)]


def test_a_credit_grade_stays():
    model = fit("sub-grade.csv", algorithm="auto")
    assert (model.ignored, model.evaluation.method) == ([], PLAIN_FOLDS)
    assert model.evaluation.auc > 0.7


@pytest.mark.parametrize(
    ("name", "spelling", "count", "rows"),
    [
        ("store", "Store {}", 40, 1000),
        ("store_id", "S{:03}", 40, 400),
        ("store_id", "S{:03}", 70, 2000),
        ("zip", "Z{}", 150, 5000),
    ],
)
def test_values_that_will_come_again_stay_however_they_are_spelled(name, spelling, count, rows):
    random = np.random.default_rng(0)
    store, x = random.integers(count, size=rows), random.normal(size=rows).round(2)
    y = labels(random, 1.5 * random.normal(size=count)[store])
    model = fit(pd.DataFrame({name: map(spelling.format, store), "x": x, "y": y}))
    assert (model.ignored, model.evaluation.method) == ([], PLAIN_FOLDS)
    assert model.evaluation.auc > 0.7


def test_an_entity_is_left_out_with_both_scores_and_a_way_back():
    model = fit(panel(300))
    reason = model.ignored[0]["reason"]
    with_it, without = scores_in(reason)
    assert with_it > without + 0.1
    assert reason.endswith("To keep it, list it in categorical.")
    assert f"The column 'customer_id' was left out. {reason}" in model.notes


def test_a_few_dozen_numbered_subjects_are_found_without_a_telling_name():
    model = fit(panel(60, "chick", int, sizes=12))
    assert model.evaluation.method == f"{PLAIN_FOLDS}, grouped by chick"


def test_many_values_that_flatter_no_score_do_not_group_the_rows():
    frame = panel(300, "town", "T{}".format)
    frame["y"] = labels(np.random.default_rng(0), frame.x)
    assert fit(frame).evaluation.method == PLAIN_FOLDS


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        (panel(300), {"group": "none"}, []),
        (panel(300), {"ignore": "customer_id"}, ["customer_id"]),
        ("days-iso.csv", {"time": "none"}, []),
        ("days-iso.csv", {"ignore": "date"}, ["date"]),
        ("last-review.csv", {"ignore": "last_review"}, ["last_review"]),
    ],
)
def test_none_and_ignore_give_plain_folds(table, options, expected):
    model = fit(table, **options)
    assert (left_out(model), model.evaluation.method) == (expected, PLAIN_FOLDS)


def test_a_count_within_each_class_is_left_out():
    model = fit("serial-in-class.csv", target="类别")
    assert (left_out(model), model.evaluation.method) == (["序号"], PLAIN_FOLDS)
    shuffled = pd.read_csv(INPUTS / "serial-in-class.csv").sample(frac=1, random_state=0)
    assert left_out(fit(shuffled.rename(columns={"序号": "k"}), target="类别")) == ["k"]


@pytest.mark.parametrize(
    ("name", "step"), [("Kundennr", 977), ("Auftragsnummer", 977), ("userid", 977), ("asiakas", 2)]
)
def test_numbers_that_were_handed_out_are_left_out(name, step):
    random = np.random.default_rng(0)
    x = random.normal(size=300).round(2)
    ids = 100_000 + step * random.permutation(300)
    assert left_out(fit(pd.DataFrame({name: ids, "x": x, "y": labels(random, 2 * x)}))) == [name]


def test_numbers_that_never_repeat_stay_if_they_help():
    dose = np.arange(100, 400)
    frame = pd.DataFrame({"dose": dose, "x": dose % 7, "y": np.where(dose > 250, "p", "n")})
    assert fit(frame).ignored == []


def test_groups_do_not_hang_on_the_order_in_which_texts_were_numbered():
    class Table:
        @staticmethod
        def kept_values(column):
            return column.values

    def codes(texts):
        values = np.array([float(texts.index(cell)) for cell in "b?cab?"])
        column = Column("who", "0", values, pl.Series(list(texts)), None, 0)
        return groups_of(InputColumn(ParsedColumn(None, column, ReadOptions())), Table).codes

    assert codes("abc?").tolist() == codes("?cab").tolist() == [1, 3, 2, 0, 1, 4]


def days_written(write):
    frame = pd.read_csv(INPUTS / "days-iso.csv")
    return frame.assign(**write(pd.to_datetime(frame.pop("date")).dt))


@pytest.mark.parametrize(
    "table",
    [
        "days-epoch.csv",
        "days-excel-serial.csv",
        "days-parts.csv",
        days_written(lambda day: {"t": day.floor("D").astype("datetime64[ms]").astype("int64")}),
        days_written(lambda day: {"d": day.strftime("%Y%m%d").astype(int)}),
        days_written(lambda day: {"d": day.strftime("%d%b%Y").str.upper()}),
        days_written(lambda day: {"d": 45_291 + day.day_of_year}).sample(frac=1, random_state=0),
        days_written(lambda day: {"saleMonth": day.month_name(), "saleDay": day.day}),
    ],
)
def test_days_do_the_same_however_they_are_written(table):
    model, iso = fit(table, target="y"), fit("days-iso.csv")
    assert [feature.name for feature in model.features] == ["x"]
    assert "forward in time" in model.evaluation.method
    assert model.evaluation.auc == pytest.approx(iso.evaluation.auc, abs=0.06)
    assert len(scores_in(model.ignored[-1]["reason"])) == 2


def test_measures_in_the_range_of_a_clock_are_no_dates():
    random = np.random.default_rng(0)
    columns = {
        "salary": random.integers(35_000, 50_000, 500),
        "revenue": random.integers(10**9, 2 * 10**9, 500),
        "year": random.integers(2010, 2020, 500),  # of a car's make
    }
    model = fit(pd.DataFrame(columns | {"y": labels(random, np.zeros(500))}))
    assert (model.ignored, model.evaluation.method) == ([], PLAIN_FOLDS)


def test_a_month_stays_for_its_season_while_the_day_goes():
    day = pd.date_range("2020-01-01", "2023-12-31")
    random = np.random.default_rng(0)
    sales = 3 * (day.month > 9) + random.normal(size=len(day))
    frame = pd.DataFrame({"year": day.year, "month": day.month, "day": day.day, "sales": sales})
    model = fit(frame)
    assert left_out(model) == ["year", "day"]
    assert model.evaluation.method.endswith("forward in time by year, month, day")


PERIODS = {
    "%d%b%Y": "01Jul2021",
    "%b-%Y": "Jul-2021",
    "%B %Y": "July 2021",
    "%m/%Y": "07/2021",
    "%Y-%m": "2021-07",
    "%YQ%q": "2021Q3",
    "Q%q %Y": "Q3 2021",
    "%Y%m": "202107",
}


@pytest.mark.parametrize("layout", PERIODS)
def test_periods_are_ordered_in_training_and_at_prediction(layout):
    quarters = pd.period_range("2019Q1", "2022Q4", freq="Q").asfreq("D", "start").repeat(10)
    y = np.where(quarters.year > 2020, "late", "early")
    frame = pd.DataFrame({"when": quarters.strftime(layout), "x": np.arange(160) % 3, "y": y})
    table = frame.to_csv(index=False).encode()
    assert fit(table, time="when").evaluation.method.endswith("forward in time by when")
    model = fit(table)
    assert model.leaves == 2
    never_seen = pd.Period("2030-08-01").strftime(layout), pd.Period("2001-02-01").strftime(layout)
    rows = [{"when": when} for when in (PERIODS[layout], *never_seen)]
    assert [answer.value for answer in model.predict(rows)] == ["late", "late", "early"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("01JAN2018:10:30:00", "2018-01-01 10:30:00"),
        ("2024-W05", "2024-01-29 00:00:00"),
        ("2024H2", "2024-07-01 00:00:00"),
        ("2024M03", "2024-03-01 00:00:00"),
        ("2024年3月", "2024-03-01 00:00:00"),
        *((text, None) for text in ("2024.01", "2024-13", "2024Q5", "A-2024", "1234-01", "2024m")),
    ],
)
def test_a_period_is_its_first_day_and_a_code_is_no_period(text, expected):
    date = read_date(text)
    assert (date and date_text(date.value(None), has_time=True)) == expected


def test_a_date_that_follows_from_the_outcome_does_not_order_validation():
    model = fit("last-review.csv")
    assert (model.evaluation.method, model.evaluation.rows) == (PLAIN_FOLDS, 300)
    assert any("follows from the outcome" in note for note in model.notes)


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_later_rows_that_lack_a_class_do_not_stand_for_the_table(algorithm):
    model = fit("one-week.csv", algorithm=algorithm)
    assert (left_out(model), model.leaves) == (["opened"], 3)
    assert (model.evaluation.method, model.evaluation.rows) == (PLAIN_FOLDS, 410)


def test_days_of_outage_are_validated_forward_like_any_others():
    model = fit("outage.csv", algorithm="auto")
    assert model.evaluation.method.endswith("forward in time by date")
    assert model.evaluation.r2 > 0.9
