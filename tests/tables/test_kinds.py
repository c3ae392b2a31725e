"""Targets, booleans and durations as other programs write them, and columns that cannot be read."""

import subprocess
from pathlib import Path

import numpy as np
import psycopg
import pytest

from gaintree.errors import InvalidInputError
from gaintree.exports.sql import as_sql
from tests.support.models import answers, fit, to_csv
from tests.support.needs import program
from tests.tables.test_columns import column

INPUTS = Path(__file__).parent / "inputs"


def task_of(targets, xs=None):
    xs = np.arange(len(targets)) % 7 if xs is None else xs
    table = to_csv([["x", "y"], *zip(xs, targets, strict=True)])
    return fit(table, algorithm="cart", max_depth=1).task


def test_hours_are_a_quantity():
    assert fit(INPUTS / "hours.csv", algorithm="cart").task == "regression"


def test_minutes_and_counts_are_quantities():
    assert task_of([0, 5, 10, 15, 20, 30, 45, 60, 90, 120] * 20) == "regression"
    random = np.random.default_rng(0)
    rates = random.uniform(1, 7, 500)
    assert task_of(random.poisson(rates), rates) == "regression"


@pytest.mark.parametrize(
    "classes",
    [
        range(1, 6),
        range(11),
        range(20),
        range(10, 160, 10),
        [*range(1, 9), 98, 99],
        [200, 201, 204, 301, 302, 400, 401, 403, 404, 500, 502, 503],
        [11, 21, 22, 23, 24, 31, 41, 42, 43, 52, 71, 81, 82, 90, 95],
    ],
)
def test_ratings_and_codes_are_classes(classes):
    assert task_of([*classes] * 20) == "classification"


def test_classes_that_are_numbered_by_size_are_classes():
    random = np.random.default_rng(0)
    classes = random.geometric(0.3, 1000).clip(max=15)
    centres = random.permutation(16)
    assert task_of(classes, centres[classes] + random.normal(size=1000)) == "classification"


def twin_notes(table):
    return [note for note in fit(table, algorithm="cart").notes if "two categories" in note]


def test_a_stray_label_in_the_target_gets_a_note():
    (note,) = twin_notes(INPUTS / "stray-label.csv")
    assert note.startswith("In 'y', 'paid.' and 'paid' are two categories.")


@pytest.mark.parametrize(
    ("rare", "common", "is_noted"),
    [
        ("paid!", "paid", True),
        ("piad", "paid", True),
        ("not-paid", "not paid", True),
        ("Y", "yes", True),
        ("unpaid", "paid", False),
        ("A+", "A", False),
        ("type 1", "type 2", False),
        ("class A", "class B", False),
    ],
)
def test_a_stray_spelling_of_a_class_gets_a_note(rare, common, is_noted):
    labels = [rare, *[common, "other"] * 15]
    table = to_csv([["x", "y"], *([n % 4, label] for n, label in enumerate(labels))])
    assert bool(twin_notes(table)) == is_noted


def test_booleans_from_psql_match_json_and_their_own_table(postgres):
    url = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute(
            "CREATE TABLE data AS SELECT n % 7 AS age, "
            "CASE WHEN n % 10 > 0 THEN n % 3 = 0 END AS member, "
            "n % 3 = 0 AND n % 10 > 0 AS late FROM generate_series(1, 90) AS n"
        )
        connection.commit()
        command = [program("psql"), "-X", url, "-c", r"\copy data to stdout csv header"]
        table = subprocess.run(command, check=True, capture_output=True).stdout
        model = fit(table, algorithm="cart", positive=True)
        exported = [row[-1] for row in connection.execute(as_sql(model, "postgresql"))]
    assert (model.features[1].type, model.classes, model.positive) == ("boolean", ("f", "t"), "t")
    assert exported == answers(model, table)
    assert exported.count("t") == 27
    assert answers(model, [{"member": cell} for cell in (True, False, "T", 0)]) == [*"tftf"]


@pytest.mark.parametrize(
    ("cells", "options", "kind"),
    [
        (["T", "F", "NA"], {}, "boolean"),
        (["t", "\\N"], {}, "boolean"),
        (["t", "false", "true"], {}, "boolean"),
        (["F", ""], {}, "categorical"),
        (["f", "m"], {}, "categorical"),
        (["t", "T", "f", "F"], {"case_sensitive": True}, "categorical"),
    ],
)
def test_t_and_f_are_booleans_unless_they_are_codes(cells, options, kind):
    assert column(cells * 2, **options)[0] == kind


def test_durations_in_words_are_times():
    model = fit(INPUTS / "durations.csv", algorithm="cart", max_depth=2)
    assert model.features[0].type == "time"
    rows = [{"duration": cell, "stops": 0} for cell in ("2h 50m", "170 min", "02:50", "5m", "5h")]
    same, *others, short, long = answers(model, rows)
    assert others == [same, same]
    assert short < long


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2h 50m", "3h", "5m", "0"], ["02:50:00", "03:00:00", "00:05:00", "00:00:00"]),
        (["1d4h", "1h30", "2m 5.5s"], ["28:00:00", "01:30:00", "00:02:05.5"]),
        (["1 hour and 5 minutes", "2 Hrs, 1 Min"], ["01:05:00", "02:01:00"]),
        (["45 min", "1.5 h"], ["00:45:00", "01:30:00"]),
    ],
)
def test_durations_are_read_as_people_write_them(cells, values):
    assert column(cells) == ("time", values)


def test_amounts_of_one_unit_and_short_codes_are_no_times():
    assert column([f"{n}m" for n in range(2, 14)])[0] == "numeric"
    assert column([f"{n} min" for n in range(2, 14)])[0] == "numeric"
    assert column(["2H", "3D", "4S"] * 2)[0] == "categorical"


def test_one_refusal_lists_every_column_that_cannot_be_read():
    with pytest.raises(InvalidInputError) as refusal:
        fit(INPUTS / "units.csv")
    message = str(refusal.value)
    for part in ("24.1 km/kg", "null bhp", "1.15 Cr", "'mileage', 'power' and 'new_price'"):
        assert part in message
    assert message.count("ignore") == message.count("categorical") == 1


def test_a_category_that_starts_with_nul_is_refused():
    with pytest.raises(InvalidInputError, match=r"row 2, column 'x'.*NUL"):
        fit([{"x": "b", "y": "n"}, {"x": "\0a", "y": "p"}] * 3)
