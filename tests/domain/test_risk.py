"""A tree that finds a rare class, is the best of its size, and says only what is true."""

import itertools
import re

import numpy as np
import pytest

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.thresholds import roundest
from gaintree.domain.learners import auto, cart
from gaintree.exports import export
from tests.domain.tables import generated, learned, predicted
from tests.support.models import answers, fit, mixed_rows, nodes, predictions, text, to_csv

RISKS = "plan,left" + " / monthly,yes" * 80 + " / monthly,no" * 120
RISKS += " / yearly,yes" * 5 + " / yearly,no" * 995


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_a_split_that_parts_risk_is_kept_though_both_sides_say_no(algorithm):
    model = fit(RISKS, algorithm=algorithm, evaluate=True)
    risky, safe = predictions(model, [["monthly"], ["yearly"]])
    assert (risky["value"], safe["value"]) == ("no", "no")
    assert risky["probabilities"]["yes"] == pytest.approx(0.4, abs=0.01)
    assert safe["probabilities"]["yes"] == pytest.approx(0.005, abs=0.001)
    assert not any("no better" in note for note in model.notes)


def test_one_probability_and_the_real_counts_stand_everywhere():
    model = fit(RISKS, algorithm="cart")
    assert export(model, "text") == (
        "plan = monthly: P(yes) = 40% (80 of 200 rows) → no\n"
        "plan = yearly: P(yes) = 0.5% (5 of 1,000 rows) → no\n"
    )
    rule = "IF plan = monthly THEN left = no (probability of yes 40%; 80 of 200 rows)"
    assert rule in export(model, "rules")
    assert all(part in export(model, "svg") for part in (">P(yes) = 40%<", ">80 of 200 rows<"))
    (found,) = predictions(model, [["monthly"]], explain=True)
    assert found["reason"] == (
        "left is no (probability of yes 40%; 80 of 200 training rows were yes) because "
        "plan = monthly."
    )
    assert nodes(model)[found["leaf"]]["probabilities"] == found["probabilities"]


@pytest.mark.parametrize("algorithm", ["auto", "cart", "c45"])
def test_class_weights_are_named_and_leave_the_counts_real(algorithm):
    model = fit(RISKS, algorithm=algorithm, class_weight="balanced")
    reason = predictions(model, [["monthly"]], explain=True)[0]["reason"]
    assert "yes (weighted probability of yes 90%; 80 of 200 training rows were yes)" in reason


def test_a_regression_leaf_names_its_rows_mean_apart_from_its_answer():
    header, *rows = mixed_rows(300, classes=0)
    model = fit(to_csv([header, *rows]))
    found = predictions(model, [row[:-1] for row in rows], explain=True)
    listed = nodes(model)
    for leaf in {each["leaf"] for each in found}:
        own = [row[-1] for row, each in zip(rows, found, strict=True) if each["leaf"] == leaf]
        assert listed[leaf]["mean"] == pytest.approx(np.mean(own))
        assert listed[leaf]["impurity"] == pytest.approx(np.var(own))
    assert f"with a mean of {listed[found[0]['leaf']]['mean']:.4g})" in found[0]["reason"]


@pytest.mark.parametrize("classes", [2, 12, 40])
def test_no_leaf_answers_a_class_that_none_of_its_rows_has(classes):
    tree = learned(auto, generated(600, classes), prune=True, max_leaves=150)
    assert tree.n_leaves > 20
    for node, answer in enumerate(tree.answers.value):
        assert (
            answer
            in tree.by_class.classes[tree.by_class.starts[node] : tree.by_class.starts[node + 1]]
        )


@pytest.mark.parametrize("classes", [0, 3])
def test_the_working_quotes_the_split_that_the_tree_makes(classes):
    listed = nodes(fit(to_csv(mixed_rows(500, 0, 0.05, classes))))
    for node in filter(lambda each: each["feature"], listed):
        (own,) = (c for c in node["candidates"] if c["feature"] == node["feature"])
        children = [child for child in listed if child["parent"] == node["id"]]
        after = sum(child["rows"] * child["impurity"] for child in children) / node["rows"]
        assert own["gain"] == pytest.approx(node["impurity"] - after)
        condition = children[0]["condition"]
        assert own["threshold"] == (condition["value"] if condition["op"] == "<=" else None)


