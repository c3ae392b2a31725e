"""What each node of a frontier holds."""

from gaintree.domain.kernels.compiling import kernel
from gaintree.domain.kernels.impurity import purity, term
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR, Frontier, NodeStats, SearchParams


@kernel
def describe(frontier: Frontier, search: SearchParams, summary: NodeStats) -> None:
    run = 0
    summary.run_starts[0] = 0
    for node in range(len(frontier.starts) - 1):
        start, end = frontier.starts[node], frontier.starts[node + 1]
        targets, weights = frontier.targets[start:end], frontier.weights[start:end]
        size = len(targets)
        n_samples = weighted = 0.0
        if search.criterion == SQUARED_ERROR:
            total = squares = 0.0
            for i in range(size):
                n_samples += weights[i]
                total += weights[i] * (targets[i] - targets[0])
            weighted = n_samples
            value = targets[0] + total / n_samples
            for i in range(size):
                squares += weights[i] * (targets[i] - value) ** 2
            impurity = squares / n_samples
        else:
            labels = summary.labels[start:end]
            first_run = run
            terms = heaviest = value = 0.0
            i = 0
            while i < size:
                target, run_counts = targets[i], 0.0
                while i < size and targets[i] == target:
                    run_counts += weights[i]
                    labels[i] = run - first_run
                    i += 1
                summary.run_classes[run] = int(target)
                summary.run_ends[run] = i
                summary.run_counts[run] = run_counts
                run += 1
                run_weighted = run_counts * search.class_weights[int(target)]
                n_samples += run_counts
                weighted += run_weighted
                terms += term(run_weighted, search.criterion, search.xlogx)
                if run_weighted > heaviest * (1.0 + 1e-12):
                    heaviest, value = run_weighted, target
            impurity = -purity(weighted, terms, search.criterion, search.xlogx) / weighted
            if search.criterion != ENTROPY:
                impurity += 1.0
        mixed = targets[0] != targets[size - 1]
        summary.n_samples[node] = n_samples
        summary.weighted_count[node] = weighted
        summary.impurity[node] = impurity if mixed and impurity > 0.0 else 0.0
        summary.value[node] = value
        summary.mixed[node] = mixed
        summary.run_starts[node + 1] = run
