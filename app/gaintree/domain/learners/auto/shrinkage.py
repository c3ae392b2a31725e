"""The answers of a tree's nodes: their own rows', pulled toward a prior as far as those are few."""

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.trees.answers import ParentPrior, TeacherPrior
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats

# What each prior counts for, in rows. A parent is less than one, so it never outvotes a row.
PARENT_ROWS, TEACHER_ROWS = 0.5, 60.0


def toward_parents(tree: Tree) -> Tree:
    least_row = min(1.0, float(tree.counts.n_samples.min()))
    return tree.with_prior(ParentPrior(PARENT_ROWS * least_row))


def toward_teacher(tree: Tree, teacher: Floats, data: Dataset) -> Tree:
    """`teacher` is [nodes, classes or 1]."""
    row_weight = float(data.row_weights.mean())
    return tree.with_prior(TeacherPrior(teacher, TEACHER_ROWS, 0.1 * PARENT_ROWS, row_weight))
