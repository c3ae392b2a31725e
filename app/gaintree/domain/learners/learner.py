"""What a learner is given, and what it declares of itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.growing.histogram.forest_size import ForestSize
from gaintree.domain.learners.memory import FitMemory, exact_tree_memory
from gaintree.domain.progress import Progress
from gaintree.domain.trees.ensemble import Estimator
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints
from gaintree.types.base import Task
from gaintree.types.trees import Criterion

TREE_OPTIONS = ("prune", "max_leaves")
MONOTONE_OPTIONS = ("increasing", "decreasing")

TreeKind = Literal["leaf", "taught", "exact"]


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """The user's options, as the engine needs them."""

    class_weights: Floats  # [classes], with a mean of 1 over the rows; empty for regression
    prune: bool
    max_depth: int = NO_LIMIT
    max_leaves: int = NO_LIMIT
    min_leaf: int | None = None
    directions: Ints | None = None  # by column: how the second class, or the value, may move
    trees: int | None = None
    learning_rate: float | None = None
    cut_penalty: bool = True
    kind: TreeKind | None = None  # of `auto`'s tree, once it is settled
    forest_size: ForestSize | None = None  # of a forest's trees, once it is settled
    explain: bool = True  # keep the split candidates; a tree grown only to be scored needs none

    @property
    def deepest(self) -> int:
        return min(self.max_depth, self.max_leaves - 1)


class Comparison(NamedTuple):
    """A fitted tree, and what else might have been served."""

    estimator: Estimator
    sizes: dict[int, Tree]  # the best of at most so many leaves
    ensemble: Callable[[Floats], Floats] | None  # from [columns, rows] to [rows, classes or 1]


def one_tree_memory(data: Dataset, params: Hyperparameters) -> FitMemory:
    return exact_tree_memory(data, len(data), params.prune)


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    # Fits on some rows of a table, given in ascending order, and looks at no other.
    fit: Callable[[Dataset, Ints, Hyperparameters, Progress], Estimator]
    criteria: Mapping[Task, Criterion]  # of each task that it can do
    options: tuple[str, ...] = TREE_OPTIONS  # of those that only some learners take
    # Like `fit`, for a learner whose evaluation also shows other sizes and an ensemble.
    compare: Callable[[Dataset, Ints, Hyperparameters, Progress], Comparison] | None = None
    # Refuses a table for which the model could be too large. It is asked before any fit.
    check_limits: Callable[[Dataset, Hyperparameters], None] | None = None
    # Makes, on the whole table, the choices that the model and its folds must share.
    settle: Callable[[Dataset, Hyperparameters, Progress], Hyperparameters] | None = None
    # What a fit takes. With `params` that are not yet settled, what settling them takes.
    memory: Callable[[Dataset, Hyperparameters], FitMemory] = one_tree_memory
    is_textbook: bool = False  # its leaves are written as the books write them, by their class
    prunes_by_default: bool = True
    few_whole_numbers_are_categories: bool = False
    # What takes its place on a table with too few rows to validate on.
    stand_ins: Mapping[Task, "Learner"] = field(default_factory=dict)
