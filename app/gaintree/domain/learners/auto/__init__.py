"""Auto: the smallest tree that gives up little, of the kind that does best on held-out rows."""

from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.candidates import with_candidates
from gaintree.domain.kernels.layout import THRESHOLD
from gaintree.domain.learners import cart, id3
from gaintree.domain.learners.auto.candidates import choose_kind
from gaintree.domain.learners.auto.distillation import TaughtTrees
from gaintree.domain.learners.auto.exact import ExactTrees, full_tree, grower_params, one_leaf
from gaintree.domain.learners.auto.finishing import CRITERIA, leaf_rule
from gaintree.domain.learners.auto.memory import memory
from gaintree.domain.learners.auto.teacher import Teacher, fit_teacher
from gaintree.domain.learners.learner import (
    MONOTONE_OPTIONS,
    TREE_OPTIONS,
    Comparison,
    Hyperparameters,
    Learner,
)
from gaintree.domain.progress import Progress
from gaintree.domain.trees.tree import CUT, GAIN, GAIN_RATIO, Tree
from gaintree.domain.types import Ints

SHOWN_LEAVES = 64  # the evaluation shows sizes up to this, or up to four times the tree's own


def settle(data: Dataset, params: Hyperparameters, progress: Progress) -> Hyperparameters:
    """Choose the kind of tree once, so that the folds score the kind that is served."""
    if params.kind is None and params.prune:
        params = replace(params, kind=choose_kind(data, params, progress))
    progress.finish()
    return params


def fit(whole: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Tree:
    data = whole.subset(rows)
    params = settle(data, params, progress.part(0.0))
    if not params.prune:
        tree = full_tree(data, params, progress.part(0.9))
    elif params.kind == "leaf" or not data.can_be_split:
        tree = one_leaf(data, params)
    else:
        teacher = fit_teacher(data, params.directions, progress.part(0.5))
        tree = _trees_by_size(data, teacher, params, len(whole)).served(progress.part(0.4))
    if params.explain:
        grower = grower_params(data, params)
        tree = with_candidates(data, np.arange(len(data)), grower, tree, progress.part(0.1))
    progress.finish()
    return _with_own_gains(tree)


def compare(whole: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Comparison:
    """As `fit`, with the other sizes and the teacher."""
    data = whole.subset(rows)
    params = settle(data, params, progress.part(0.0))
    if not (params.prune and data.can_be_split):
        return Comparison(fit(whole, rows, params, progress), sizes={}, ensemble=None)
    teacher = fit_teacher(data, params.directions, progress.part(0.5))
    if params.kind == "leaf":
        tree = one_leaf(data, params)
        sizes = dict.fromkeys(_shown_sizes(tree, params), tree)
    else:
        trees = _trees_by_size(data, teacher, params, len(whole))
        tree = trees.served(progress.part(0.4))
        sizes = {
            leaves: tree
            if leaves == params.max_leaves
            else trees.shown(leaves, progress.part(0.01))
            for leaves in _shown_sizes(tree, params)
        }
    progress.finish()
    return Comparison(tree, sizes, lambda values: teacher.outputs(values, params.class_weights))


def _trees_by_size(
    data: Dataset, teacher: Teacher, params: Hyperparameters, table_rows: int
) -> TaughtTrees | ExactTrees:
    rule = leaf_rule(teacher, params, table_rows)
    if params.kind == "exact":
        return ExactTrees(data, params, rule)
    return TaughtTrees(data, teacher, params, rule)


def _shown_sizes(tree: Tree, params: Hyperparameters) -> list[int]:
    most = max(SHOWN_LEAVES, 4 * tree.n_leaves)
    return [2**depth for depth in range(1, min(most.bit_length(), params.max_depth + 1))]


def _with_own_gains(tree: Tree) -> Tree:
    """The tested column's candidate is the split that the tree makes, not that column's best."""
    if tree.candidates is None:
        return tree
    splits, weights = tree.splits, tree.counts.weighted_count
    nodes = np.flatnonzero(splits.is_split)[: len(tree.candidates)]
    own = np.full((len(nodes), 3), np.nan)
    own[:, GAIN] = (tree.gains / weights)[nodes].clip(0)
    if tree.is_classifier:
        first = splits.first_child[nodes]
        sides = np.array([weights[first], weights[first + 1]]) / weights[nodes]
        own[:, GAIN_RATIO] = own[:, GAIN] / (-sides * np.log2(sides)).sum(axis=0).clip(1e-12)
    own[:, CUT] = np.where(splits.kind[nodes] == THRESHOLD, splits.threshold[nodes], np.nan)
    candidates = tree.candidates.copy()
    candidates[np.arange(len(nodes)), splits.column[nodes]] = own
    return replace(tree, candidates=candidates)


LEARNER = Learner(
    "auto",
    fit,
    CRITERIA,
    (*TREE_OPTIONS, *MONOTONE_OPTIONS),
    compare=compare,
    settle=settle,
    memory=memory,
    stand_ins={"classification": id3.LEARNER, "regression": cart.LEARNER},
)
