"""What the forest and boosting share as learners."""

from dataclasses import replace
from typing import NamedTuple

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.trees.ensemble import Ensemble
from gaintree.domain.types import Floats, Ints
from gaintree.errors import InvalidInputError, TooLargeError

MOST_VALUES = 30_000_000  # in the leaves of one model


class Standardised(NamedTuple):
    """The table that an ensemble is grown on, with class weights as part of the rows' weights.

    A number target is `origin` plus `spread` times its value there.
    """

    data: Dataset
    origin: float
    spread: float
    n_samples: Floats  # what each row counts for: its own weight in the table

    @classmethod
    def of(cls, whole: Dataset, rows: Ints, params: Hyperparameters) -> "Standardised":
        if whole.classes == 1 or len(whole.values) == 0:
            lacks = "a second class" if whole.classes == 1 else "a column to test"
            raise InvalidInputError(
                f"An ensemble needs {lacks}. Use algorithm=auto for this table."
            )
        data = whole.subset(rows)
        standardised = data.with_class_weights(params.class_weights).standardised()
        if data.classes:
            return cls(standardised, origin=0.0, spread=1.0, n_samples=data.row_weights)
        spread = float(data.target.std()) or 1.0
        return cls(standardised, float(data.target.mean()), spread, data.row_weights)

    def counted(self, ensemble: Ensemble) -> Ensemble:
        """With its nodes' rows in the unit of the table's weights, as a single tree has them."""
        return replace(ensemble, n_samples=ensemble.n_samples * self.n_samples.mean())


def check_size(values: float, remedy: str) -> None:
    """Refuse a model that could hold too many values, before it is grown."""
    if values > MOST_VALUES:
        raise TooLargeError(
            f"The model could hold {values:,.0f} values in its leaves, more than the limit of "
            f"{MOST_VALUES:,}. {remedy}"
        )
