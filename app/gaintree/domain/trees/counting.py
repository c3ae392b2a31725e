"""Counting rows through given splits, wherever either came from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import ranges, starts_of, sum_by
from gaintree.domain.kernels.layout import EVERY_BRANCH
from gaintree.domain.kernels.trees.traversal import BLENDED
from gaintree.domain.trees.counts import ClassCounts, Counts, NumberCounts
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.traversal import apply
from gaintree.domain.types import Flags, Floats, Ints
from gaintree.types.trees import Criterion


class Arrivals(NamedTuple):
    """Where rows stop. A row that took several branches is listed for each, with that part of its
    weight."""

    rows: Ints
    nodes: Ints
    weights: Floats

    def where(self, is_chosen: Flags) -> "Arrivals":
        return Arrivals(self.rows[is_chosen], self.nodes[is_chosen], self.weights[is_chosen])


def send_down(splits: Splits, values: Floats, rows: Ints, weights: Floats) -> Arrivals:
    """Send these rows of `values`, which have these weights, as far as they go.

    A row stops at a leaf, or at a split that has no branch for its category. Where an unknown
    value takes every branch, each gets the share that it has of the known rows.
    """
    nodes, flags = apply(splits, values, rows)
    arrivals = Arrivals(rows, nodes, weights)
    if not splits.blends:
        return arrivals
    standing = sum_by(nodes, weights, len(splits))
    is_waiting = flags & BLENDED != 0
    stopped, waiting = [arrivals.where(~is_waiting)], arrivals.where(is_waiting)
    # The shares at a split are known once every row that is spread above it has come down.
    while len(waiting.rows):
        depths = splits.depths[waiting.nodes]
        is_highest = depths == depths.min()
        shares = unknown_shares(splits, splits.subtree_sums(standing))
        copies = _spread(splits, waiting.where(is_highest), shares)
        nodes, flags = apply(splits, values, copies.rows, copies.nodes)
        copies = copies._replace(nodes=nodes)
        standing += sum_by(nodes, copies.weights, len(splits))
        is_waiting = flags & BLENDED != 0
        stopped.append(copies.where(~is_waiting))
        waiting = _joined([waiting.where(~is_highest), copies.where(is_waiting)])
    return _joined(stopped)


def count(
    splits: Splits, arrivals: Arrivals, target: Floats, criterion: Criterion, class_weights: Floats
) -> Counts:
    """Each node's figures, from the rows that stop at it or below it. It may have none."""
    n_samples = _weight_passing(splits, arrivals.nodes, arrivals.weights)
    if criterion == "squared_error":
        return _count_numbers(splits, arrivals, target[arrivals.rows], n_samples)
    counts = _count_classes(splits, arrivals, target[arrivals.rows], n_samples, class_weights)
    return replace(counts, impurity=_class_impurity(counts, criterion))


def unknown_shares(splits: Splits, n_samples: Floats) -> Floats:
    """For each node of a tree, the share that it gets of an unknown value at its parent."""
    parents = splits.parents[1:]
    with_siblings = splits.children_sums(n_samples)[parents]
    equal_shares = 1 / splits.n_children[parents]
    by_rows = np.divide(n_samples[1:], with_siblings, out=equal_shares, where=with_siblings > 0)
    takers = splits.unknown_child[parents]
    shares = np.where(takers == EVERY_BRANCH, by_rows, takers == np.arange(1, len(splits)))
    return np.append(1.0, shares)


def _spread(splits: Splits, waiting: Arrivals, shares: Floats) -> Arrivals:
    """A copy of each row at each child of the split where it waits."""
    n_children = splits.n_children[waiting.nodes]
    children = ranges(splits.first_child[waiting.nodes], n_children)
    weights = waiting.weights.repeat(n_children) * shares[children]
    copies = Arrivals(waiting.rows.repeat(n_children), children, weights)
    return copies if weights.all() else copies.where(weights > 0)


def _joined(parts: list[Arrivals]) -> Arrivals:
    return Arrivals(*map(np.concatenate, zip(*parts, strict=True)))


def _weight_passing(splits: Splits, ends: Ints, weights: Floats) -> Floats:
    """By node, the weight of the rows that stop at it or below it."""
    passing = splits.subtree_sums(sum_by(ends, weights, len(splits)))
    if not splits.blends:
        return passing
    # The parts of a row add up to one but for the last digits, and 891 rows should read as 891.
    whole = passing.round()
    return np.where(np.abs(passing - whole) < 1e-11 * whole, whole, passing)


def _count_numbers(
    splits: Splits, arrivals: Arrivals, numbers: Floats, n_samples: Floats
) -> NumberCounts:
    nodes, weights, size = arrivals.nodes, arrivals.weights, len(splits)
    divisor = np.where(n_samples > 0, n_samples, 1.0)
    # A leaf's mean is measured from one of its own numbers, so a small spread keeps its digits.
    origin = np.zeros(size)
    origin[nodes] = numbers
    leaf_mean = origin + sum_by(nodes, weights * (numbers - origin[nodes]), size) / divisor
    split_mean = splits.subtree_sums(sum_by(nodes, weights * numbers, size)) / divisor
    mean = np.where(splits.is_split, split_mean, leaf_mean)
    # A node's squared error is that within its children, plus that between them.
    within = sum_by(nodes, weights * (numbers - mean[nodes]) ** 2, size)
    between = splits.children_sums(n_samples * (mean - mean[splits.parents]) ** 2)
    return NumberCounts(
        n_samples=n_samples,
        impurity=splits.subtree_sums(within + between) / divisor,
        unknown_shares=unknown_shares(splits, n_samples),
        mean=mean,
    )


def _count_classes(
    splits: Splits, arrivals: Arrivals, labels: Floats, n_samples: Floats, class_weights: Floats
) -> ClassCounts:
    """A class at a time, since a table of nodes by classes could be too large."""
    n_classes = len(class_weights)
    codes = labels.astype(np.min_scalar_type(n_classes))  # NumPy sorts small integers by radix
    by_class = codes.argsort(kind="stable")
    bounds = codes[by_class].searchsorted(np.arange(1, n_classes, dtype=codes.dtype))
    nodes_by_class, counts_by_class = [], []
    for own in np.split(by_class, bounds):
        passing = _weight_passing(splits, arrivals.nodes[own], arrivals.weights[own])
        nodes_by_class.append(np.flatnonzero(passing))
        counts_by_class.append(passing[nodes_by_class[-1]])
    nodes = np.concatenate(nodes_by_class)
    classes = np.arange(n_classes).repeat([len(part) for part in nodes_by_class])
    by_node = nodes.argsort(kind="stable")
    return ClassCounts(
        n_samples=n_samples,
        impurity=np.zeros(len(splits)),
        unknown_shares=unknown_shares(splits, n_samples),
        starts=starts_of(np.bincount(nodes, minlength=len(splits))),
        classes=classes[by_node],
        class_counts=np.concatenate(counts_by_class)[by_node],
        class_weights=class_weights,
    )


def _class_impurity(counts: ClassCounts, criterion: Criterion) -> Floats:
    shares = counts.class_shares
    terms = -shares * np.log2(shares) if criterion == "entropy" else shares * (1 - shares)
    impurity: Floats = sum_by(counts.nodes, terms, len(counts.n_samples)).clip(0)
    return impurity + 0.0  # adding zero clears the sign of -0.0
