"""C4.5's pruning by estimated errors, in which a subtree may take its parent's place."""

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.partitioning import root_of
from gaintree.domain.kernels.layout import Frontier
from gaintree.domain.kernels.trees.raising import NO_SPLIT, Stack, prune_and_raise
from gaintree.domain.trees.counting import count, send_down
from gaintree.domain.trees.editing import with_new_branches, with_subtrees_raised
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Ints


def prune_by_estimated_errors(tree: Tree, data: Dataset, rows: Ints) -> Tree:
    """`rows` are those that the tree was grown on."""
    root = root_of(data, rows)
    source = _sources(tree, data, root)
    splits = with_subtrees_raised(tree.splits, source, source != NO_SPLIT)
    weights = data.row_weights[rows]
    arrivals = send_down(splits, data.values, rows, weights)
    # A raised subtree may meet categories that it had no branch for. Each becomes a leaf.
    stranded = arrivals.where(splits.is_split[arrivals.nodes])
    if len(stranded.rows):
        categories = data.values[splits.column[stranded.nodes], stranded.rows].astype(np.int64)
        splits = with_new_branches(splits, stranded.nodes, categories)
        arrivals = send_down(splits, data.values, rows, weights)
    class_weights = tree.by_class.class_weights
    return Tree.of(splits, count(splits, arrivals, data.target, "entropy", class_weights))


def _sources(tree: Tree, data: Dataset, root: Frontier) -> Ints:
    """For each node, the one whose test and children it is to have, or NO_SPLIT."""
    routes, class_weights = tree.splits.routes, tree.by_class.class_weights
    room = 8  # the stack's pages cost nothing until they are used
    while True:
        source = np.where(tree.splits.is_split, np.arange(len(tree)), NO_SPLIT)
        stack = _new_stack(data, root, len(tree), room)
        if prune_and_raise(routes, data.values, class_weights, len(root.rows), stack, source):
            return source
        room *= 4


def _new_stack(data: Dataset, root: Frontier, n_nodes: int, room: int) -> Stack:
    """It starts with the root's rows, and has `room` times what one level needs."""
    n_rows, n_keys = len(root.rows), int(data.categories.max(initial=2)) + 2
    n_frames, n_instances = room * (n_nodes + n_keys), room * n_rows + 1024
    stack = Stack(
        frames=np.zeros((n_frames, 8), np.int64),
        errors=np.zeros((n_frames, 3)),
        rows=np.empty(n_instances, np.uint32),
        weights=np.empty(n_instances),
        labels=np.empty(n_instances, np.uint32),
        keys=np.empty(n_rows, np.int64),
        present=np.zeros(n_keys, np.int64),
        sizes=np.zeros(n_keys, np.int64),
        key_weights=np.zeros(n_keys),
    )
    stack.rows[:n_rows] = root.rows
    stack.weights[:n_rows] = root.weights
    stack.labels[:n_rows] = root.targets
    return stack
