"""Counting any splits on any rows, and the answers that follow."""

from dataclasses import replace

import numpy as np
import pytest

from gaintree.domain.learners import LEARNERS
from gaintree.domain.trees.answers import ParentPrior
from gaintree.domain.trees.counting import count, send_down
from gaintree.domain.trees.editing import with_new_branches
from gaintree.domain.trees.tree import Tree
from tests.domain.tables import assert_same_arrays, generated, learned

KINDS = [("id3", 3), ("c45", 2), ("cart", 3), ("cart", 0), ("auto", 2), ("auto", 0)]


def recounted(splits, data, criterion, rows=None, class_weights=None):
    rows = np.arange(len(data)) if rows is None else np.asarray(rows, np.int64)
    arrivals = send_down(splits, data.values, rows, data.row_weights[rows])
    class_weights = np.ones(data.classes) if class_weights is None else class_weights
    return Tree.of(splits, count(splits, arrivals, data.target, criterion, class_weights))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("algorithm", "classes"), KINDS)
def test_counting_a_trees_own_rows_gives_what_the_grower_found(algorithm, classes, seed):
    data = generated(400, classes, 3, (3, 7), blanks=0.15, seed=seed)
    data = replace(data, weights=np.random.default_rng(seed).uniform(0.2, 3, len(data)))
    class_weights, learner = np.linspace(0.5, 2, classes), LEARNERS[algorithm]
    tree = learned(learner, data, max_depth=6, class_weights=class_weights)
    again = recounted(tree.splits, data, learner.criteria[data.task], None, class_weights)
    assert tree.n_leaves > 10
    assert_same_arrays(again.counts, tree.counts, 1e-9)


@pytest.mark.parametrize(("algorithm", "classes"), KINDS)
def test_a_node_that_no_row_reaches_answers_as_its_parent(algorithm, classes):
    data, learner = generated(400, classes, 3, (3, 7), blanks=0.1), LEARNERS[algorithm]
    splits = learned(learner, data, max_depth=5).splits
    few = recounted(splits, data, learner.criteria[data.task], rows=range(6))
    empty = np.flatnonzero(few.counts.n_samples == 0)
    assert len(empty) > 5
    assert few.counts.n_samples[0] == pytest.approx(6)
    assert not few.counts.impurity[empty].any()
    assert splits.children_sums(few.counts.unknown_shares) == pytest.approx(splits.is_split * 1.0)
    for tree in (few, few.with_prior(ParentPrior(0.5))):
        answers = tree.probabilities(np.arange(len(tree))) if classes else tree.answers.value
        np.testing.assert_allclose(answers[empty], answers[splits.parents[empty]])


def test_a_row_stops_where_its_category_has_no_branch_until_it_is_given_one():
    data = generated(600, 2, 0, (5, 4))
    data = replace(data, target=np.arange(600.0) % 2)  # so that every split is made
    known = np.flatnonzero((data.values != 2).all(axis=0))
    splits = learned(LEARNERS["id3"], data.subset(known)).splits
    tree = recounted(splits, data, "entropy")
    n_samples = tree.counts.n_samples
    assert (n_samples[0], n_samples[splits.is_leaf].sum()) == (len(data), len(known))

    arrivals = send_down(splits, data.values, np.arange(len(data)), data.row_weights)
    stopped = arrivals.where(splits.is_split[arrivals.nodes])
    wider = with_new_branches(splits, stopped.nodes, np.full(len(stopped.nodes), 2))
    widened = recounted(wider, data, "entropy")
    assert wider.n_leaves == splits.n_leaves + splits.is_split.sum()
    assert widened.counts.n_samples[wider.is_leaf].sum() == len(data)
    values = data.subset(known).values
    np.testing.assert_array_equal(widened.outputs(values), tree.outputs(values))
