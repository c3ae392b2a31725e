"""About how much memory `auto` takes."""

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.histogram.ensemble import outputs_of
from gaintree.domain.growing.histogram.sampling import FEWEST_SAMPLED, MOST_CELLS, MOST_ROWS
from gaintree.domain.learners.auto import settings
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.learners.memory import FitMemory, exact_tree_memory, grown_tree_bytes

# Measured peaks. The teacher and the search work on a sample, and take this for each of its rows:
_CELL_BYTES = 15
_OUTPUT_BYTES = 45
_GROWN_TREES = 3.5  # and as much as this many fully grown trees.
_LEAST_BYTES = 5e6  # a small table gets a larger teacher, and more made-up rows


def memory(data: Dataset, params: Hyperparameters) -> FitMemory:
    whole_tree = exact_tree_memory(data, len(data), params.prune)
    if not params.prune:
        return whole_tree
    n_columns = max(1, len(data.values))
    n_sampled = min(len(data), MOST_ROWS, max(FEWEST_SAMPLED, MOST_CELLS // n_columns))
    n_outputs = min(outputs_of(data.classes), settings.MANY_CLASSES)
    by_row = _CELL_BYTES * n_columns + _OUTPUT_BYTES * n_outputs
    by_row += int(_GROWN_TREES * grown_tree_bytes(data))
    return FitMemory(_LEAST_BYTES + max(n_sampled * by_row, whole_tree.fitting), document=0.0)
