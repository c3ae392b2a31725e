"""What the forest and boosting share as learners."""

from typing import NamedTuple

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.types import Ints
from gaintree.errors import InvalidInputError, TooLargeError

MOST_VALUES = 30_000_000  # in the leaves of one model


class Standardised(NamedTuple):
    """A number is `origin` plus `spread` times its standardised value."""

    data: Dataset
    origin: float
    spread: float

    @classmethod
    def of(cls, whole: Dataset, rows: Ints, params: Hyperparameters) -> "Standardised":
        if whole.classes == 1 or len(whole.values) == 0:
            lacks = "a second class" if whole.classes == 1 else "a column to test"
            raise InvalidInputError(
                f"An ensemble needs {lacks}. Use algorithm=auto for this table."
            )
        data = whole.subset(rows).with_class_weights(params.class_weights)
        if data.classes:
            return cls(data.standardised(), 0.0, 1.0)
        return cls(
            data.standardised(), float(data.target.mean()), float(np.std(data.target)) or 1.0
        )


def check_size(values: float, remedy: str) -> None:
    if values > MOST_VALUES:
        raise TooLargeError(
            f"The model could hold {values:,.0f} values in its leaves, more than the limit of "
            f"{MOST_VALUES:,}. {remedy}"
        )
