"""The sample on which a suspect column is tried, and what the caller is told if it goes."""

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.messages import quote
from gaintree.domain.types import Ints
from gaintree.library.training.typed_table import TypedTable
from gaintree.tables.columns.inputs import InputColumn, Role

FEWEST_ROWS = 100  # with fewer, a trial shows little
FOLDS = 4
GLANCE_ROWS = 200  # enough to clear most columns, without a pass over all their rows
_SAMPLE_CELLS = 250_000  # for all the trials of one kind
_FEWEST_SAMPLED_ROWS = 3000
_FEWEST_SAMPLED_GROUPS = 100
_COST_OF_A_ROW = 10  # to boosting, in cells, beside those of its columns


def sampled_rows(typed: TypedTable, trials: int) -> Ints:
    """Some of the kept rows, counted among those."""
    cells_in_row = len(typed.remaining()) * trials + _COST_OF_A_ROW
    size = max(_FEWEST_SAMPLED_ROWS, _SAMPLE_CELLS // cells_in_row)
    if size >= typed.kept_count:
        return np.arange(typed.kept_count)
    return np.sort(np.random.default_rng(0).choice(typed.kept_count, size, replace=False))


def sampled_groups(groups: Ints) -> Ints:
    """The rows of some whole groups. Few are needed, since learning by heart shows plainly."""
    random, n_groups = np.random.default_rng(0), groups.max() + 1
    share = max(_FEWEST_SAMPLED_ROWS / len(groups), _FEWEST_SAMPLED_GROUPS / n_groups)
    rows = np.flatnonzero((random.random(n_groups) < share)[groups])
    return np.sort(random.permutation(rows)[:_FEWEST_SAMPLED_ROWS])  # thins very large groups


def sample(typed: TypedTable, columns: list[InputColumn], rows: Ints) -> Dataset:
    """These encoded columns, in some of the kept rows."""
    in_table = rows if typed.keeps_every_row else np.flatnonzero(typed.kept)[rows]
    values = [column.values[in_table] for column in columns]
    categories = [column.encoded_feature.n_unordered_categories for column in columns]
    return Dataset(
        values=np.reshape(values, (len(columns), len(rows))),
        categories=np.array(categories, np.int64),
        target=typed.target_column.values[in_table],
        classes=len(typed.target.categories),
        weights=None if typed.weights is None else typed.weights[rows],
    )


def leave_out(column: InputColumn, reason: str, keep_with: Role, typed: TypedTable) -> None:
    """Drop it, and say why and how to bring it back, both in its entry and in the notes."""
    column.drop_reason = f"{reason} To keep it, list it in {keep_with}."
    typed.notes.append(f"The column {quote(column.name)} was left out. {column.drop_reason}")
