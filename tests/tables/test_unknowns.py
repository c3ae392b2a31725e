"""Codes and dashes that stand for unknown, and `missing` by column."""

import re
from pathlib import Path

import numpy as np
import pytest

from gaintree.errors import InvalidInputError
from gaintree.tables.columns.unknown_codes import suspected_codes
from tests.support.models import answers, fit, to_csv

INPUTS = Path(__file__).parent / "inputs"
RANDOM = np.random.default_rng(0)
INCOMES = RANDOM.lognormal(10.5, 0.7, 500).round()
COUNTS = RANDOM.poisson(6, 500)


def test_missing_by_column_leaves_the_other_columns_alone():
    model = fit(INPUTS / "zero-code.csv", algorithm="cart", missing={"Months": [0]})
    assert (model.rows, model.classes) == (200, ("0", "1"))
    assert [feature.missing for feature in model.features] == [25, 0]


def test_missing_takes_texts_for_all_columns_beside_those_for_one():
    table = "a,b,y / 0,0,p / 9,9,n / 1,1,p / 2,2,n"
    model = fit(table, algorithm="cart", missing=["9", '{"b": 0}'])
    assert [feature.missing for feature in model.features] == [1, 2]


@pytest.mark.parametrize("rows", ["x,z / 0,0 / 1,0", [{"x": 0}, {"x": 1}]])
def test_missing_by_column_applies_at_prediction(rows):
    table = "x,z,y" + " / 1,5,low / 2,6,low / 8,5,high / ,6,high" * 3
    model = fit(table, algorithm="cart")
    assert answers(model, rows) == answers(model, rows, missing={"z": [0]}) == ["low", "low"]
    assert answers(model, rows, missing='{"x": [0]}') == ["high", "low"]
    assert answers(fit(table, algorithm="cart", missing={"x": [0]}), rows) == ["high", "low"]
    with pytest.raises(InvalidInputError, match="missing: the table has no column 'w'"):
        answers(model, rows, missing={"w": [0]})


def test_a_timestamp_can_be_a_code():
    rows = " / 2024-01-01 10:00:00,early / 2024-06-01 10:00:00,late / 1900-01-01 00:00:00,late"
    table = "at,y" + rows * 3
    model = fit(table, algorithm="cart", missing={"at": ["1900-01-01 00:00:00"]})
    assert model.features[0].missing == 3
    assert answers(model, "at,y" + rows) == ["early", "late", "late"]


def test_a_note_names_the_code_and_an_option_that_works():
    (note,) = [note for note in fit(INPUTS / "minus-200.csv").notes if "code" in note]
    option = re.search(r"missing=(.*)\.$", note)[1]
    assert option == '{"sensor": [-200], "level": [-200]}'
    model = fit(INPUTS / "minus-200.csv", missing=option)
    assert model.rows == 285
    assert not any("code" in note for note in model.notes)


@pytest.mark.parametrize(
    ("values", "codes", "repeats"),
    [
        (INCOMES, [99999999], 1),
        (INCOMES, [-999], 10),
        (INCOMES, [-1], 5),
        (INCOMES, [-1, 9999999], 5),
        (COUNTS, [-1], 25),
        (COUNTS, [-9, -8], 5),
        (COUNTS, [98, 99], 5),
        (RANDOM.integers(18, 66, 500), [99], 20),
        (RANDOM.normal(0, 10, 500), [-9999], 1),
        (RANDOM.normal(70, 10, 500), [999.9], 4),
    ],
)
def test_codes_are_suspected(values, codes, repeats):
    assert suspected_codes(np.array([*values, *codes * repeats, np.nan])) == codes


@pytest.mark.parametrize(
    "values",
    [
        [*INCOMES, *[0] * 200],
        [*INCOMES, *[5_000_000] * 5],
        [-1, 0, 1] * 50,
        [-1, 0, 1, 2, 3, 4] * 50,
        [199, 299, 399, 999] * 50,
        [*range(100)] * 3,
        [*range(-100, 101)] * 3,
        [*range(-2, 30)] * 9,
        [0, 99] * 50,
        [np.nan],
    ],
)
def test_ordinary_zeros_and_extremes_are_not(values):
    assert suspected_codes(np.array(values, float)) == []


def with_dashes(**columns):
    """Each column repeats its cells, and has a dash in every tenth row."""
    rows = [
        ["-" if n % 10 == 0 else cells[n % len(cells)] for cells in columns.values()]
        + ["pn"[n % 2]]
        for n in range(60)
    ]
    return to_csv([[*columns, "y"], *rows])


def test_a_few_dashes_in_several_columns_are_unknown():
    table = with_dashes(town=["Graz", "Lyon"], age=range(20, 50), sign=["+"], mark=["x"])
    model = fit(table, algorithm="cart")
    assert [feature.missing for feature in model.features] == [6, 6, 0, 0]
    assert model.features[1].type == "numeric"
    assert any("'-' is read as unknown in 'town', 'age'" in note for note in model.notes)


def test_categorical_keeps_a_dash_as_a_value():
    table = with_dashes(a="uv", b="uvw", c="vw")
    model = fit(table, algorithm="cart", categorical=["c"])
    assert ["-" in feature.categories for feature in model.features] == [False, False, True]


def test_dashes_in_one_column_get_a_note():
    model = fit(with_dashes(town=["Graz", "Lyon"]), algorithm="cart")
    assert "-" in model.features[0].categories
    assert any('missing={"town": ["-"]}' in note for note in model.notes)
