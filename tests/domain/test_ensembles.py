"""Forests and boosting, and their reasons."""

import itertools
import math
import subprocess
import sys

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from gaintree.domain import threads
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram import boosting as growing
from gaintree.domain.learners import LEARNERS
from gaintree.domain.models.members import one_tree
from gaintree.domain.progress import Progress
from gaintree.domain.trees.contributions import contributions
from gaintree.domain.trees.traversal import apply
from gaintree.errors import CancelledError, InvalidInputError, TooLargeError
from gaintree.exports import export
from gaintree.library import loading
from tests.domain.tables import generated, learned
from tests.support.models import (
    TENNIS,
    fit,
    from_csv,
    limits,
    mixed_rows,
    nodes,
    predictions,
    scored,
    to_csv,
)
from tests.support.processes import environment

ENSEMBLES = pytest.mark.parametrize("algorithm", ["forest", "boosting"])
TASKS = pytest.mark.parametrize("classes", [0, 2, 4])
ROWS = [row[:-1] for row in mixed_rows(25, 1, 0.2)[1:]] + [[9e9, 3, "mauve", "x", True, None]]


def small(algorithm, classes, **options):
    return fit(to_csv(mixed_rows(200, 0, 0.05, classes)), algorithm=algorithm, trees=6, **options)


@ENSEMBLES
@TASKS
def test_it_beats_the_default_tree_on_new_rows(algorithm, classes):
    data = generated(4000, classes, 5, (3, 12), blanks=0.03)
    known, losses = data.subset(np.arange(1000)), []
    truth = np.equal(data.target[:, None], range(classes)) if classes else data.target[:, None]
    for name in (algorithm, "cart"):
        found = learned(LEARNERS[name], known, prune=True).outputs(data.values)
        losses.append(np.square(found - truth)[1000:].mean())
    assert losses[0] < 0.95 * losses[1]


def test_boosting_does_exactly_what_it_is_told():
    data = generated(3000, 0)
    slow, quick = (
        learned(LEARNERS["boosting"], data, trees=7, max_leaves=9, learning_rate=rate)
        for rate in (0.01, 0.5)
    )
    for ensemble in (slow, quick):
        assert [ensemble.member(n).splits.n_leaves for n in range(ensemble.n_trees)] == [9] * 7
    np.testing.assert_allclose(slow.member(0).outputs * 50, quick.member(0).outputs)
    assert slow.base == pytest.approx(data.target.mean())


@ENSEMBLES
def test_size_limits_hold(algorithm):
    model = fit(to_csv(mixed_rows(900, classes=2)), algorithm=algorithm, max_depth=3, min_leaf=30)
    assert model.as_summary().depth == 3
    assert model.ensemble.n_samples.min() >= 30


@ENSEMBLES
@TASKS
def test_threads_do_not_change_it(algorithm, classes):
    """The table has enough blocks of rows for boosting to share them out."""
    data, found = generated(4 * growing.BLOCK_ROWS, classes, 2, (5,), blanks=0.02), []
    options = {"trees": 3, "max_depth": 5, "learning_rate": 0.3, "max_leaves": 8}
    try:
        for count in (1, 3):
            threads.use_threads(count)
            with threadpool_limits(count):  # NumPy's own
                found.append(learned(LEARNERS[algorithm], data, **options).outputs(data.values))
    finally:
        threads.use_threads(threads.available_cores())
    np.testing.assert_array_equal(*found)


@ENSEMBLES
def test_categories_past_a_byte_are_learned(algorithm):
    codes = np.arange(6000) % 400
    rows = [
        [f"sort {chr(97 + code % 20)}{chr(97 + code // 20)}", code * 7919 % 101 % 2]
        for code in codes
    ]
    model = fit(to_csv([["c", "y"], *rows]), algorithm=algorithm)
    found = predictions(model, [row[:1] for row in rows[:400]])
    assert [p["value"] for p in found] == [str(row[1]) for row in rows[:400]]


@ENSEMBLES
def test_a_category_that_gives_away_one_of_many_classes_is_learned(algorithm):
    values = np.array([np.arange(2400) % 60, np.random.default_rng(0).random(2400)])
    data = Dataset(values, np.array([60, 0]), values[0], 60)
    found = learned(LEARNERS[algorithm], data.subset(np.arange(1200))).outputs(values)
    assert (found.argmax(axis=1) == data.target)[1200:].mean() > 0.9


@pytest.mark.parametrize("algorithm", ["auto", "forest", "boosting"])
def test_useless_columns_of_many_categories_do_little_harm(algorithm):
    random = np.random.default_rng(0)
    values = np.array([*random.random((8, 4000)), *random.integers(300, size=(2, 4000))])
    risk = 1 / (1 + np.exp(4 - 4 * values[0]))
    data = Dataset(values, np.array([0] * 8 + [300] * 2), (random.random(4000) < risk) * 1.0, 2)
    found = learned(LEARNERS[algorithm], data.subset(np.arange(1500)), prune=True).outputs(values)
    assert np.corrcoef(found[1500:, 1], risk[1500:])[0, 1] > 0.75