def test_conditions_read_as_a_person_would_write_them_and_stay_true_of_any_row():
    cells = {"Month-to-month,1": 30, "Month-to-month,0": 10, "One year,0": 2, "Two year,1": 2}
    table = "contract,paperless,left" + "".join(
        f" / {row},yes" * yes + f" / {row},no" * (40 - yes) for row, yes in cells.items()
    )
    model = fit(table + " / Month-to-month,1,yes", algorithm="cart")
    assert [line.partition(":")[0] for line in export(model, "text").splitlines()] == [
        "contract in {One year, Two year}",
        "contract = Month-to-month",
        "|   paperless = 0",
        "|   paperless = 1",
    ]
    found = predictions(model, [["Month-to-month", 1], ["Weekly", 0.7]], explain=True)
    assert [each["reason"].partition("because ")[2] for each in found] == [
        "contract = Month-to-month and paperless = 1.",
        "contract not in {One year, Two year} and paperless > 0.5.",
    ]
    assert "'paperless' is 0.7, but training had only 0 and 1." in found[1]["notes"]


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (2, 3, 2),
        (41, 48, 45),
        (0.12, 0.31, 0.2),
        (994.5, 1012, 1000),
        (-3.2, 7, 0),
        (-7.5, -6.9, -7),
    ],
)
def test_a_threshold_is_the_roundest_in_its_gap(low, high, expected):
    assert roundest(low, high) == expected


def test_auto_finds_a_sharp_cut_exactly_and_rounds_it():
    amounts = np.random.default_rng(0).uniform(0, 5000, 4000).round(2)
    amounts = amounts[np.abs(amounts - 1250) > 0.5]
    table = to_csv([["amount", "y"], *([x, "ab"[int(x > 1250)]] for x in amounts)])
    assert re.findall(r"amount \S+ [\d.]+", text(table)) == ["amount <= 1250", "amount > 1250"]


@pytest.mark.parametrize("rounded", [0, 3])
def test_two_columns_that_matter_only_together_are_found_among_twenty(rounded):
    values = np.random.default_rng(0).random((20, 3000)).round(rounded)
    target = ((values[7] > 0.5) != (values[13] > 0.5)) * 1.0
    data = Dataset(values, np.zeros(20, np.int64), target, 2)
    tree = learned(auto, data.subset(np.arange(1000)), prune=True)
    assert tree.n_leaves <= 8
    assert (predicted(tree, values) == target)[1000:].mean() > 0.98


@pytest.mark.parametrize("limit", [{"max_leaves": 4}, {"max_depth": 2}])
def test_a_limit_gives_the_best_tree_of_that_size_and_not_the_top_of_a_larger(limit):
    """The best first split is on a hint that the best tree of four leaves has no room for."""
    a, b, flip = np.array(list(itertools.product((0, 1), (0, 1), (0, 0, 0, 1))) * 40, float).T
    target = np.abs(a - b)
    data = Dataset(np.array([np.abs(target - flip), a, b]), np.zeros(3, np.int64), target, 2)
    trees = [learned(learner, data, prune=True, **limit) for learner in (cart, auto)]
    greedy, searched = ((predicted(tree, data.values) == target).mean() for tree in trees)
    assert greedy < 0.85 and searched == 1.0


def test_probabilities_are_calibrated_on_unseen_rows():
    random = np.random.default_rng(0)
    values = random.normal(size=(6, 45_000))
    risk = 1 / (1 + np.exp(3 - values[0] - values[1] * (values[2] > 0)))
    data = Dataset(values, np.zeros(6, np.int64), (random.random(45_000) < risk) * 1.0, 2)
    tree = learned(auto, data.subset(np.arange(5000)), prune=True)
    said = tree.outputs(values)[5000:, 1]
    for part in np.array_split(said.argsort(kind="stable"), 5):
        assert said[part].mean() == pytest.approx(risk[5000:][part].mean(), rel=0.15, abs=0.004)


@pytest.mark.parametrize(("classes", "key"), [(0, "r2"), (2, "auc"), (3, "accuracy")])
def test_the_evaluation_shows_each_size_and_the_ensemble(classes, key):
    header, *rows = mixed_rows(700, classes=classes)
    table = to_csv([header, *rows])
    scores = fit(table, evaluate=True).evaluation
    by_size = {size["leaves"]: size[key] for size in scores["sizes"]}
    assert list(by_size)[:6] == [2, 4, 8, 16, 32, 64]
    assert by_size[2] < by_size[8] < by_size[32] < scores["ensemble"][key]
    again = fit(table, evaluate=True, max_leaves=8).evaluation
    assert again[key] == pytest.approx(by_size[8], abs=0.03)
    assert "sizes" not in fit(table, algorithm="cart", evaluate=True).evaluation


@pytest.mark.parametrize("rows", [400, 401, 4003])
@pytest.mark.parametrize("step", [19.9, 1e-7, 3e11])
def test_equal_steps_give_cart_a_leaf_each_at_any_scale(rows, step):
    table = to_csv([["x", "y"], *([x + 0.5, step * (4 * x // rows)] for x in range(rows))])
    model = fit(table, algorithm="cart", task="regression")
    assert answers(model, [[rows * (at + 0.5) / 4] for at in range(4)]) == pytest.approx(
        [0, step, 2 * step, 3 * step]
    )
