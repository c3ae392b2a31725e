"""The one tree that is served, grown on the teacher's probabilities.

A tree runs out of rows long before it runs out of things to learn. So the teacher answers for the
real rows and for made-up ones, and the tree is grown on those answers, which hold little noise.
"""

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.growing.histogram.ensemble import outputs_of
from gaintree.domain.growing.histogram.grower import Grower, targets_of
from gaintree.domain.kernels.histogram.layout import WEIGHT, Bins, NodePool, SplitParams, Targets
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR
from gaintree.domain.learners.auto.search import Search
from gaintree.domain.learners.auto.subtrees import Loss
from gaintree.domain.learners.auto.synthesis import with_made_up_rows
from gaintree.domain.learners.auto.teacher import Teacher
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.trees.ensemble import every_class
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

LISTED_CLASSES = 3  # of a row's likeliest, those that it teaches
SMALLEST_SHARE = 0.02
MOST_LEAVES = 4096  # unless max_leaves allows more
ENTROPY_SHARE = 0.3  # what all the root's entropy counts for, beside an error rate
# Where max_leaves sets the size, each leaf is precious: the search is this many times as wide and,
# unless a class is rare, errors count for more.
SIZED_BREADTH = 3
# The price of a leaf, in rows that it must put right, or for a number in squared errors.
LEAF_PRICE, NUMBER_LEAF_PRICE = 0.3, 1.5
# The price of reading: for e times the leaves, from an easy size on; and for a thousand, squared.
SIZE_PRICE, NUMBER_SIZE_PRICE, EASY_LEAVES, BULK_PRICE = 0.017, 0.024, 24, 0.012
LEAST_EXPLAINED = 0.04
LEAST_PRICE = 0.04  # the share of a leaf's price that is asked where max_leaves sets the size
CATEGORY_COST, MANY_COST = 0.03, 0.12  # of what a category would gain by chance on the real targets
_CELLS_AT_ONCE = 1 << 21


class Student:
    """Losses are shares: of the rows that are wrong, or of the variance that is left."""

    def __init__(self, teacher: Teacher, params: Hyperparameters, made_up: int) -> None:
        self.data = data = teacher.forest.data
        self.bins, bases = with_made_up_rows(teacher.forest, made_up)
        self.weights = data.row_weights[bases] * (len(data) / data.row_weights[bases].sum())
        self.classes, self.answers = _soft_labels(teacher, self.bins, params.class_weights)
        targets, is_sized = self._targets(), params.max_leaves != NO_LIMIT
        total = float(targets.stats[:, WEIGHT].sum())
        if data.classes:
            shares = data.class_counts * params.class_weights
            shares = shares[shares > 0] / shares.sum()
            entropy = ENTROPY_SHARE * (max(1 / 3, shares.max() ** 2) if is_sized else 1)
            impurity, error = entropy / -(shares @ np.log(shares)) / total, 1 / total
            noise, self.leaf_price = 0.5, LEAF_PRICE / len(data)
        else:
            misses = np.square(teacher.held_out[:, 0] - data.target[teacher.rows])
            noise = max(float(np.average(misses, weights=data.row_weights[teacher.rows])), 1e-3)
            impurity, error = 1 / total, 0.0
            self.leaf_price = NUMBER_LEAF_PRICE * noise / len(data)
        min_leaf, least = float(params.min_leaf or 1), LEAST_PRICE * self.leaf_price
        criterion = ENTROPY if data.classes else SQUARED_ERROR
        split = SplitParams(criterion, 0.0, min_leaf, CATEGORY_COST * noise, MANY_COST * noise, 0.1)
        self.search = Search(
            Grower(self.bins, targets, split),
            Loss(impurity, error, least),
            params.max_depth,
            max(MOST_LEAVES, params.max_leaves * is_sized),
            SIZED_BREADTH if is_sized else 1,
        )
        losses = self.search.subtrees.losses
        self.explained = float(1 - losses[-1] / losses[0]) if data.classes else 1 - noise

    def readable_size(self, most: int) -> int:
        """The leaves past which a better fit is not worth the reading.

        Prices go by how much of the loss any tree explains, so that a faint signal still shows.
        """
        losses = self.search.subtrees.losses[:most]
        price = reading_prices(len(losses), self.data.classes)
        price += self.leaf_price * np.arange(1, len(losses) + 1)
        return int((losses + max(self.explained, LEAST_EXPLAINED) * price).argmin()) + 1

    def _targets(self) -> Targets:
        data, sums = self.data, self.answers * self.weights[:, None]
        if data.classes > 2:
            sums[sums < SMALLEST_SHARE * sums[:, :1]] = 0.0
            return targets_of(sums, self.classes, sums.sum(axis=1), data, is_entropy=True)
        weights = sums.sum(axis=1) if data.classes else self.weights
        return targets_of(sums[:, -1:], None, weights, data, is_entropy=data.classes > 0)

    def node_answers(self, trees: NodePool, tree: Tree) -> Floats:
        """[nodes, classes or 1]: the teacher's mean answer at each node of a searched tree."""
        leaves, nodes = self.search.grower.leaves_of(trees), len(tree)
        width = max(1, self.data.classes)
        cells = (leaves[:, None] * np.int64(width) + self.classes).ravel()
        sums = sum_by(cells, (self.answers * self.weights[:, None]).ravel(), nodes * width)
        totals = np.array(
            [tree.splits.subtree_sums(part) for part in sums.reshape(nodes, width).T]
        ).T
        weights = tree.splits.subtree_sums(sum_by(leaves.astype(np.int64), self.weights, nodes))
        means: Floats = totals / (totals.sum(axis=1) if self.data.classes else weights)[:, None]
        return means


def reading_prices(most: int, classes: int) -> Floats:
    """For trees of 1, 2, 3, … leaves, as shares of the loss that a tree can explain."""
    leaves, size_price = np.arange(1, most + 1), SIZE_PRICE if classes else NUMBER_SIZE_PRICE
    prices: Floats = size_price * np.log(leaves + EASY_LEAVES) + BULK_PRICE * (leaves / 1000) ** 2
    return prices


def _soft_labels(teacher: Teacher, bins: Bins, class_weights: Floats) -> tuple[Ints, Floats]:
    """[rows, listed]: each row's classes and their weighted probabilities, or else its number.

    Over two classes, only the likeliest are listed, the greatest first.
    """
    classes, size = len(class_weights), bins.by_column.shape[1]
    step, parts = _CELLS_AT_ONCE // outputs_of(classes), []
    for start in range(0, size, step):
        own = np.ascontiguousarray(bins.by_column[:, start : start + step])
        answers = teacher.predict(bins._replace(by_column=own))
        if classes:
            answers = every_class(answers) * class_weights
        if classes > 2:
            rows, listed = np.arange(len(answers)), []
            for _ in range(min(classes, LISTED_CLASSES)):
                likeliest = answers.argmax(axis=1)
                listed.append((likeliest, answers[rows, likeliest]))
                answers[rows, likeliest] = 0.0
            parts.append(tuple(np.stack(part, axis=1) for part in zip(*listed, strict=True)))
        else:
            parts.append((np.broadcast_to(np.arange(answers.shape[1]), answers.shape), answers))
    outputs, answers = map(np.concatenate, zip(*parts, strict=True))
    return outputs, answers
