"""Which rows are held out. Evaluation, pruning and the teacher all ask here."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.domain.types import Flags, Floats, Ints

FEWEST_ROWS = 30  # with fewer there is too little to validate on


class Fold(NamedTuple):
    """Rows in ascending order."""

    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Holdout:
    target: Floats

    def folds(self, rows: Ints, count: int, used: int | None = None, seed: int = 0) -> list[Fold]:
        """Of `count` stratified folds of these rows, the first that are `used`."""
        random = np.random.default_rng(seed)
        shuffled = random.permutation(len(rows))
        order = shuffled[self.target[rows[shuffled]].argsort(kind="stable")]
        # Each run of neighbours is shuffled afresh, or the last fold would get the largest of each.
        turns = random.permuted(np.tile(np.arange(count), (len(rows) // count + 1, 1)), axis=1)
        fold_of = np.empty(len(rows), np.int64)
        fold_of[order] = turns.ravel()[: len(rows)]
        return [Fold(rows[fold_of != fold], rows[fold_of == fold]) for fold in range(used or count)]

    def bags(self, count: int, share: float) -> Flags:
        """[count, rows]: samples of a `share` of the rows. Each row is out of equally many."""
        turns = np.tile(np.arange(count)[:, None], len(self.target))
        return np.random.default_rng(0).permuted(turns, axis=0) < round(share * count)
