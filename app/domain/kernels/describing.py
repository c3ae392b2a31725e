"""What each node of a frontier holds."""

from app.domain.kernels.compiling import kernel
from app.domain.kernels.impurity import purity, term
from app.domain.kernels.layout import ENTROPY, SQUARED_ERROR, Frontier, Search, Summary


@kernel
def describe(frontier: Frontier, search: Search, summary: Summary) -> None:
    run = 0
    summary.run_starts[0] = 0
    for node in range(len(frontier.starts) - 1):
        start, end = frontier.starts[node], frontier.starts[node + 1]
        targets, amounts = frontier.targets[start:end], frontier.amounts[start:end]
        size = len(targets)
        rows = mass = 0.0
        if search.criterion == SQUARED_ERROR:
            total = squares = 0.0
            for i in range(size):
                rows += amounts[i]
                total += amounts[i] * (targets[i] - targets[0])
            mass = rows
            value = targets[0] + total / rows
            for i in range(size):
                squares += amounts[i] * (targets[i] - value) ** 2
            impurity = squares / rows
        else:
            labels = summary.labels[start:end]
            first_run = run
            terms = heaviest = value = 0.0
            i = 0
            while i < size:
                target, run_rows = targets[i], 0.0
                while i < size and targets[i] == target:
                    run_rows += amounts[i]
                    labels[i] = run - first_run
                    i += 1
                summary.run_classes[run] = int(target)
                summary.run_ends[run] = i
                summary.run_rows[run] = run_rows
                run += 1
                run_mass = run_rows * search.class_weights[int(target)]
                rows += run_rows
                mass += run_mass
                terms += term(run_mass, search.criterion, search.xlogx)
                if run_mass > heaviest * (1.0 + 1e-12):
                    heaviest, value = run_mass, target
            impurity = -purity(mass, terms, search.criterion, search.xlogx) / mass
            if search.criterion != ENTROPY:
                impurity += 1.0
        mixed = targets[0] != targets[size - 1]
        summary.rows[node] = rows
        summary.mass[node] = mass
        summary.impurity[node] = impurity if mixed and impurity > 0.0 else 0.0
        summary.value[node] = value
        summary.mixed[node] = mixed
        summary.run_starts[node + 1] = run