def expectation(member, row, known, node=0):
    """The tree's mean answer when only the `known` columns are."""
    splits = member.splits
    if not splits.is_split[node]:
        return member.outputs[node]
    children = list(splits.children_of(node))
    if splits.column[node] in known:
        (leaf,), _ = apply(splits, row, starts=np.array([node]))
        (taken,) = set(children) & set(splits.path_to(leaf))
        return expectation(member, row, known, taken)
    shares = member.n_samples[children] / member.n_samples[node]
    return shares @ [expectation(member, row, known, child) for child in children]


@ENSEMBLES
@TASKS
def test_contributions_are_the_shapley_values(algorithm, classes):
    data = generated(300, classes, 3, (6,), blanks=0.1)
    ensemble = learned(LEARNERS[algorithm], data, trees=3, max_depth=6, min_leaf=8)
    members, rows = [ensemble.member(number) for number in range(3)], np.arange(4)
    totals = ensemble.totals(data.values, rows)
    found = contributions(ensemble, data.values, rows, totals, np.ones(4, np.int64))
    for at in rows:
        mix = np.eye(len(ensemble.base))[int(classes > 2)]
        if classes > 2 and algorithm == "boosting":
            others = np.exp(totals[at]) * (1 - mix)
            mix = mix - others / others.sum()
        row = data.values[:, [at]].copy()
        subsets = [s for size in range(5) for s in itertools.combinations(range(4), size)]
        worth = {s: sum(expectation(member, row, s) @ mix for member in members) for s in subsets}
        expected = [
            sum(
                (worth[tuple(sorted({*s, column}))] - worth[s]) / (4 * math.comb(3, len(s)))
                for s in subsets
                if column not in s
            )
            for column in range(4)
        ]
        assert found.by_column[at] == pytest.approx(expected, abs=1e-10)


@ENSEMBLES
@pytest.mark.parametrize(("classes", "positive"), [(0, None), (2, "c0"), (2, "c1"), (4, None)])
def test_contributions_add_up_to_the_answer(algorithm, classes, positive):
    model = small(algorithm, classes, positive=positive)
    plain = predictions(model, ROWS)
    for explained, other in zip(predictions(model, ROWS, explain=True), plain, strict=True):
        assert explained.items() >= other.items()
        added = [each["contribution"] for each in explained["contributions"]]
        assert added == sorted(added, key=abs, reverse=True)
        total = explained["base"] + sum(added)
        if explained["scale"] == "log_odds":
            total = 1 / (1 + math.exp(-total))
        label = positive or explained["value"]
        assert total == pytest.approx(explained["probabilities"][label] if classes else label)
        assert explained["contributions"][0]["feature"] in explained["reason"]
    assert "'mauve', never seen" in str(plain[-1]["notes"])
    assert "'size' is 9000000000, but training had" in str(plain[-1]["notes"])


def test_the_reason_names_what_raised_the_risk_and_what_lowered_it():
    cells = {"a,p": (1, 39), "a,q": (8, 32), "b,p": (16, 24), "b,q": (36, 4)}
    table = "plan,region,left" + "".join(
        f" / {row},yes" * yes + f" / {row},no" * no for row, (yes, no) in cells.items()
    )
    model = fit(table, algorithm="boosting", threshold=0.2)
    (found,) = predictions(model, [["b", "p"]], explain=True)
    assert found["reason"] == (
        f"left is yes (probability of yes {found['probabilities']['yes']:.0%}, at or over the "
        "threshold of 20%), mostly because plan = b raises that probability, while region = p "
        "lowers it."
    )


@ENSEMBLES
def test_a_scored_file_has_the_same_reasons(algorithm):
    model, (header, *rows) = small(algorithm, 2), mixed_rows(9, 2, 0.2)
    names, *cells = from_csv(scored(model, to_csv([header, *rows]), explain=True))
    for row, found in zip(
        cells, predictions(model, [r[:-1] for r in rows], explain=True), strict=True
    ):
        row = dict(zip(names, row, strict=True))
        assert (row["prediction"], row["reason"]) == (found["value"], found["reason"])
        for each in found["contributions"]:
            assert float(row[f"contribution_{each['feature']}"]) == each["contribution"]


@ENSEMBLES
@TASKS
def test_a_document_gives_the_same_model_and_each_tree_can_be_seen(algorithm, classes):
    model = small(algorithm, classes, evaluate=True)
    stored = export(model, "json")
    again = loading.load_foreign(orjson.loads(stored), limits())
    assert predictions(again, ROWS, explain=True) == predictions(model, ROWS, explain=True)
    assert (again.as_summary(), export(again, "json")) == (model.as_summary(), stored)
    assert sum(f.importance for f in model.as_summary().features) == pytest.approx(1)
    listed = [nodes(one_tree(again, number)) for number in range(6)]
    assert (
        sum(not node["children"] for each in listed for node in each) == model.as_summary().leaves
    )
    assert "tree 4 of 6" in export(again, "svg", tree=4)
    assert export(again, "rules", tree=5).count("IF") == one_tree(again, 5).tree.n_leaves


