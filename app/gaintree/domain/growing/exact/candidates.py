"""The best split that each column offers at a node, which is kept to show a tree's working."""

from dataclasses import replace

import numpy as np

from gaintree.domain.arrays import ranges, sizes_of, starts_of
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.exact.partitioning import in_batches, partition_nodes, root_of
from gaintree.domain.growing.exact.splitting import Splitter
from gaintree.domain.kernels.layout import ENTROPY, EVERY_BRANCH, Candidates, FrontierSplits
from gaintree.domain.progress import Progress
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import CUT, GAIN, GAIN_RATIO, Tree
from gaintree.domain.types import Floats, Ints

EXPLAINED_SPLITS = 200  # the first so many, in level order, keep their candidates


def candidate_figures(splitter: Splitter, nodes: Ints, found: Candidates, places: Ints) -> Floats:
    """[nodes, columns, 3], as a tree keeps them. `places` are these nodes' rows in `found`."""
    gain = found.gain[places]
    is_usable = gain >= 0
    figures = np.full((*gain.shape, 3), np.nan)
    figures[is_usable, GAIN] = gain[is_usable]
    if splitter.params.criterion == ENTROPY:
        split_info = found.split_info[places][is_usable].clip(1e-12)
        figures[is_usable, GAIN_RATIO] = gain[is_usable] / split_info
    index, column = np.nonzero(is_usable & (splitter.data.categories == 0))
    position = found.position[places[index], column]
    figures[index, column, CUT] = splitter.thresholds(nodes[index], column, position)
    return figures


def with_candidates(
    data: Dataset, rows: Ints, params: GrowerParams, tree: Tree, progress: Progress
) -> Tree:
    """The tree of these rows with the candidates of its first splits, found now if it has none."""
    if len(tree) == 1 or tree.candidates is not None:
        return tree
    splits = tree.splits
    explained = np.flatnonzero(splits.is_split)[:EXPLAINED_SPLITS]
    is_explained = np.zeros(len(splits), np.bool_)
    is_explained[explained] = True
    has_more_below = splits.children_sums(is_explained.astype(np.float64)) > 0
    figures = np.empty((len(explained), len(data.values), 3))
    # Each frontier waits with the tree's nodes at which it stands.
    pending = [(root_of(data, rows, for_last_time=True), np.zeros(1, np.int64))]
    while pending:
        frontier, nodes = pending.pop()
        splitter = Splitter(data, params, frontier)
        places = np.flatnonzero(is_explained[nodes])
        found = splitter.candidates(places)
        params.score(found, splitter.summary, places)  # C4.5 charges its penalty here
        own = candidate_figures(splitter, places, found, np.arange(len(places)))
        figures[explained.searchsorted(nodes[places])] = own
        progress.advance(len(places) / len(explained))

        places = np.flatnonzero(has_more_below[nodes])
        if len(places):
            parents = nodes[places]
            tests = _as_frontier_splits(splits, parents, places)
            below, _ = partition_nodes(data, frontier, tests, spent=not data.holds(frontier))
            children = ranges(splits.first_child[parents], splits.n_children[parents])
            pending += [(batch, children[part]) for batch, part in in_batches(data, below)]
    return replace(tree, candidates=figures)


def _as_frontier_splits(splits: Splits, nodes: Ints, places: Ints) -> FrontierSplits:
    """The tests of these nodes, for a frontier in which they stand at these places."""
    unknown_child = splits.unknown_child[nodes]
    own_branch = unknown_child - splits.first_child[nodes]
    n_categories = sizes_of(splits.category_starts)[nodes]
    return FrontierSplits(
        nodes=places,
        kind=splits.kind[nodes],
        column=splits.column[nodes],
        threshold=splits.threshold[nodes],
        unknown_branch=np.where(unknown_child == EVERY_BRANCH, EVERY_BRANCH, own_branch),
        category_starts=starts_of(n_categories),
        categories=splits.categories[ranges(splits.category_starts[nodes], n_categories)],
    )
