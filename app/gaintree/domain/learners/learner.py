"""What a learner is given, and what it declares of itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.progress import Progress
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Criterion, Floats, Ints, Task


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """The user's options, as the engine needs them."""

    class_weights: Floats  # [classes], with a mean of 1 over the rows; empty for regression
    prune: bool
    max_depth: int = NO_LIMIT
    max_leaves: int = NO_LIMIT
    min_leaf: int | None = None
    explain: bool = True  # keep the split candidates; a tree grown only to be scored needs none

    @property
    def deepest(self) -> int:
        return min(self.max_depth, self.max_leaves - 1)


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    # Fits on some rows of a table, given in ascending order, and looks at no other.
    fit: Callable[[Dataset, Ints, Hyperparameters, Progress], Tree]
    criteria: Mapping[Task, Criterion]  # of each task that it can do
    prunes_by_default: bool = True
    few_whole_numbers_are_categories: bool = False
    # What takes its place on a table with too few rows to validate on.
    stand_ins: Mapping[Task, "Learner"] = field(default_factory=dict)
