"""C4.5 Release 8."""

from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.candidates import with_candidates
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams, Scorer
from gaintree.domain.growing.exact.partitioning import root_of
from gaintree.domain.growing.exact.raising import prune_by_estimated_errors
from gaintree.domain.growing.pruning import limit_leaves, useful_splits
from gaintree.domain.growing.thresholds import covering_15_digits
from gaintree.domain.kernels.layout import (
    ENTROPY,
    THRESHOLD,
    UNUSABLE,
    Candidates,
    NodeStats,
)
from gaintree.domain.learners.learner import TREE_OPTIONS, Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.threads import in_slices
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import CUT, Tree
from gaintree.domain.types import Flags, Floats, Ints

MIN_LEAF = 2
TOLERANCE = 1e-6
AVERAGE_SLACK = 1e-3  # a gain this far under the average still counts as average
SIDE_SHARE = 0.1  # of a class's fair share of the known rows, what each side of a cut needs
MANY_VALUES = 0.3  # of the rows: such a column is left out of the average gain


def fit(data: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Tree:
    has_many_values = data.categories >= MANY_VALUES * data.row_weights[rows].sum()
    is_averaged = ~has_many_values | has_many_values.all()
    is_penalised = (data.categories == 0) & params.cut_penalty
    grower = GrowerParams(
        ENTROPY,
        params.class_weights,
        score=by_gain_ratio(is_penalised, is_averaged),
        multiway=True,
        fractional=True,
        min_leaf=params.min_leaf or MIN_LEAF,
        side_share=SIDE_SHARE / data.classes if params.cut_penalty else 0.0,
        tie=TOLERANCE,
        max_depth=params.deepest,
    )
    (tree,) = grow(data, grower, root_of(data, rows), progress=progress.part(0.7))
    tree = tree.prune(useful_splits(tree))
    # Without the penalty it is the textbooks' C4.5, whose thresholds are midpoints.
    if params.cut_penalty:
        tree = replace(tree, splits=_on_seen_values(tree.splits, data, rows))
    tree = finished(tree, data, rows, params, grower, progress)
    if params.cut_penalty and tree.candidates is not None:
        tree = replace(tree, candidates=_candidates_on_seen_values(tree.candidates, data, rows))
    return tree


def by_gain_ratio(is_penalised: Flags, is_averaged: Flags) -> Scorer:
    """Gain ratio among the columns of at least average gain, a number paying for its many cuts."""

    def score(found: Candidates, stats: NodeStats, nodes: Ints) -> Floats:
        gain = found.gain
        penalty = np.log2(found.cuts.clip(1)) / stats.weighted_count[nodes, None]
        gain -= np.where(is_penalised, penalty, 0.0)
        gain[(gain < 0) | (is_penalised & (gain < TOLERANCE))] = UNUSABLE
        is_counted = (gain >= 0) & is_averaged
        count = is_counted.sum(axis=1, keepdims=True)
        average = np.where(is_counted, gain, 0.0).sum(axis=1, keepdims=True) / count.clip(1)
        ratio = gain / found.split_info.clip(TOLERANCE)
        is_eligible = (count > 0) & (gain >= average - AVERAGE_SLACK) & (ratio > TOLERANCE)
        return np.where(is_eligible, ratio, UNUSABLE)

    return score


def finished(
    tree: Tree,
    data: Dataset,
    rows: Ints,
    params: Hyperparameters,
    grower: GrowerParams,
    progress: Progress,
) -> Tree:
    """A grown tree, pruned by estimated errors and cut to size if that was asked for."""
    if params.prune:
        tree = prune_by_estimated_errors(tree.prune(useful_splits(tree)), data, rows)
        progress.advance(0.1)
    tree = limit_leaves(tree, params.max_leaves)
    if params.explain:
        tree = with_candidates(data, rows, grower, tree, progress.part(0.1))
    progress.finish()
    return tree


def _on_seen_values(splits: Splits, data: Dataset, rows: Ints) -> Splits:
    threshold = splits.threshold.copy()
    is_cut = splits.kind == THRESHOLD
    columns = np.unique(splits.column[is_cut])

    def lower(start: int, stop: int) -> None:
        for column in columns[start:stop]:
            own = is_cut & (splits.column == column)
            threshold[own] = _seen_below(threshold[own], data.values[column, rows])

    in_slices(lower, len(columns), data.values.size)
    return replace(splits, threshold=threshold)


def _candidates_on_seen_values(candidates: Floats, data: Dataset, rows: Ints) -> Floats:
    lowered, columns = candidates.copy(), data.columns.numbers

    def lower(start: int, stop: int) -> None:
        for column in columns[start:stop]:
            cuts = lowered[:, column, CUT]
            has_cut = ~np.isnan(cuts)
            cuts[has_cut] = _seen_below(cuts[has_cut], data.values[column, rows])

    in_slices(lower, len(columns), data.values.size)
    return lowered


def _seen_below(thresholds: Floats, values: Floats) -> Floats:
    """For each threshold, the largest of the values that is not above it."""
    seen = np.sort(values)
    below: Floats = seen[seen.searchsorted(thresholds, "right") - 1]
    return covering_15_digits(below, thresholds) + 0.0  # adding zero clears the sign of -0.0


LEARNER = Learner(
    "c45", fit, {"classification": "entropy"}, (*TREE_OPTIONS, "cut_penalty"), is_textbook=True
)
