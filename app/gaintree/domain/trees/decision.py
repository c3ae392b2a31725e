"""From probabilities to a class."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.types import Floats


class Decision(NamedTuple):
    positive: int = 1  # of two classes, the one that is looked for
    threshold: float | None = None  # the probability from which that class is the answer

    def answers(self, outputs: Floats) -> Floats:
        """A class for each row of probabilities; by default the first of the likeliest."""
        if self.threshold is None:
            return np.asarray(outputs.argmax(axis=1), np.float64)
        is_positive = outputs[:, self.positive] >= self.threshold
        return np.where(is_positive, self.positive, 1 - self.positive).astype(np.float64)


LIKELIEST = Decision()


def rarer_class(counts: Floats) -> int:
    """Of two classes; on a tie the second, as that is `yes`, `true` or `1`."""
    if len(counts) == 2 and counts[0] < counts[1]:
        return 0
    return 1
