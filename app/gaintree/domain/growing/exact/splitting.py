"""Finding the splits of a frontier's nodes."""

from functools import partial

import numpy as np

from gaintree.domain.arrays import sizes_of
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.thresholds import midpoints
from gaintree.domain.kernels.exact.categories import FEW_CLASSES, CategoryBuffers, search_categories
from gaintree.domain.kernels.exact.describing import describe
from gaintree.domain.kernels.exact.numbers import search_numbers
from gaintree.domain.kernels.exact.scans import BY_CLASS_ROWS
from gaintree.domain.kernels.exact.sorting import FLAG_BITS
from gaintree.domain.kernels.exact.subsets import MANY_CLASSES, N_CLASS_SUMS, N_SUMS, CategoryGroups
from gaintree.domain.kernels.layout import (
    EACH_CATEGORY,
    EVERY_BRANCH,
    HEAVIER_BRANCH,
    KNOWN,
    THRESHOLD,
    UNKNOWN,
    Candidates,
    Frontier,
    FrontierSplits,
    NodeStats,
    SearchParams,
)
from gaintree.domain.threads import in_slices
from gaintree.domain.types import Floats, Ids, Ints

_WHOLE_NUMBERS = np.arange(1 << 16, dtype=np.float64)
_XLOGX = _WHOLE_NUMBERS * np.log2(_WHOLE_NUMBERS.clip(1))
_PADDING = 16  # keeps the small scratch arrays of two threads out of one line of the cache
_NONE = np.empty(0, np.int64)
_NO_SPLITS = FrontierSplits(_NONE, _NONE, _NONE, np.empty(0), _NONE, _NONE, _NONE)


def _candidates(nodes: int, columns: int) -> Candidates:
    shape = (nodes, columns)
    return Candidates(
        gain=np.empty(shape),
        split_info=np.zeros(shape),
        cuts=np.empty(shape, np.uint32),
        position=np.empty(shape, np.uint32),
        unknown_first=np.empty(shape, np.bool_),
    )


_NO_CANDIDATES = _candidates(0, 0)


