"""A default tree is small, and each of its leaves stands on its rows."""

import numpy as np
import pandas as pd
import pytest

import gaintree
from tests.support.leaf_rules import RULES, broken_rules
from tests.support.needs import DATA, needs_data


def noisy(rows, classes, seed, base_rate=0.5):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 5)).round(2), columns=list("abcde"))
    frame["kind"] = random.choice(list("pqrstu"), rows)
    signal = frame.a + frame.b * frame.c + (frame.kind < "r") + 1.2 * random.normal(size=rows)
    frame.loc[random.random(rows) < 0.1, "b"] = None
    if classes == 2:
        return frame.assign(y=np.where(signal > signal.quantile(1 - base_rate), "yes", "no"))
    labels = [f"c{code}" for code in range(classes)]
    return frame.assign(y=pd.qcut(signal, classes, labels).astype(str) if classes else signal)


@pytest.mark.parametrize("options", [{}, {"max_leaves": 40}])
@pytest.mark.parametrize(
    ("classes", "base_rate", "least"), [(2, 0.5, 5), (2, 0.1, 10), (4, 0, 5), (35, 0, 5), (0, 0, 5)]
)
def test_no_leaf_breaks_a_rule(classes, base_rate, least, options):
    for seed, rows in enumerate((500, 2500)):
        model = gaintree.fit(noisy(rows, classes, seed, base_rate), evaluate=False, **options)
        assert model.leaves > 1
        assert broken_rules(model.tree(), least) == dict.fromkeys(RULES, 0)


def test_the_rules_hold_on_all_the_rows_of_a_table_that_is_sampled():
    model = gaintree.fit(noisy(170_000, 2, 0, 0.03), evaluate=False, max_leaves=64)
    assert model.leaves > 30
    assert broken_rules(model.tree(), 10) == dict.fromkeys(RULES, 0)


def test_the_check_finds_what_an_unpruned_tree_breaks():
    model = gaintree.fit(noisy(600, 2, 0), algorithm="cart", prune=False, max_depth=7)
    broken = broken_rules(model.tree(), 5)
    assert broken["too small"] > 5
    assert broken["a sibling by chance"] > 0


def test_a_rule_keeps_the_small_leaf_that_it_needs():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.integers(0, 20, 800), "b": random.choice(list("pq"), 800)})
    frame["y"] = np.where(frame.a < 10, "low", "high")
    frame.loc[:3, ["b", "y"]] = "z", "odd"
    model = gaintree.fit(frame, evaluate=False)
    assert model.leaves == 3
    assert [answer.value for answer in model.predict(frame)] == frame.y.tolist()


def test_the_sizes_go_past_the_default():
    model = gaintree.fit(noisy(1500, 2, 0))
    assert model.leaves < 30
    assert model.evaluation.sizes[-1]["leaves"] >= max(64, 2 * model.leaves)


@needs_data
@pytest.mark.parametrize(
    ("name", "most_leaves", "least"), [("credit-g", 32, 10), ("titanic", 12, 5), ("iris", 4, 1)]
)
def test_the_trees_of_well_known_tables_are_small(name, most_leaves, least):
    target = {"titanic": "Survived"}.get(name)
    model = gaintree.fit(DATA / "datasets" / f"{name}.csv", target=target, evaluate=False)
    assert model.leaves <= most_leaves
    assert broken_rules(model.tree(), least) == dict.fromkeys(RULES, 0)
