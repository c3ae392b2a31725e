"""What the grower is told. A learner is one set of these parameters plus a way to prune."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gaintree.domain.kernels.layout import ENTROPY, UNUSABLE, Candidates, NodeStats
from gaintree.domain.types import Floats, Ints

NO_LIMIT = 2**31 - 1
NO_COLUMN = -1

# Given the candidates of some nodes, returns a score for each column: the highest wins, and a
# negative one cannot. It may lower `gain`, which the split candidates then show.
Scorer = Callable[[Candidates, NodeStats, Ints], Floats]


def by_gain(found: Candidates, summary: NodeStats, nodes: Ints) -> Floats:
    return found.gain


@dataclass(frozen=True, eq=False)
class GrowerParams:
    criterion: int
    class_weights: Floats
    score: Scorer = by_gain
    multiway: bool = False  # a branch per category, not two sets
    fractional: bool = False  # an unknown value takes every branch, not a learned side
    min_leaf: float = 1.0
    min_split: float = 0.0  # rows that a node needs before it is searched
    every_branch: bool = False  # `min_leaf` binds all the branches of a split, not just two
    side_share: float = 0.0  # of the known rows, what each side of a cut needs (up to 25)
    tie: float = 1e-9  # scores this close are equal: in bits, or as a share of the impurity
    max_depth: int = NO_LIMIT
    directions: Ints | None = None  # by column: 1 or -1 if a cut may only raise or lower the mean

    def choose(self, found: Candidates, summary: NodeStats, nodes: Ints) -> Ints:
        """The leftmost of the best columns at each node, or NO_COLUMN."""
        scores = self.score(found, summary, nodes)
        best = scores.max(axis=1, initial=UNUSABLE)
        margin = self.tie if self.criterion == ENTROPY else self.tie * summary.impurity[nodes]
        leftmost = (scores >= (best - margin).clip(0)[:, None]).argmax(axis=1)
        return np.where(best < 0, NO_COLUMN, leftmost)
