"""What each node of a frontier holds."""

from gaintree.domain.kernels.compiling import inline, kernel
from gaintree.domain.kernels.impurity import purity, term
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR, Frontier, NodeStats, SearchParams
from gaintree.domain.types import Floats

_CLEARLY_MORE = 1.0 + 1e-12  # so that rounding does not decide between equally heavy classes


@inline
def _describe_numbers(targets: Floats, weights: Floats) -> tuple[float, float, float]:
    """The sum of the weights, the mean and the variance."""
    n_samples = total = squares = 0.0
    for i in range(len(targets)):
        n_samples += weights[i]
        total += weights[i] * (targets[i] - targets[0])  # so that equal targets have an exact mean
    mean = targets[0] + total / n_samples
    for i in range(len(targets)):
        error = targets[i] - mean
        squares += weights[i] * (error * error)
    return n_samples, mean, squares / n_samples


@kernel
def describe(frontier: Frontier, search: SearchParams, summary: NodeStats) -> None:
    """Fill `summary`. Of equally heavy classes, the first is a node's value."""
    run = 0
    summary.run_starts[0] = 0
    for node in range(len(frontier.starts) - 1):
        start, end = frontier.starts[node], frontier.starts[node + 1]
        targets = frontier.targets[start:end]
        weights = frontier.weights[start:end]
        if search.criterion == SQUARED_ERROR:
            n_samples, value, impurity = _describe_numbers(targets, weights)
            weighted = n_samples
        else:
            labels = summary.labels[start:end]
            first_run = run
            n_samples = weighted = terms = heaviest = value = 0.0
            i = 0
            while i < len(targets):
                target = targets[i]
                run_count = 0.0
                while i < len(targets) and targets[i] == target:
                    run_count += weights[i]
                    labels[i] = run - first_run
                    i += 1
                summary.run_classes[run] = int(target)
                summary.run_ends[run] = i
                summary.run_counts[run] = run_count
                run += 1

                run_weighted = run_count * search.class_weights[int(target)]
                n_samples += run_count
                weighted += run_weighted
                terms += term(run_weighted, search.criterion, search.xlogx)
                if run_weighted > heaviest * _CLEARLY_MORE:
                    heaviest = run_weighted
                    value = target
            mean_purity = purity(weighted, terms, search.criterion, search.xlogx) / weighted
            impurity = -mean_purity if search.criterion == ENTROPY else 1.0 - mean_purity

        mixed = targets[0] != targets[-1]
        summary.n_samples[node] = n_samples
        summary.weighted_count[node] = weighted
        summary.impurity[node] = impurity if mixed and impurity > 0.0 else 0.0
        summary.value[node] = value
        summary.mixed[node] = mixed
        summary.run_starts[node + 1] = run