@pytest.fixture(scope="module")
def stored():
    kinds = itertools.product(("forest", "boosting"), (0, 2, 4))
    return [export(small(*kind, max_depth=2), "json") for kind in kinds]


@settings(max_examples=300)
@given(data=st.data())
def test_any_changed_number_is_refused_or_harmless(stored, data):
    document = orjson.loads(data.draw(st.sampled_from(stored)))
    lists = [found for found in document["ensemble"].values() if found and isinstance(found, list)]
    numbers = data.draw(st.sampled_from(lists))
    wrong = st.sampled_from([-1, 0, 1, 2, 3, 7, 0.5, 2**31 - 1, 1e308, None])
    numbers[data.draw(st.integers(0, len(numbers) - 1))] = data.draw(wrong)
    try:
        model = loading.load_foreign(document, limits())
    except InvalidInputError:
        return
    assert len(predictions(model, ROWS[-4:], explain=True)) == 4
    assert all(export(model, "dot", tree=number) for number in range(model.n_trees))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: fit(TENNIS, trees=5), "trees does not apply to auto, only to forest, boosting"),
        (lambda: fit(TENNIS, algorithm="forest", learning_rate=0.1), "only to boosting"),
        (lambda: fit(TENNIS, algorithm="boosting", prune=True), "prune does not apply"),
        (lambda: fit("a,y / 1,p / 2,p", algorithm="forest"), "a second class"),
        (lambda: export(small("forest", 2), "pmml"), "whole model use .*json.*svg with tree=0"),
        (lambda: export(small("forest", 2), "text"), "holds one tree, and this model has 6"),
        (lambda: export(small("forest", 2), "svg", tree=6), "tree must be below 6"),
    ],
)
def test_what_does_not_apply_is_refused_with_what_does(call, named):
    with pytest.raises(InvalidInputError, match=named):
        call()


def test_a_model_too_large_to_keep_is_refused_before_it_is_grown():
    table = to_csv(mixed_rows(5000, classes=0))
    with pytest.raises(TooLargeError, match="fewer trees"):
        fit(table, algorithm="boosting", trees=10_000, max_leaves=5000, learning_rate=0.1)


@ENSEMBLES
def test_it_works_on_a_tiny_table_and_can_be_cancelled(algorithm):
    assert fit(TENNIS, algorithm=algorithm, evaluate=True).evaluation["rows"] == 14
    progress = Progress()
    progress.cancel()
    with pytest.raises(CancelledError):
        learned(LEARNERS[algorithm], generated(100, 2), progress=progress)


@pytest.mark.parametrize("algorithm", ["forest", "boosting"])
def test_a_row_gets_the_same_last_digit_alone_and_among_others(algorithm):
    model = fit(to_csv(mixed_rows(300, classes=0)), algorithm=algorithm, trees=30)
    rows = [row[:-1] for row in mixed_rows(700, 1, classes=0)[1:]]
    assert [predictions(model, [row])[0] for row in rows[:40]] == predictions(model, rows)[:40]


@TASKS
def test_a_batch_of_many_rows_gets_the_answers_of_each_row_alone(classes):
    """Many rows go through small trees by another kernel. Codes from 62 on have no mask."""
    data = generated(1500, classes, 3, (4, 90), blanks=0.05)
    ensemble = learned(LEARNERS["boosting"], data, trees=8, max_leaves=20, learning_rate=0.3)
    assert np.isnan(ensemble.splits.routes.bounds).any()
    values, rows = data.values.copy(), np.arange(1499, 0, -2)
    values[data.categories > 0, ::7] = -1
    alone = [ensemble.totals(values, rows[at : at + 1])[0] for at in range(len(rows))]
    np.testing.assert_array_equal(ensemble.totals(values, rows), alone)


def test_a_forest_does_not_wait_for_good_on_the_folds_of_another_fit():
    """It is fitted while they take every thread, and they then smooth forests of their own."""
    script = """
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from gaintree.domain import threads
from gaintree.domain.learners import LEARNERS
from tests.domain.tables import generated, learned

threads.use_threads(2)
data, busy = generated(60, 3), Barrier(3)
def fit():
    return learned(LEARNERS["forest"], data, trees=2).n_trees
def fold(_):
    busy.wait()
    busy.wait()
    return fit()
with ThreadPoolExecutor(1) as caller:
    folds = caller.submit(threads.in_parallel, fold, [0, 1])
    busy.wait()
    assert fit() == 2
    busy.wait()
    assert [fit(), *folds.result()] == [2, 2, 2]
"""
    subprocess.run([sys.executable, "-c", script], env=environment(), check=True, timeout=60)
