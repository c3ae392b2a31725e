"""Improving a tree of a given size by local search.

The search among rivals chooses a split before the subtrees below it. Here each split is chosen
again for the subtrees that it has. When that gains no more, a split is taken out, and the tree is
refitted and grown back to its size.
"""

from itertools import product

import numpy as np

from gaintree.domain.arrays import sum_by
from gaintree.domain.growing.histogram.buffers import new_node_pool, trimmed
from gaintree.domain.kernels.histogram.growing import GrowthParams
from gaintree.domain.kernels.histogram.layout import NO_COLUMN, WORK, NodePool
from gaintree.domain.kernels.histogram.templates import Template
from gaintree.domain.kernels.layout import ENTROPY
from gaintree.domain.learners.auto.search import MOST_CODES, Search
from gaintree.domain.learners.auto.subtrees import Subtrees
from gaintree.domain.progress import Progress
from gaintree.domain.types import Floats

LEAST_FALL = 1e-3  # of the loss, for refitting to go on
_CELL_WORK = 30  # nanoseconds, for a class at a node


def refit(search: Search, leaves: int, work: float, progress: Progress) -> None:
    """Try to beat the search's best tree of this size, and hand it any tree that does."""
    if (leaves := min(leaves, len(search.subtrees.losses))) > 2:
        refitter = _Refitter(search, leaves, work, progress)
        refitter.run()
        if refitter.grown:
            search.add_tree(refitter.grown)
    progress.finish()


class _Refitter:
    def __init__(self, search: Search, leaves: int, work: float, progress: Progress) -> None:
        self.search, self.grower, self.leaves = search, search.grower, leaves
        self.work, self.done, self.progress = work, 0, progress
        self.best, self.loss = search.subtrees.tree(leaves), search.subtrees.losses[leaves - 1]
        self.grown: NodePool | None = None  # the best, with what was grown below its leaves
        size, columns = len(self.grower.targets.stats), len(self.grower.bins.counts)
        self._growth = GrowthParams(search.max_depth, columns, search.subtrees.min_gain(leaves), 0)
        self._room, self._rows = (
            new_node_pool(2 * size, MOST_CODES),
            np.arange(size, dtype=np.uint32),
        )
        self._scratch = (np.zeros(2 * size, np.int64), np.empty(size), np.empty(2 * size, np.int64))

    def run(self) -> None:
        self._descend(self.best, self._leaf_losses(self.best), self.loss)
        before = np.inf
        while self.loss < (1 - LEAST_FALL) * before:
            before = self.loss
            for place, side in product(range(self.leaves - 1), range(2)):
                if self.done >= self.work:
                    return
                splits = np.flatnonzero(self.best.nodes["column"] != NO_COLUMN)
                self._try_without(splits[place % len(splits)], side)

    def _try_without(self, split: int, side: int) -> None:
        """One of its children takes its place."""
        nodes, losses = self.best.nodes.copy(), self._leaf_losses(self.best)
        child = nodes["first_child"][split] + side
        nodes[split], losses[split] = nodes[child], losses[child]
        if nodes["column"][0] != NO_COLUMN:
            self._descend(self.best._replace(nodes=nodes), losses, np.inf)

    def _descend(self, tree: NodePool, losses: Floats, loss: float) -> None:
        """Refit for as long as the loss falls fast enough to beat the best."""
        while self.done < self.work:
            self._room.used[:], template = 0, Template(tree, losses, *self._scratch)
            self.grower.grow(self._room, self._rows.copy(), self._growth, template=template)
            found = Subtrees(trimmed(self._room), {}, self.search.loss, self.leaves)
            self.done += found.pool.used[WORK]
            self.progress.advance(found.pool.used[WORK] / self.work)
            tree, fall, loss = found.tree(self.leaves), loss - found.losses[-1], found.losses[-1]
            if loss < self.loss:
                self.best, self.loss, self.grown = tree, loss, found.pool
            if len(tree.nodes) == 1 or fall < max(LEAST_FALL * loss, loss - self.loss):
                return
            losses = self._leaf_losses(tree)

    def _leaf_losses(self, tree: NodePool) -> Floats:
        """As a template has them, in the units of a gain."""
        targets, loss = self.grower.targets, self.search.loss
        weights, totals = tree.nodes["weight"], tree.nodes["total"]
        if self.grower.params.criterion != ENTROPY:
            return np.stack((np.square(totals / weights), -2 * totals / weights), axis=1)
        sums = np.c_[weights - totals, totals].clip(0)
        if len(targets.outputs):
            width = int(targets.outputs.max()) + 1
            cells = self.grower.leaves_of(tree)[:, None] * np.int64(width) + targets.outputs
            sums = sum_by(cells.ravel(), targets.sums.ravel(), len(weights) * width)
            sums = sums.reshape(-1, width)
            self.done += _CELL_WORK * sums.size + 5 * cells.size
        is_wrong = np.arange(sums.shape[1]) != sums.argmax(axis=1)[:, None]
        losses: Floats = loss.error * is_wrong - loss.impurity * np.log(
            sums / weights[:, None] + 1e-4
        )
        if len(targets.outputs) == 0:
            losses[:, 1] -= losses[:, 0]
        return losses / (loss.impurity + loss.error)
