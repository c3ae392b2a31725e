"""Made-up rows that lie among the real ones."""

import numpy as np

from gaintree.domain.arrays import starts_of
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.trees.traversal import apply
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

NEIGHBOURHOOD = 100  # a row's mate comes from a node of at most this many rows
SWAP_SHARE = 0.2  # of a row's cells, those that come from its mate
JITTER = 0.25  # the spread of a number's move, as a share of the distance to its mate's
MATING_TREES = 8


def with_made_up_rows(data: Dataset, trees: list[Tree], count: int) -> Floats:
    """[columns, rows]: the real rows, then `count` more.

    Each is a real row with some cells taken from a mate nearby, and its numbers moved by a random
    part of the distance to that mate. Numbers move by rank, so they stay values that occur.
    """
    random = np.random.default_rng(1)
    bases = np.resize(random.permutation(len(data)), count)
    trees = trees[:MATING_TREES]
    parts = zip(trees, np.array_split(bases, len(trees)), strict=True)
    mates = np.concatenate([_mates(data, tree, part, random) for tree, part in parts])
    values = np.empty((len(data.values), len(data) + count))
    values[:, : len(data)] = data.values
    for real, made_up, categories in zip(
        data.values, values[:, len(data) :], data.categories, strict=True
    ):
        donors = np.where(random.random(count) < SWAP_SHARE, mates, bases)
        if categories == 0:
            order = real.argsort(kind="stable")
            rank, known = order.argsort(), np.count_nonzero(~np.isnan(real))
            step = JITTER * random.standard_normal(count) * (rank[bases] - rank[mates])
            moved = (rank[donors] + np.rint(step).astype(np.int64)).clip(0, known - 1)
            donors = np.where(np.maximum(rank[bases], rank[mates]) < known, order[moved], donors)
        made_up[:] = real[donors]
    return values


def _mates(data: Dataset, tree: Tree, rows: Ints, random: np.random.Generator) -> Ints:
    """For each of these rows, any row that the top of the tree puts with it."""
    nodes = apply(tree.prune(tree.n_samples > NEIGHBOURHOOD), data.values)[0]
    sizes = np.bincount(nodes)
    places = starts_of(sizes)[nodes[rows]] + random.integers(sizes[nodes[rows]])
    mates: Ints = nodes.argsort(kind="stable")[places]
    return mates
