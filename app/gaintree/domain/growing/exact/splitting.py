"""Finding the splits of a frontier's nodes."""

import numpy as np

from gaintree.domain.arrays import sizes_of
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.thresholds import midpoints
from gaintree.domain.kernels.exact.categories import FEW_CLASSES, CategoryBuffers, search_categories
from gaintree.domain.kernels.exact.describing import describe
from gaintree.domain.kernels.exact.numbers import search_numbers
from gaintree.domain.kernels.exact.subsets import CLASSES, MANY_CLASSES, CategoryGroups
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
from gaintree.domain.types import Floats, Ints

_WHOLE = np.arange(1 << 16, dtype=np.float64)
_XLOGX = _WHOLE * np.log2(_WHOLE.clip(1))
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
        self.data, self.params, self.frontier = data, params, frontier
        self.search = SearchParams(
            params.criterion,
            params.multiway,
            params.fractional,
            float(params.min_leaf),
            params.every_branch,
            float(params.side_share),
            params.tie,
            params.class_weights,
            bool((frontier.weights == 1).all()),
            _NONE if params.directions is None else params.directions,
            _XLOGX,
        )
        self.summary = self._describe()

    def candidates(self, nodes: Ints) -> Candidates:
        """The best split that each column offers at each of these nodes."""
        columns, size = self.data.columns, len(self.frontier.rows)
        found = _candidates(len(nodes), len(columns.values))
        given = (columns, self.frontier, self.summary, nodes, self.search)

        def numbers(start: int, stop: int) -> None:
            search_numbers(*given, start, stop, np.empty((4, 2 * self.data.classes + 16)), found)

        def categories(start: int, stop: int) -> None:
            search_categories(*given, start, stop, *self._workspace(), found, _NO_SPLITS)

        in_slices(numbers, len(columns.numbers), size * len(columns.numbers))
        in_slices(categories, len(columns.categorical), size * len(columns.categorical))
        return found

    def splits(self, nodes: Ints, column: Ints, found: Candidates, at: Ints) -> FrontierSplits:
        """Split `nodes[i]` as `column[i]` offered in row `at[i]` of the candidates."""
        kind = np.full(len(nodes), EACH_CATEGORY)
        threshold = np.zeros(len(nodes))
        unknown = np.full(len(nodes), EVERY_BRANCH if self.params.fractional else HEAVIER_BRANCH)
        cut = np.flatnonzero(self.data.categories[column] == 0)
        if len(cut):
            cut_nodes, cut_columns = nodes[cut], column[cut]
            middle = self.thresholds(cut_nodes, cut_columns, found.position[at[cut], cut_columns])
            kind[cut] = np.where(np.isnan(middle), KNOWN, THRESHOLD)
            threshold[cut] = np.where(np.isnan(middle), 0.0, middle)
            if not self.params.fractional:
                last = self._entries(cut_columns, self.frontier.starts[cut_nodes + 1] - 1)
                side = 1 - found.unknown_first[at[cut], cut_columns]
                unknown[cut] = np.where(last & UNKNOWN, side, HEAVIER_BRANCH)
        return self.completed(nodes, kind, column, threshold, unknown)

    def completed(
        self, nodes: Ints, kind: Ints, column: Ints, threshold: Floats, unknown: Ints
    ) -> FrontierSplits:
        """Splits, with the categories found for those whose kind is EACH_CATEGORY."""
        room = 0
        wanted = kind == EACH_CATEGORY
        if wanted.any():
            sizes = sizes_of(self.frontier.starts)[nodes[wanted]]
            room = np.minimum(sizes, self.data.categories[column[wanted]]).sum()
        starts, listed = np.zeros(len(nodes) + 1, np.int64), np.empty(room, np.int64)
        splits = FrontierSplits(nodes, kind, column, threshold, unknown, starts, listed)
        if room:
            given = (self.data.columns, self.frontier, self.summary, nodes, self.search)
            search_categories(*given, 0, 0, *self._workspace(), _NO_CANDIDATES, splits)
        return splits._replace(categories=listed[: starts[-1]])

    def thresholds(self, nodes: Ints, column: Ints, position: np.ndarray) -> Floats:
        """The midpoints of cuts; NaN for the cut between known and unknown."""
        start = self.frontier.starts[nodes]
        above = start + position
        entries = self._entries(column, np.array((above - 1, above)))
        low, high = self.data.values[column, self.frontier.rows[start + (entries >> 2)]]
        return midpoints(low, high)

    def _entries(self, column: Ints, at: Ints) -> np.ndarray:
        return self.frontier.lists[self.data.columns.slots[column], self.frontier.offset + at]

    def _describe(self) -> NodeStats:
        nodes, size = len(self.frontier.starts) - 1, len(self.frontier.rows)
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

    def _workspace(self) -> tuple[CategoryBuffers, CategoryGroups]:
        classes = max(2, int(sizes_of(self.summary.run_starts).max()))
        codes = int(self.data.categories.max()) + 2
        entries = FEW_CLASSES * codes + min(codes * classes, len(self.frontier.rows))
        space = CategoryBuffers(
            counts=np.zeros(self.data.columns.code_starts[-1] * min(classes, MANY_CLASSES)),
            class_weight=np.empty(classes),
            present=np.empty(codes, np.int64),
            seen=np.zeros(codes),
            group_of=np.empty(codes, np.int64),
        )
        return space, CategoryGroups(
            n_samples=np.empty(codes),
            weighted_count=np.empty(codes),
            starts=np.zeros(codes, np.int64),
            labels=np.empty(entries, np.int64),
            weighted_class_counts=np.empty(entries),
            whole=np.empty(classes),
            state=np.zeros(CLASSES + 3 * classes),
            chosen=np.zeros(codes, np.bool_),
            order=np.empty(codes, np.int64),
            keys=np.empty(codes),
        )
