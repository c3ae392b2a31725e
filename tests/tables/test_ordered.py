"""Categories that have an order, and the options that say there is no group or time."""

import json
import math
import random

import numpy as np
import pytest

import gaintree
from gaintree.domain.learners import LEARNERS
from gaintree.errors import InvalidInputError
from gaintree.library.options import TrainOptions, checked
from gaintree.library.training.typed_table import type_columns
from gaintree.tables.columns.natural_order import evident_order, natural_order
from gaintree.tables.reading import read_table
from tests.support.models import answers, fit, limits, to_csv

GRADES = [f"{letter}{step}" for letter in "ABCDEFG" for step in range(1, 6)]


def table_of(cells, repeats=4):
    """The later half of the cells are bad."""
    rows = [[cell, "bad" if 2 * n >= len(cells) else "good"] for n, cell in enumerate(cells)]
    return to_csv([["x", "y"], *rows * repeats])


def feature_of(cells, **options):
    (feature,) = fit(table_of(cells), algorithm="cart", **options).features
    return feature


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_a_grade_that_training_lacks_goes_with_its_neighbours(algorithm):
    seen = [grade for grade in GRADES if grade not in ("A2", "G1")]
    model = fit(table_of(seen, repeats=10), algorithm=algorithm, ordered={"x": GRADES})
    assert (model.features[0].type, model.features[0].categories) == ("ordinal", tuple(GRADES))
    assert answers(model, [{"x": "a2"}, {"x": "G1"}]) == ["good", "bad"]
    assert answers(model, "x / a2 / G1") == ["good", "bad"]


@pytest.mark.parametrize("cells", [["S", "M", "L", None], ["S", "M", None, "L"]])
def test_a_label_that_was_never_seen_goes_the_way_of_a_blank(cells):
    model = fit(table_of(cells), algorithm="cart", ordered={"x": ["S", "M", "L"]})
    assert answers(model, [{"x": "XL"}, {"x": None}]) == ["bad", "bad"]
    (feature,) = model.features
    encoded = np.array([feature.encode(cell) for cell in ("XL", None, "M")])
    assert math.isnan(encoded[0])
    assert feature.is_never_seen(encoded).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("given", "orders"),
    [
        ("a", {"a": None}),
        (["a", "b"], {"a": None, "b": None}),
        ('["a", "b"]', {"a": None, "b": None}),
        ({"a": [1, 2.5, True]}, {"a": ["1", "2.5", "true"]}),
        ('{"a": ["x", "y"]}', {"a": ["x", "y"]}),
        (["b", '{"a": ["x"]}'], {"a": ["x"], "b": None}),
        ("[size]", {"[size]": None}),
    ],
)
def test_ordered_is_a_mapping_or_names_or_their_json(given, orders):
    assert checked(TrainOptions, {"ordered": given}).for_columns().ordered == orders


@pytest.mark.parametrize(
    ("ordered", "message"),
    [
        ({"x": ["S", "M"]}, "'x' holds 'L', which its list lacks"),
        ({"x": ["S", "M", "L", "m"]}, "'m' after 'M'"),
        ({"x": ["S", "M", "L", ""]}, "means unknown"),
        ({"x": []}, "is empty"),
        ({"size": ["S"]}, "ordered: the table has no column 'size'"),
        (["y"], "'y' is the target"),
        ('{"x": ["S"', "ordered cannot be"),
        ({"x": [["S"]]}, "ordered cannot be"),
    ],
)
def test_a_wrong_order_is_refused_with_its_cause(ordered, message):
    with pytest.raises(InvalidInputError, match=message):
        feature_of(["S", "M", "L"], ordered=ordered)


def test_na_is_unknown_unless_it_is_given_a_place():
    cells = ["NA", "poor", "good"]
    assert math.isnan(feature_of(cells, ordered=["x"]).encode("NA"))
    assert math.isnan(feature_of(cells, ordered={"x": cells[1:]}).encode("NA"))
    assert feature_of(cells, ordered={"x": cells}).encode("NA") == 0


def test_numbers_can_be_ordered_labels():
    assert feature_of([10, -1, 2.5, 9], ordered=["x"]).categories == ("-1", "2.5", "9", "10")
    feature = feature_of([1, 2, 3], ordered={"x": [3, 1, 2]})
    assert [feature.encode(cell) for cell in (3, "1.0", 2.0)] == [0, 1, 2]


