"""Tables as people publish them: with a word among numbers, a stamp, or a count for each row."""

import itertools

import numpy as np
import pytest

import gaintree
from gaintree.errors import InvalidInputError
from gaintree.tables.columns.natural_order import evident_order
from tests.support.models import fit, to_csv
from tests.tables.test_columns import column

ADMISSIONS = [
    ["Admitted", "Male", "A", 512],
    ["Rejected", "Male", "A", 313],
    ["Admitted", "Female", "A", 89],
    ["Rejected", "Female", "A", 19],
    ["Admitted", "Male", "F", 22],
    ["Rejected", "Male", "F", 351],
    ["Admitted", "Female", "F", 24],
    ["Rejected", "Female", "F", 317],
]


def left_out(model):
    return [entry["name"] for entry in model.ignored]


def admissions(count_name="Freq"):
    rows = ([number, *row] for number, row in enumerate(ADMISSIONS, 1))
    return to_csv([["rownames", "Admit", "Gender", "Dept", count_name], *rows])


@pytest.mark.parametrize(
    "cells",
    [
        ["4", "6", "8", "4", "3"] * 18 + ["rotary"],
        [str(n) for n in range(1, 60)] * 4 + ["136A"] * 4,
        [str(n) for n in range(536365, 536400)] * 4 + ["C536379", "C536383"],
    ],
)
def test_a_word_or_lettered_codes_among_whole_numbers_are_labels(cells):
    assert column(cells) == ("categorical", cells)


@pytest.mark.parametrize("strays", [["136A"], ["1O", "2O"], ["rotary"], ["T", "T"]])
def test_a_slip_among_many_whole_numbers_is_still_refused(strays):
    with pytest.raises(InvalidInputError, match=f"'{strays[0]}' is not a number"):
        column([str(n) for n in range(60)] * 2 + strays)


def test_a_trace_of_rain_is_unknown_in_training_and_in_prediction():
    rows = [[rain, "wet" if rain else "dry"] for rain in [0, 0, 0, "T", 0.02, 0.3, 1.25] * 10]
    table = to_csv([["rain", "road"], *rows])
    model = fit(table, algorithm="cart")
    assert model.features[0].type == "numeric"
    assert any("'T' is taken for a trace" in note for note in model.notes)
    answers = gaintree.fit(table, algorithm="cart").predict([{"rain": "T"}, {"rain": 0}])
    assert [answer.value for answer in answers] == ["wet", "dry"]


@pytest.mark.parametrize("stamp", ["export", "1", "2024-03-01"])
def test_a_constant_last_column_is_not_the_default_target(stamp):
    rows = ([n % 7, "ab"[n % 7 > 3], stamp] for n in range(40))
    model = fit(to_csv([["x", "churn", "batch"], *rows]), algorithm="cart")
    assert (model.target.name, left_out(model)) == ("churn", ["batch"])
    assert any("'batch' is the same in every row" in note for note in model.notes)


@pytest.mark.parametrize(("name", "size"), [("class", 40), ("churn", 10)])
def test_a_target_of_one_class_stays_the_target(name, size):
    rows = ([n % 7, n % 3, "no"] for n in range(size))
    assert fit(to_csv([["x", "z", name], *rows]), algorithm="cart").target.name == name


@pytest.mark.parametrize("name", ["Freq", "n", "count"])
def test_a_table_of_counts_learns_as_it_does_with_weight(name):
    found = fit(admissions(name), target="Admit", evaluate=True)
    told = fit(admissions(name), target="Admit", evaluate=True, weight=name)
    assert left_out(found) == ["rownames", name]
    assert found.evaluation == told.evaluation
    assert found.evaluation["auc"] > 0.75
    assert any("table of counts" in note for note in found.notes)


def test_counts_can_be_kept_as_a_feature():
    assert left_out(fit(admissions(), target="Admit", numeric=["Freq"])) == ["rownames"]


@pytest.mark.parametrize("n_values", [3, 1000])
def test_a_customers_frequency_is_a_feature(n_values):
    cells = np.random.default_rng(0).integers(0, [n_values, 20, 2], (300, 3)).tolist()
    assert left_out(fit(to_csv([["recency", "frequency", "y"], *cells]), algorithm="cart")) == []


def test_row_numbers_with_a_few_gaps_are_left_out_though_they_follow_the_target():
    rows = ([n, n % 7, "ab"[n > 150]] for n in range(1, 300) if n % 50)
    assert left_out(fit(to_csv([["pid", "x", "y"], *rows]), algorithm="cart")) == ["pid"]


def test_genotypes_are_not_numbers_with_exponents():
    assert evident_order(["E2E2", "E2E3", "E3E3"]) is None
    assert evident_order(["(1e3, 1e4]", "(0, 1e3]"]) == ["(0, 1e3]", "(1e3, 1e4]"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize("options", [{}, {"categorical": ["x"]}, {"weight": "w"}, {"time": "x"}])
def test_the_largest_numbers_raise_no_warning(options, repeats):
    sizes = [1.7e308 - n * 1e300 for n in range(60)]
    signed = itertools.product(sizes, (1, -1), range(repeats))
    rows = ([sign * size, size, "ab"[sign > 0]] for size, sign, _ in signed)
    table = to_csv([["x", "w", "y"], *rows])
    model = fit(table, algorithm="cart", evaluate=False, **options)
    assert model.classes == ("a", "b")


def test_a_table_of_counts_has_not_drifted_from_itself():
    model = gaintree.fit(admissions(), target="Admit", algorithm="cart")
    assert model.options["weight"] == "Freq"
    assert model.drift(admissions()).prediction_psi < 0.01


def test_a_few_visits_to_the_doctor_are_a_quantity():
    random = np.random.default_rng(0)
    illness = random.uniform(0, 3, 1000)
    visits = random.geometric(1 / (1 + illness / 3)).clip(max=10) - 1
    table = to_csv([["illness", "visits"], *zip(illness, visits, strict=True)])
    assert fit(table, algorithm="cart", max_depth=1).task == "regression"
