"""Small tables on which tree tools go wrong, and the options."""

import math

import numpy as np
import pytest

from gaintree.errors import InvalidInputError
from gaintree.exports.document import as_json
from gaintree.exports.sql import as_sql
from gaintree.exports.text import as_rules, as_text
from gaintree.library import loading
from tests.support.models import TENNIS, answers, fit, mixed_rows, nodes, predictions, text, to_csv

LEARNERS = ["auto", "id3", "c45", "cart"]


def test_id3_goes_on_at_zero_gain():
    model = fit("a,b,y / 0,0,n / 0,1,p / 1,0,p / 1,1,n", algorithm="id3")
    assert [candidate["gain"] for candidate in nodes(model)[0]["candidates"]] == [0, 0]
    assert answers(model, [[0, 0], [0, 1], [1, 0], [1, 1]]) == ["n", "p", "p", "n"]


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_rows_that_cannot_be_told_apart_are_one_leaf(algorithm):
    model = fit("c,y / a,p / a,p / a,n", algorithm=algorithm)
    assert predictions(model, [{"c": "a"}]) == [
        {"value": "p", "probabilities": pytest.approx({"n": 1 / 3, "p": 2 / 3})}
    ]


@pytest.mark.parametrize("algorithm", LEARNERS)
@pytest.mark.parametrize("repeats", [1, 20])
@pytest.mark.parametrize(
    ("rows", "found"),
    [
        ("a,1,p / b,2,p", "one class"),
        ("a,1,p", "constant"),
        ("a,1,p / a,2,n", "constant"),
        (",1,p / ,2,n", "blank"),
    ],
)
def test_a_degenerate_table_trains_and_says_what_was_found(algorithm, repeats, rows, found):
    model = fit(" / ".join(["c,x,y", *[rows] * repeats]), algorithm=algorithm, evaluate=True)
    assert found in str(model.notes) + str(model.ignored)


def test_whole_numbers_with_two_values_are_classes():
    model = fit("c,y / a,0 / a,0 / b,1 / b,1")
    assert answers(model, [{"c": "a"}]) == ["0"]
    assert "classification" in model.notes[0]


@pytest.mark.parametrize(
    ("targets", "algorithm", "task"),
    [
        ([0.5, 1] * 20, "auto", "regression"),
        (list(range(21)) * 3, "auto", "regression"),
        (list(range(20)) * 3, "auto", "classification"),
        ([1, 2, 3, 3], "cart", "regression"),
        ([1, 2], "cart", "classification"),
        (list(range(21)) * 3, "c45", "classification"),
    ],
)
def test_the_task_follows_the_targets_values(targets, algorithm, task):
    table = to_csv([["x", "y"], *([row % 3, y] for row, y in enumerate(targets))])
    assert fit(table, algorithm=algorithm).task == task


def test_cart_parts_categories_into_two_sets():
    table = "c,y" + " / a,p / b,n / c,p" * 2
    assert (
        text(table, algorithm="cart", max_depth=1, prune=False) == "c = b: n (2)\nc != b: p (4)\n"
    )


def test_the_threshold_shown_is_the_threshold_used():
    model = fit("x,y / 0.1,p / 0.2,n", algorithm="cart", prune=False)
    shown = nodes(model)[1]["condition"]["value"]
    assert shown == 0.15
    assert answers(model, [[shown], [math.nextafter(shown, 1)]]) == ["p", "n"]


@pytest.mark.parametrize("known", ["1,n / 2,n / 3,n", "a,n / b,n / b,n", "a,n / a,n / a,n"])
def test_cart_splits_on_whether_a_value_is_known(known):
    tree = text(f"x,y / ,p / ,p / ,p / {known}", algorithm="cart", prune=False)
    assert tree == "x is known: n (3)\nx is unknown: p (3)\n"


@pytest.mark.parametrize("algorithm", LEARNERS)
@pytest.mark.parametrize("repeats", [1, 30])
def test_only_the_textbooks_prune_a_split_that_parts_risk_and_changes_no_answer(algorithm, repeats):
    table = "c,y" + " / a,p / a,p / a,p / b,p / b,p / b,n" * repeats
    assert fit(table, algorithm=algorithm, prune=False).tree.n_leaves == (
        1 if algorithm == "c45" else 2
    )
    summary = fit(table, algorithm=algorithm, prune=True).as_summary()
    expected = (1, 0) if summary.algorithm in ("id3", "c45") else (2, 1)
    assert (summary.leaves, summary.features[0].importance) == expected


