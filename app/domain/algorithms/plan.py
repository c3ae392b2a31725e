"""What every algorithm is given."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.domain.arrays import Floats, Ints
from app.domain.dataset import Dataset
from app.domain.frontiers import samples
from app.domain.kernels.layout import Frontier
from app.domain.progress import Progress
from app.domain.rules import NO_LIMIT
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


def root_of(data: Dataset, rows: Ints) -> Frontier:
    if len(rows) == len(data):
        root: Frontier = data.root
        return root
    kept = np.zeros((1, len(data)), np.bool_)
    kept[0, rows] = True
    return samples(data, kept)
