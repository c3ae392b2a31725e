"""Whether the true answers of a table that was sent are fit to score a model by."""

import numpy as np

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.models.model import Model
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError


def check_true_answers(model: Model, target: Floats, labels: tuple[str, ...]) -> list[str]:
    """Refuses answers that are in other words than the model's. Returns notes on lesser gaps.

    `labels` are the model's classes, and then any others that the table has.
    """
    known = target[~np.isnan(target)]
    if len(known) == 0:
        raise InvalidInputError("The table has no rows with a target to compare the answers with.")
    name = quote(model.target.name)
    notes = []
    if blank_rows := len(target) - len(known):
        notes.append(
            f"{name} is blank in {blank_rows:,} of {len(target):,} rows, which are not scored."
        )
    n_classes = len(model.classes)
    if len(labels) == n_classes:
        return notes

    rows_by_label = np.bincount(known.astype(np.int64), minlength=len(labels))
    foreign_rows = int(rows_by_label[n_classes:].sum())
    found = f"{name} is {quote_all(labels[n_classes:])} in {foreign_rows:,} of {len(known):,} rows"
    one_of_two_is_renamed = n_classes == 2 and not rows_by_label[:n_classes].all()
    if foreign_rows > len(known) / 2 or one_of_two_is_renamed:
        raise InvalidInputError(
            f"{found}, but the model's classes are {quote_all(model.classes)}. Write the true "
            "answers with the model's labels."
        )
    return [*notes, f"{found}. The model has no such class, so it is wrong on all of those."]