def test_rows_without_a_target_are_left_out_and_counted():
    model = fit("c,y / a,p / b, / b,n / a,?")
    assert model.as_summary().rows == 2
    assert "2 rows have no target and were left out." in model.notes


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
def test_a_classifier_refuses_a_fractional_target(algorithm):
    table = "c,y / a,0.5 / b,1.5"
    with pytest.raises(InvalidInputError, match=r"cart.*task=classification"):
        fit(table, algorithm=algorithm)
    assert fit(table, algorithm=algorithm, task="classification").classes == ("0.5", "1.5")


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_size_limits_hold_and_the_working_survives_them(algorithm):
    table = to_csv(mixed_rows(600, blanks=0.05))
    assert fit(table, algorithm=algorithm, max_depth=2).as_summary().depth == 2
    model = fit(table, algorithm=algorithm, max_leaves=7)
    assert 4 <= model.tree.n_leaves <= 7
    assert sum(feature.importance for feature in model.as_summary().features) == pytest.approx(1)
    assert all(node["candidates"] for node in nodes(model) if node["feature"])


@pytest.mark.parametrize("algorithm", LEARNERS)
@pytest.mark.parametrize("weights", ["balanced", {"rare": 9}, "rare:9", '{"RARE": 9}'])
def test_class_weights_change_the_answer_and_not_the_counts(algorithm, weights):
    table = "c,y" + " / a,usual" * 70 + " / b,usual" * 20 + " / b,rare" * 10
    assert answers(fit(table, algorithm=algorithm), [["b"]]) == ["usual"]
    model = fit(table, algorithm=algorithm, class_weight=weights)
    assert answers(model, [["a"], ["b"]]) == ["usual", "rare"]
    assert nodes(model)[0]["distribution"] == {"rare": 10, "usual": 90}


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"class_weight": {"maybe": 2}}, "'no', 'yes'"),
        ({"class_weight": {"yes": 0}}, "class_weight"),
        ({"class_weight": "{broken"}, "class_weight"),
        ({"max_dept": 2}, "Did you mean max_depth"),
        ({"max_depth": 0}, "max_depth"),
        ({"max_depth": True}, "max_depth"),
        ({"algorithm": "jungle"}, "'cart'"),
        ({"ignore": ["play"], "target": "play"}, "is the target"),
        ({"ignore": ["wind"], "numeric": ["wind"]}, "both"),
        ({"numeric": ["wind"]}, "line 2.*'weak'"),
        ({"task": "regression"}, "not a number"),
        ({"sheet": "one"}, "sheet does not apply"),
        ({"target": "ply"}, "Did you mean 'play'"),
    ],
)
def test_an_option_that_is_wrong_or_does_not_apply_is_refused(options, named):
    with pytest.raises(InvalidInputError, match=named):
        fit(TENNIS, **options)


def test_class_weights_do_not_apply_to_regression():
    with pytest.raises(InvalidInputError, match="does not apply"):
        fit("x,y / 1,0.5 / 2,0.7", class_weight="balanced")


def test_a_chain_thousands_deep_trains_stores_loads_predicts_and_exports():
    rows = [[x + 0.5, "ab"[x % 2]] for x in range(3000)]
    model = loading.load(as_json(fit(to_csv([["x", "y"], *rows]), algorithm="cart", prune=False)))
    assert model.as_summary().depth == 2999
    assert answers(model, [row[:1] for row in rows]) == [row[1] for row in rows]
    assert "2998 < x <= 2999" in predictions(model, [[2998.5]], explain=True)[0]["reason"]
    assert max(len(export(model)) for export in (as_text, as_rules, as_sql)) < 2_000_000


@pytest.mark.parametrize("algorithm", LEARNERS)
@pytest.mark.parametrize(("categories", "classes"), [(500, 500), (10_000, 2)])
def test_many_classes_and_many_categories_are_learned(algorithm, categories, classes):
    codes = np.arange(categories).repeat(max(4, 10_000 // categories))
    rows = [
        [f"v{code}", f"k{code * 7919 % 10_007 % classes if classes == 2 else code}"]
        for code in codes
    ]
    model = fit(to_csv([["c", "y"], *rows]), algorithm=algorithm)
    assert answers(model, [row[:1] for row in rows[::97]]) == [row[1] for row in rows[::97]]
