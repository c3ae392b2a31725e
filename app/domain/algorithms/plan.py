"""What every algorithm is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from app.domain.arrays import Floats, Ints
from app.domain.dataset import Dataset
from app.domain.frontiers import samples
from app.domain.grower import grow
from app.domain.guide import Guide
from app.domain.kernels.layout import Frontier
from app.domain.progress import Progress
from app.domain.rules import NO_LIMIT, Rules
from app.domain.tree import Tree


@dataclass(frozen=True, eq=False)
class Plan:
    """The user's options, as the engine needs them."""

    class_weights: Floats  # [classes], with a mean of 1 over the rows; empty for regression
    prune: bool
    max_depth: int = NO_LIMIT
    max_leaves: int = NO_LIMIT
    min_leaf: int | None = None
    explain: bool = True  # keep the working; a tree grown only to be scored needs none

    @property
    def deepest(self) -> int:
        return min(self.max_depth, self.max_leaves - 1)


# Learns from some rows of a table, given in ascending order, and looks at no other.
Algorithm = Callable[[Dataset, Ints, Plan, Progress], Tree]


def root_of(data: Dataset, rows: Ints, for_last_time: bool = False) -> Frontier:
    if len(rows) == len(data):
        root: Frontier = data.take_root() if for_last_time else data.root
        return root
    kept = np.zeros((1, len(data)), np.bool_)
    kept[0, rows] = True
    return samples(data, kept)


def with_working(data: Dataset, rows: Ints, rules: Rules, tree: Tree, progress: Progress) -> Tree:
    """The tree with the working of its first splits, found again if pruning has dropped it."""
    if len(tree) == 1 or len(tree.working):
        return tree
    root = root_of(data, rows, for_last_time=True)
    (again,) = grow(data, rules, root, guide=Guide.of(tree), explain=True, progress=progress)
    return replace(tree, working=again.working)
