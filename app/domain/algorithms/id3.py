"""ID3, with midpoint thresholds and fractional weights as the textbooks extend it."""

from app.domain.algorithms.c45 import grow_and_prune
from app.domain.algorithms.plan import Plan
from app.domain.arrays import Ints
from app.domain.dataset import Dataset
from app.domain.kernels.layout import ENTROPY
from app.domain.progress import Progress
from app.domain.rules import Rules
from app.domain.tree import Tree

# Fractions of rows never come out pure, so growth needs a floor: a node must hold more than one
# row, and two of its branches this much.
SMALLEST_FRACTION = 0.1


def learn(data: Dataset, rows: Ints, plan: Plan, progress: Progress) -> Tree:
    rules = Rules(
        ENTROPY,
        plan.class_weights,
        multiway=True,
        fractional=True,
        min_leaf=plan.min_leaf or SMALLEST_FRACTION,
        min_split=1.001,
        every_branch=plan.min_leaf is not None,
        max_depth=plan.deepest,
    )
    return grow_and_prune(data, rows, plan, rules, progress)
