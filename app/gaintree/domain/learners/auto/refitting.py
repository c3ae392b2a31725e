"""Improving a tree of a given size by local search.

The search among alternatives chooses a split before the subtrees below it. Here each split is
chosen again for the subtrees that it has. When that gains no more, a split is taken out, and the
tree is refitted and grown back to its size.
"""

from itertools import product

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.growing.histogram.buffers import new_node_pool, trimmed
from gaintree.domain.growing.histogram.grower import new_template
from gaintree.domain.kernels.histogram.growing import GrowthParams
from gaintree.domain.kernels.histogram.layout import NO_COLUMN, NodePool
from gaintree.domain.kernels.layout import ENTROPY
from gaintree.domain.learners.auto.search import MOST_CODES, Search
from gaintree.domain.learners.auto.subtrees import Subtrees
from gaintree.domain.progress import Progress
from gaintree.domain.types import Floats

LEAST_FALL = 1e-3  # the share of the loss by which it must fall for refitting to go on
LEAST_PROBABILITY = 1e-4  # added to a leaf's share of a class, so that its log loss is finite


def refit(search: Search, leaves: int, work: float, progress: Progress) -> None:
    """Try to beat the search's best tree of this size, and hand it any tree that does."""
    leaves = min(leaves, len(search.subtrees.losses))
    if leaves > 2:
        refitter = _Refitter(search, leaves, work, progress)
        refitter.run()
        if refitter.best_grown is not None:
            search.add_tree(refitter.best_grown)
    progress.finish()


class _Refitter:
    def __init__(self, search: Search, leaves: int, work: float, progress: Progress) -> None:
        self.search = search
        self.grower = search.grower
        self.loss = search.loss
        self.leaves = leaves
        self.budget = work
        self.spent = 0.0
        self.progress = progress
        self.best = search.subtrees.tree(leaves)
        self.best_loss = search.subtrees.losses[leaves - 1]
        self.best_grown: NodePool | None = None  # a new best, with all that grew below its leaves
        min_gain = search.subtrees.min_gain(leaves)
        self._growth = GrowthParams(search.max_depth, self.grower.n_columns, min_gain, seed=0)
        self._room = new_node_pool(2 * self.grower.n_rows, MOST_CODES)
        self._template = new_template(self.best, np.empty((0, 0)), self.grower.n_rows)

    def run(self) -> None:
        self._descend(self.best, self._leaf_losses(self.best), self.best_loss)
        before = np.inf
        while self.best_loss < (1 - LEAST_FALL) * before:
            before = self.best_loss
            for place, side in product(range(self.leaves - 1), range(2)):
                if self.spent >= self.budget:
                    return
                splits = np.flatnonzero(self.best.nodes["column"] != NO_COLUMN)
                self._try_without(splits[place % len(splits)], side)

    def _try_without(self, split: int, side: int) -> None:
        """Refit the best tree with one of this split's children in its place."""
        nodes = self.best.nodes.copy()
        leaf_losses = self._leaf_losses(self.best)
        child = nodes["first_child"][split] + side
        nodes[split] = nodes[child]
        leaf_losses[split] = leaf_losses[child]
        if nodes["column"][0] != NO_COLUMN:
            self._descend(self.best._replace(nodes=nodes), leaf_losses, np.inf)

    def _descend(self, tree: NodePool, leaf_losses: Floats, loss: float) -> None:
        """Refit for as long as the loss falls fast enough to beat the best."""
        while self.spent < self.budget:
            grown = self._grow_after(tree, leaf_losses)
            tree = grown.tree(self.leaves)
            fall = loss - grown.losses[-1]
            loss = grown.losses[-1]
            if loss < self.best_loss:
                self.best = tree
                self.best_loss = loss
                self.best_grown = grown.pool
            if len(tree.nodes) == 1 or fall < max(LEAST_FALL * loss, loss - self.best_loss):
                return
            leaf_losses = self._leaf_losses(tree)

    def _grow_after(self, tree: NodePool, leaf_losses: Floats) -> Subtrees:
        """Grow on all the rows with this tree as the template."""
        self._room.used[:] = 0
        rows = np.arange(self.grower.n_rows, dtype=np.uint32)
        template = self._template._replace(pool=tree, losses=leaf_losses)
        self.search.grow(self._room, rows, self._growth, template=template)
        grown = Subtrees(trimmed(self._room), {}, self.loss, self.leaves)
        work = self.search.passes_in(self._room)
        self.spent += work
        self.progress.advance(work / self.budget)
        return grown

    def _leaf_losses(self, tree: NodePool) -> Floats:
        """The tree's `Template.losses`, in the units of a gain."""
        weights = tree.nodes["weight"]
        totals = tree.nodes["total"]
        if self.grower.params.criterion != ENTROPY:
            # (y - mean)² is mean² - 2 mean y + y², and the last is the same at every leaf.
            return np.column_stack((np.square(totals / weights), -2 * totals / weights))
        has_two_classes = len(self.grower.targets.outputs) == 0
        if has_two_classes:
            counts = np.column_stack((weights - totals, totals)).clip(0)
        else:
            counts = self._class_counts(tree)
        is_wrong = np.arange(counts.shape[1]) != tree.nodes["answer"][:, None]
        log_shares = np.log(counts / weights[:, None] + LEAST_PROBABILITY)
        losses: Floats = np.where(is_wrong, self.loss.error, 0.0) - self.loss.impurity * log_shares
        if (
            has_two_classes
        ):  # all the weight loses as the first class, and the second the difference
            losses[:, 1] -= losses[:, 0]
        return losses / (self.loss.impurity + self.loss.error)

    def _class_counts(self, tree: NodePool) -> Floats:
        """[nodes, classes], among over two classes. Only the leaves' are filled."""
        targets = self.grower.targets
        n_classes = int(targets.outputs.max()) + 1
        cells = self.grower.leaves_of(tree)[:, None] * np.int64(n_classes) + targets.outputs
        counts = sum_by(cells.ravel(), targets.sums.ravel(), len(tree.nodes) * n_classes)
        return counts.reshape(-1, n_classes)
