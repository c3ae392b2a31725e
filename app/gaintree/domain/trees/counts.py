"""What rows have left at each node of a tree."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from gaintree.domain.arrays import owners, ranges, starts_of, sum_by
from gaintree.domain.threads import unlocked_property
from gaintree.domain.types import Floats, Ints


@dataclass(frozen=True, eq=False)
class _Counts:
    n_samples: Floats  # the sum of the rows' weights
    impurity: Floats
    unknown_shares: Floats  # of an unknown value at the parent, what comes here; 1 at the root

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, array.name).nbytes for array in fields(self))

    def _unknown_shares_of(self, nodes: Ints) -> Floats:
        shares = self.unknown_shares[nodes]
        shares[0] = 1.0
        return shares


@dataclass(frozen=True, eq=False)
class NumberCounts(_Counts):
    """For a target that is a number. The impurity is the variance."""

    mean: Floats

    @property
    def weighted_count(self) -> Floats:
        return self.n_samples

    def take(self, nodes: Ints) -> NumberCounts:
        """Those of some nodes, of which the first becomes the root."""
        return NumberCounts(
            n_samples=self.n_samples[nodes],
            impurity=self.impurity[nodes],
            unknown_shares=self._unknown_shares_of(nodes),
            mean=self.mean[nodes],
        )


@dataclass(frozen=True, eq=False)
class ClassCounts(_Counts):
    """A node has an entry for each class that it has rows of, so many classes cost little."""

    starts: Ints  # [nodes + 1] each node's entries
    classes: Ints  # [entries], ascending within a node
    class_counts: Floats  # [entries]
    class_weights: Floats  # [classes]

    @property
    def n_classes(self) -> int:
        return len(self.class_weights)

    @unlocked_property
    def nodes(self) -> Ints:
        """The node of each entry."""
        return owners(self.starts)

    @unlocked_property
    def weighted_class_counts(self) -> Floats:
        return self.class_counts * self.class_weights[self.classes]

    @unlocked_property
    def weighted_count(self) -> Floats:
        """Each node's rows with class weights applied."""
        return sum_by(self.nodes, self.weighted_class_counts, len(self.n_samples))

    @unlocked_property
    def class_shares(self) -> Floats:
        return self.weighted_class_counts / self.weighted_count[self.nodes]

    def entries_of(self, node: int) -> slice:
        return slice(self.starts[node], self.starts[node + 1])

    def rows_of_class(self, codes: Ints | int) -> Floats:
        """Each node's rows of one class, or of the class that is given for that node."""
        wanted = np.broadcast_to(codes, self.n_samples.shape)[self.nodes]
        counts = np.where(self.classes == wanted, self.class_counts, 0.0)
        return sum_by(self.nodes, counts, len(self.n_samples))

    def take(self, nodes: Ints) -> ClassCounts:
        """Those of some nodes, of which the first becomes the root."""
        n_entries = self.starts[nodes + 1] - self.starts[nodes]
        entries = ranges(self.starts[nodes], n_entries)
        return ClassCounts(
            n_samples=self.n_samples[nodes],
            impurity=self.impurity[nodes],
            unknown_shares=self._unknown_shares_of(nodes),
            starts=starts_of(n_entries),
            classes=self.classes[entries],
            class_counts=self.class_counts[entries],
            class_weights=self.class_weights,
        )


Counts = ClassCounts | NumberCounts
