"""The answers of a tree's nodes: their own rows', pulled toward a prior as far as those are few."""

from dataclasses import replace

import numpy as np

from gaintree.domain.arrays import owners
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.kernels.trees.traversal import hand_down
from gaintree.domain.trees.traversal import likeliest_classes
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats

# What each prior counts for, in rows. A parent is less than one, so it never outvotes a row.
PARENT_ROWS, TEACHER_ROWS = 0.5, 60.0


def toward_parents(tree: Tree) -> Tree:
    prior = PARENT_ROWS * min(1.0, float(tree.n_samples.min()))
    shrinkage = np.append(1.0, tree.n_samples[1:] / (tree.n_samples[1:] + prior))
    if len(tree.class_weights) == 0:
        values = tree.value * shrinkage
        hand_down(tree.parents, 1.0 - shrinkage, values)
        return tree.answering(values[:, None])
    tree = replace(tree, shrinkage=shrinkage)
    return replace(tree, value=likeliest_classes(tree))


def toward_teacher(tree: Tree, teacher: Floats, data: Dataset) -> Tree:
    """`teacher` is [nodes, classes or 1]. No node answers a class of which it has no row."""
    rows = (tree.n_samples / data.row_weights.mean())[:, None]
    if not data.classes:
        own = tree.value[:, None]
        return tree.answering(own + (teacher - own) * TEACHER_ROWS / (rows + TEACHER_ROWS))
    own = np.zeros(teacher.shape)
    own[owners(tree.class_starts), tree.classes] = tree.class_shares
    shares = rows * own + TEACHER_ROWS * teacher + 0.1 * PARENT_ROWS * own[0]
    likeliest = np.where(own > 0, shares, 0.0).max(axis=1, keepdims=True)
    shares = np.where(own > 0, shares, shares.clip(max=0.99 * likeliest))
    return tree.answering(shares / shares.sum(axis=1, keepdims=True))
