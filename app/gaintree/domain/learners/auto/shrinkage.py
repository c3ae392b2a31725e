"""Pulling the answers of small nodes toward their parents'."""

from dataclasses import replace

import numpy as np

from gaintree.domain.arrays import owners
from gaintree.domain.kernels.trees.traversal import hand_down
from gaintree.domain.trees.traversal import likeliest_classes
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

LEAST_PRIOR_ROWS = 0.5  # no node claims certainty, however sure its prior


def _shrinkage(parents: Ints, rows: Floats, prior_rows: float) -> Floats:
    return np.where(parents < 0, 1.0, rows / (rows + prior_rows))


def shrunk(parents: Ints, rows: Floats, answers: Floats, prior_rows: float) -> Floats:
    """[outputs, nodes]: as if each node also held `prior_rows` rows with its parent's answer."""
    shrinkage = _shrinkage(parents, rows, prior_rows)
    blended, doubt = answers * shrinkage, 1.0 - shrinkage
    for output in blended:
        hand_down(parents, doubt, output)
    return blended


def own_answers(tree: Tree) -> Floats:
    """[outputs, nodes]: each node's share of each class, or its mean."""
    if len(tree.class_weights) == 0:
        return tree.value[None]
    answers = np.zeros((len(tree.class_weights), len(tree)))
    answers[tree.classes, owners(tree.class_starts)] = tree.class_shares
    return answers


def toward_parents(tree: Tree, prior_rows: float) -> Tree:
    """The tree with its probabilities or its values `shrunk`."""
    if len(tree.class_weights) == 0:
        return replace(
            tree, value=shrunk(tree.parents, tree.n_samples, tree.value[None], prior_rows)[0]
        )
    return _with_shrinkage(tree, _shrinkage(tree.parents, tree.n_samples, prior_rows))


def toward_priors(tree: Tree, priors: Floats, prior_rows: float) -> Tree:
    """As if each node also held `prior_rows` rows with its answer in `priors`.

    Probabilities can only be a blend of a node's own and its parent's, so they take the nearest.
    """
    own = own_answers(tree)
    wanted = own + (priors - own) * prior_rows / (tree.n_samples + prior_rows)
    if len(tree.class_weights) == 0:
        return replace(tree, value=wanted[0])
    shrinkage, given = _shrinkage(tree.parents, tree.n_samples, LEAST_PRIOR_ROWS), own.copy()
    for depth in range(1, tree.depths[-1] + 1):
        nodes = np.flatnonzero(tree.depths == depth)
        above = given[:, tree.parents[nodes]]
        step = own[:, nodes] - above
        along = (step * (wanted[:, nodes] - above)).sum(axis=0)
        shrinkage[nodes] = (along / np.square(step).sum(axis=0).clip(1e-12)).clip(
            0, shrinkage[nodes]
        )
        given[:, nodes] = above + shrinkage[nodes] * step
    return _with_shrinkage(tree, shrinkage)


def _with_shrinkage(tree: Tree, shrinkage: Floats) -> Tree:
    tree = replace(tree, shrinkage=shrinkage)
    return replace(tree, value=likeliest_classes(tree))
