"""The most memory that training takes: the table, the fits that run at once, and the document."""

from gaintree.domain.evaluation.cross_validation import FOLDS, HOLD_OUT_FROM
from gaintree.domain.evaluation.metrics import batch_size
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners.learner import Hyperparameters, Learner
from gaintree.domain.threads import thread_count

# Measured peaks in bytes, rounded up. What reading has freed is seldom given back to the system.
_LEAST_BYTES = 8e6
_TABLE_CELL_BYTES = 26
_ANSWER_BYTES = 16  # for each row and class of a batch that is predicted
_CONFUSION_CELL_BYTES = 40
_DOCUMENT_COPIES = 3  # its bytes, its text, and the database's


def peak_bytes(data: Dataset, learner: Learner, params: Hyperparameters, is_evaluated: bool) -> int:
    n_columns = len(data.values)
    table = _LEAST_BYTES + _TABLE_CELL_BYTES * len(data) * (n_columns + 1)
    batch = min(len(data), batch_size(n_columns, data.classes))
    scoring = _ANSWER_BYTES * batch * data.classes + _CONFUSION_CELL_BYTES * data.classes**2
    memory = learner.memory(data, params)
    n_fits = _fits_at_once(data, learner) if is_evaluated else 1
    return int(table + scoring + n_fits * memory.fitting + _DOCUMENT_COPIES * memory.document)


def _fits_at_once(data: Dataset, learner: Learner) -> int:
    n_fits = FOLDS if len(data) < HOLD_OUT_FROM else 1
    if learner.compare:  # its model is fitted beside the folds
        n_fits += 1
    return min(n_fits, thread_count())
