"""An encoded training table, laid out once for all the trees that are grown on it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gaintree.domain.arrays import starts_of, sum_by
from gaintree.domain.growing.holdout import Holdout
from gaintree.domain.kernels.exact.codes import gather_codes
from gaintree.domain.kernels.exact.sorting import pack_keys, unpack_keys
from gaintree.domain.kernels.layout import NEW_VALUE, UNKNOWN, Columns, Frontier
from gaintree.domain.threads import in_slices, unlocked_property
from gaintree.domain.types import Floats, Ids, Ints
from gaintree.types.base import Task


@dataclass(frozen=True, eq=False)
class Dataset:
    values: Floats  # [columns, rows]: a number or a category's code; NaN is unknown
    categories: Ints  # [columns]: how many each has; 0 for numbers
    target: Floats  # [rows]: a class's code, or a number
    classes: int  # 0 for regression
    weights: Floats | None = None  # [rows]; each is above zero, and None stands for ones
    groups: Ints | None = None  # [rows]; those of one group are held out together
    times: Floats | None = None  # [rows]; those that are held out are later than the rest
    time_columns: tuple[int, ...] = ()  # those whose numbers are seconds

    def __len__(self) -> int:
        return len(self.target)

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def least_weight(self) -> float:
        """What one row counts for at least."""
        return 1.0 if self.weights is None else min(1.0, float(self.weights.min()))

    @property
    def can_be_split(self) -> bool:
        """It has a column to test, and a target that varies by more than rounding."""
        return len(self.values) > 0 and bool(np.ptp(self.target) > 0 and self.target.std() > 0)

    @property
    def class_counts(self) -> Floats:
        return sum_by(self.target.astype(np.int64), self.row_weights, self.classes)

    def with_class_weights(self, class_weights: Floats) -> "Dataset":
        """With those as part of the rows' weights."""
        if (class_weights == 1).all():
            return self
        return replace(self, weights=self.row_weights * class_weights[self.target.astype(np.int64)])

    def standardised(self) -> "Dataset":
        """With weights of mean 1, and a number target of mean 0 and variance 1."""
        target = self.target
        if not self.classes:
            target = (target - target.mean()) / (target.std() or 1.0)
        weights = None if self.weights is None else self.weights / self.weights.mean()
        return replace(self, target=target, weights=weights)

    def subset(self, rows: Ints) -> "Dataset":
        """`rows` are ascending."""
        if len(rows) == len(self):
            return self
        return self.take(rows)

    def take(self, rows: Ints) -> "Dataset":
        by_row = {name: getattr(self, name) for name in ("target", "weights", "groups", "times")}
        kept = {name: array[rows] for name, array in by_row.items() if array is not None}
        return replace(self, values=self.values.take(rows, axis=1), **kept)

    @property
    def holdout(self) -> Holdout:
        return Holdout(self.target, self.groups, self.times)

    @unlocked_property
    def columns(self) -> Columns:
        numbers = np.flatnonzero(self.categories == 0)
        categorical = np.flatnonzero(self.categories)
        slots = np.empty(len(self.values), np.int64)
        slots[numbers] = np.arange(len(numbers))
        slots[categorical] = np.arange(len(categorical))
        # A kernel has one signature, so it is given both widths, one of them with no rows.
        fits_bytes = self.categories.max(initial=0) < 256
        codes = np.empty((0 if fits_bytes else len(self), len(categorical)), np.uint32)
        byte_codes = np.empty((len(self) if fits_bytes else 0, len(categorical)), np.uint8)
        code_starts = starts_of(self.categories[categorical] + 1)
        columns = Columns(self.values, numbers, categorical, slots, codes, byte_codes, code_starts)
        in_slices(partial(gather_codes, columns), len(self), len(self) * len(categorical))
        return columns

    @unlocked_property
    def root(self) -> Frontier:
        """One node that holds every row. Each number column is sorted here and never again."""
        size, numbers = len(self), self.columns.numbers
        # NumPy sorts small integers by radix, which is far quicker.
        key = self.target.astype(np.uint16) if 0 < self.classes < 2**16 else self.target
        rows = key.argsort(kind="stable").astype(np.uint32)
        instance_of = np.empty(size, np.uint32)
        instance_of[rows] = np.arange(size, dtype=np.uint32)
        lists = np.empty((len(numbers), size), np.uint32)

        def sort(start: int, stop: int) -> None:
            keys, lost = np.empty(size, np.uint64), np.empty(size, np.uint32)
            for slot in range(start, stop):
                values = self.values[numbers[slot]]
                pack_keys(values, instance_of, size.bit_length(), keys, lost)
                keys.sort()
                if not unpack_keys(keys, lost, size.bit_length(), lists[slot]):
                    lists[slot] = _sorted_entries(values[rows])

        in_slices(sort, len(numbers), lists.size)
        weights = np.ones(size) if self.weights is None else self.weights[rows]
        return Frontier(np.array([0, size]), rows, weights, self.target[rows], lists, 0)

    def holds(self, frontier: Frontier) -> bool:
        return vars(self).get("root") is frontier

    def take_root(self) -> Frontier:
        """The root, to be used up, which saves a copy of it. It is made again if it is needed."""
        root: Frontier = self.root
        del vars(self)["root"]
        return root

    def prepare(self) -> None:
        """Lay the table out now, so that threads which then share it do not each do so."""
        _ = self.root


def _sorted_entries(values: Floats) -> Ids:
    """The slower way, for values that differ only in the digits that a packed key drops."""
    order = values.argsort(kind="stable")
    ordered = values[order]
    unknown = np.isnan(ordered)
    is_new = np.concatenate(([True], (ordered[1:] != ordered[:-1]) & ~unknown[:-1]))
    flags = np.where(unknown, UNKNOWN, 0) | np.where(is_new, NEW_VALUE, 0)
    entries: Ids = (order << 2 | flags).astype(np.uint32)
    return entries