@pytest.mark.parametrize(
    "labels",
    [
        GRADES,
        ["A+", "A", "A-", "B+", "B", "C"],
        ["AAA", "AA", "A", "BBB", "BB", "B", "CCC"],
        ["Very low", "low", "medium", "High", "very_high"],
        ["low risk", "moderate risk", "high risk"],
        ["XS", "S", "M", "L", "XL"],
        ["Stage I", "Stage II", "Stage IV"],
        ["Level 1", "Level 2", "Level 10"],
        ["under 10", "10-19", "20 to 99", "100+"],
        ["< 1 year", "1 year", "2 years", "10+ years"],
        ["0-6 months", "6 months - 1 year", "1-2 years", "over 2 years"],
        ["Less than $5,000", "$5,000 - $19,999", "$20k-$50k", "$50,000 or more"],
        ["(-inf, -5]", "(-5,100]", "(100,200]", "(200, inf]"],
        ["[0-10)", "[10-20)", "[90-100)"],
        ["2", "3", "4", "5more"],
        ["1st", "2nd", "10th"],
    ],
    ids=lambda labels: labels[0],
)
def test_an_evident_order_is_found(labels):
    assert evident_order(random.Random(0).sample(labels, len(labels))) == labels


@pytest.mark.parametrize(
    "labels",
    [
        ["Mon", "Tue", "Wed"],
        ["A", "B", "C"],
        ["Store 1", "Store 2", "Store 12"],
        ["A11", "A12", "A14"],
        ["001", "002", "010"],
        ["1-0", "2-1", "0-3"],
        ["2024-01", "2024-02", "2024-03"],
        ["3a", "4b", "5c"],
        ["low", "high", "other"],
    ],
    ids=lambda labels: labels[0],
)
def test_other_labels_have_no_evident_order(labels):
    assert evident_order(labels) is None


def test_natural_order_compares_digits_as_numbers():
    assert natural_order(["A10", "b1", "A2", "A", "A1"]) == ["A", "A1", "A2", "A10", "b1"]


def test_a_note_proposes_the_option_and_then_shows_the_order():
    table = table_of(["low", "medium", "high"])
    (proposal,) = [note for note in fit(table, algorithm="cart").notes if "order" in note]
    assert "('low', 'medium', 'high')" in proposal
    assert 'ordered=["x"]' in proposal
    notes = fit(table, algorithm="cart", ordered='["x"]').notes
    assert any("'x' is in the order 'low', 'medium', 'high'" in note for note in notes)
    assert not any("seem" in note for note in notes)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["low", "high"], {"ordered": ["x"]}),
        ([False, True], {}),
        (["f", "t"], {}),
        (["No", "Yes"], {}),
    ],
)
def test_ordinals_and_booleans_may_be_monotone(cells, options):
    table, rows = table_of(cells, repeats=20), [{"x": cell} for cell in cells]
    options = options | {"algorithm": "cart", "positive": "bad"}
    assert answers(fit(table, increasing=["x"], **options), rows) == ["good", "bad"]
    assert len(fit(table, decreasing=["x"], **options).tree) == 1


def typed(header, **options):
    given = TrainOptions(**options)
    table = read_table(f"{header}\n1,5,p\n2,7,n\n".encode(), given.for_reading(), limits())
    return type_columns(table, given, limits())


@pytest.mark.parametrize("role", ["group", "time"])
def test_none_names_no_column_unless_one_has_that_name(role):
    assert getattr(typed("a,b,y"), f"may_guess_{role}")
    without = typed("a,b,y", **{role: "none"})
    assert not getattr(without, f"may_guess_{role}")
    assert without.with_role(role) is None
    assert typed("none,b,y", **{role: "none"}).with_role(role).name == "none"


def test_the_command_and_a_form_take_the_order_as_json(server, tmp_path):
    table, order = table_of(["S", "M", "L"]), '{"x": ["S", "M", "L"]}'
    (tmp_path / "sizes.csv").write_bytes(table)
    done = server.run("train", tmp_path / "sizes.csv", "--ordered", order, "--json")
    by_form = server.http.post("/models", files={"file": table}, data={"ordered": order})
    for summary in (json.loads(done.stdout), by_form.json()):
        (feature,) = summary["features"]
        assert (feature["type"], feature["categories"]) == ("ordinal", ["S", "M", "L"])


@pytest.mark.parametrize(
    "options",
    [
        {"ordered": {"x": ["S", "M", "L"]}},
        {"missing": {"x": ["M"]}},
        {"missing": ["none", {"x": ["M"]}]},
    ],
)
def test_a_model_with_options_by_column_opens_again(options, tmp_path):
    (tmp_path / "sizes.csv").write_bytes(table_of(["S", "M", "L"]))
    model = gaintree.fit(tmp_path / "sizes.csv", algorithm="cart", **options)
    model.save(tmp_path / "model.json")
    assert options.items() <= gaintree.load(tmp_path / "model.json").options.items()
