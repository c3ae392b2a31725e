"""What the forest and boosting share as learners."""

from typing import NamedTuple

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.types import Ints
from gaintree.errors import InvalidInputError, TooLargeError

MOST_VALUES = 30_000_000  # in the leaves of one model


class Standardised(NamedTuple):
    """The table that an ensemble is grown on, with class weights as part of the rows' weights.

    A number target is `origin` plus `spread` times its value there.
    """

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
            return cls(data.standardised(), origin=0.0, spread=1.0)
        spread = float(data.target.std()) or 1.0
        return cls(data.standardised(), origin=float(data.target.mean()), spread=spread)


def check_size(values: float, remedy: str) -> None:
    """Refuse a model that could hold too many values, before it is grown."""
    if values > MOST_VALUES:
        raise TooLargeError(
            f"The model could hold {values:,.0f} values in its leaves, more than the limit of "
            f"{MOST_VALUES:,}. {remedy}"
        )
