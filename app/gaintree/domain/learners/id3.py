"""ID3, with midpoint thresholds and fractional weights as the textbooks extend it."""

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.exact.partitioning import root_of
from gaintree.domain.kernels.layout import ENTROPY
from gaintree.domain.learners.c45 import finished
from gaintree.domain.learners.learner import Hyperparameters, Learner
from gaintree.domain.progress import Progress
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Ints

# Fractions of rows never come out pure, so growth needs a floor: a node must hold more than one
# row, and two of its branches this much.
SMALLEST_FRACTION = 0.1


def fit(data: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Tree:
    grower = GrowerParams(
        ENTROPY,
        params.class_weights,
        multiway=True,
        fractional=True,
        min_leaf=params.min_leaf or SMALLEST_FRACTION * data.least_weight,
        min_split=1.001 * data.least_weight,
        every_branch=params.min_leaf is not None,
        max_depth=params.deepest,
    )
    is_final = not params.prune
    root = root_of(data, rows, for_last_time=is_final)
    explain = params.explain and is_final
    (tree,) = grow(data, grower, root, explain=explain, progress=progress.part(0.7))
    return finished(tree, data, rows, params, grower, progress)


LEARNER = Learner(
    "id3",
    fit,
    {"classification": "entropy"},
    is_textbook=True,
    prunes_by_default=False,
    few_whole_numbers_are_categories=True,
)