class Splitter:
    """The search for splits in one frontier."""

    def __init__(self, data: Dataset, params: GrowerParams, frontier: Frontier) -> None:
        self.data = data
        self.params = params
        self.frontier = frontier
        self.search = SearchParams(
            criterion=params.criterion,
            multiway=params.multiway,
            fractional=params.fractional,
            min_samples_leaf=float(params.min_leaf),
            every_branch=params.every_branch,
            side_share=float(params.side_share),
            tie=params.tie,
            class_weights=params.class_weights,
            plain=bool((frontier.weights == 1).all()),
            directions=_NONE if params.directions is None else params.directions,
            xlogx=_XLOGX,
        )
        self.summary = self._describe()

    def candidates(self, nodes: Ints) -> Candidates:
        """The best split that each column offers at each of these nodes."""
        columns = self.data.columns
        found = _candidates(len(nodes), len(columns.values))
        n_instances = len(self.frontier.rows)
        n_numbers = len(columns.numbers)
        n_categorical = len(columns.categorical)
        in_slices(partial(self._search_numbers, nodes, found), n_numbers, n_instances * n_numbers)
        search_categorical = partial(self._search_categories, nodes, found, _NO_SPLITS)
        in_slices(search_categorical, n_categorical, n_instances * n_categorical)
        return found

    def splits(self, nodes: Ints, column: Ints, found: Candidates, at: Ints) -> FrontierSplits:
        """Split `nodes[i]` as `column[i]` offered in row `at[i]` of the candidates."""
        kind = np.full(len(nodes), EACH_CATEGORY)
        threshold = np.zeros(len(nodes))
        unknown = np.full(len(nodes), EVERY_BRANCH if self.params.fractional else HEAVIER_BRANCH)
        cuts = np.flatnonzero(self.data.categories[column] == 0)  # the splits on numbers
        if len(cuts):
            cut_nodes = nodes[cuts]
            cut_columns = column[cuts]
            middle = self.thresholds(cut_nodes, cut_columns, found.position[at[cuts], cut_columns])
            kind[cuts] = np.where(np.isnan(middle), KNOWN, THRESHOLD)
            threshold[cuts] = np.where(np.isnan(middle), 0.0, middle)
            if not self.params.fractional:
                # A node has learned a side only if it has unknown values, which come last.
                last_entries = self._entries(cut_columns, self.frontier.starts[cut_nodes + 1] - 1)
                learned = np.where(found.unknown_first[at[cuts], cut_columns], 0, 1)
                unknown[cuts] = np.where(last_entries & UNKNOWN, learned, HEAVIER_BRANCH)
        return self._completed(nodes, kind, column, threshold, unknown)

    def _completed(
        self, nodes: Ints, kind: Ints, column: Ints, threshold: Floats, unknown: Ints
    ) -> FrontierSplits:
        """Splits, with the categories found for those whose kind is EACH_CATEGORY."""
        room = 0
        is_categorical = kind == EACH_CATEGORY
        if is_categorical.any():
            sizes = sizes_of(self.frontier.starts)[nodes[is_categorical]]
            room = np.minimum(sizes, self.data.categories[column[is_categorical]]).sum()
        starts = np.zeros(len(nodes) + 1, np.int64)
        categories = np.empty(room, np.int64)
        splits = FrontierSplits(nodes, kind, column, threshold, unknown, starts, categories)
        if room:
            self._search_categories(nodes, _NO_CANDIDATES, splits, 0, 0, completing=True)
        return splits._replace(categories=categories[: starts[-1]])

    def thresholds(self, nodes: Ints, column: Ints, position: Ids) -> Floats:
        """The midpoints of cuts; NaN for the cut between known and unknown."""
        start = self.frontier.starts[nodes]
        above = start + position
        instances = self._entries(column, np.array((above - 1, above))) >> FLAG_BITS
        low, high = self.data.values[column, self.frontier.rows[start + instances]]
        return midpoints(low, high)

    def _entries(self, column: Ints, at: Ints) -> Ids:
        """These columns' entries at these places in their sorted lists."""
        return self.frontier.lists[self.data.columns.slots[column], self.frontier.offset + at]

    def _search_numbers(self, nodes: Ints, found: Candidates, start: int, stop: int) -> None:
        by_class = np.empty((BY_CLASS_ROWS, 2 * self.data.classes + _PADDING))
        search_numbers(
            self.data.columns,
            self.frontier,
            self.summary,
            nodes,
            self.search,
            start,
            stop,
            by_class,
            found,
        )

    def _search_categories(
        self,
        nodes: Ints,
        found: Candidates,
        splits: FrontierSplits,
        start: int,
        stop: int,
        completing: bool = False,
    ) -> None:
        buffers, groups = self._category_scratch()
        search_categories(
            self.data.columns,
            self.frontier,
            self.summary,
            nodes,
            self.search,
            start,
            stop,
            buffers,
            groups,
            found,
            splits,
            completing,
        )

    def _describe(self) -> NodeStats:
        nodes = len(self.frontier.starts) - 1
        size = len(self.frontier.rows)
        runs = min(size, nodes * self.data.classes)
        summary = NodeStats(
            n_samples=np.empty(nodes),
            weighted_count=np.empty(nodes),
            impurity=np.empty(nodes),
            value=np.empty(nodes),
            mixed=np.empty(nodes, np.bool_),
            run_starts=np.empty(nodes + 1, np.int64),
            run_classes=np.empty(runs, np.int64),
            run_ends=np.empty(runs, np.int64),
            run_counts=np.empty(runs),
            labels=np.empty(size if runs else 0, np.uint32),
        )
        describe(self.frontier, self.search, summary)
        return summary

    def _category_scratch(self) -> tuple[CategoryBuffers, CategoryGroups]:
        classes = max(2, int(sizes_of(self.summary.run_starts).max()))
        codes = int(self.data.categories.max()) + 2  # with the unknown one, and the end of `starts`
        entries = FEW_CLASSES * codes + min(codes * classes, len(self.frontier.rows))
        buffers = CategoryBuffers(
            counts=np.zeros(self.data.columns.code_starts[-1] * min(classes, MANY_CLASSES)),
            class_weight=np.empty(classes),
            present=np.empty(codes, np.int64),
            seen=np.zeros(codes),
            group_of=np.empty(codes, np.int64),
        )
        groups = CategoryGroups(
            n_samples=np.empty(codes),
            weighted_count=np.empty(codes),
            starts=np.zeros(codes, np.int64),
            labels=np.empty(entries, np.int64),
            weighted_class_counts=np.empty(entries),
            whole=np.empty(classes),
            sums=np.zeros(N_SUMS),
            class_sums=np.zeros((classes, N_CLASS_SUMS)),
            chosen=np.zeros(codes, np.bool_),
            order=np.empty(codes, np.int64),
            keys=np.empty(codes),
        )
        return buffers, groups
