"""Growing a tree on 1M rows × 20 columns

Each library gets arrays in memory, in the layout that suits it, and every core that it can use.
"""

import lightgbm
import numpy as np
import ydf
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.reading import encoded
from benchmarks.support.measuring import duration, heading, row, timed
from benchmarks.support.tables import as_csv, table
from gaintree.domain.evaluation.cross_validation import fit_and_validate, validation_for
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners import LEARNERS
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from tests.domain.tables import predicted

ROWS = 1_000_000


def ours(data, algorithm, evaluate=False, **plan):
    plan, learner = Hyperparameters(np.ones(data.classes), **plan), LEARNERS[algorithm]

    def fit():
        fresh = Dataset(data.values, data.categories, data.target, data.classes)  # not yet sorted
        params = learner.settle(fresh, plan, Progress()) if learner.settle else plan
        if not evaluate:
            return learner.fit(fresh, np.arange(len(fresh)), params, Progress())
        validation, classes = validation_for(fresh), ("a", "b")
        return fit_and_validate(fresh, validation, learner, params, classes, Progress()).estimator

    seconds, tree = timed(fit)
    return seconds, float(np.isclose(predicted(tree, data.values), data.target).mean())


def scikit_learn(data, **options):
    cells = data.values.astype(np.float32).T
    kind = DecisionTreeClassifier if data.classes else DecisionTreeRegressor
    return timed(lambda: kind(**options).fit(cells, data.target), 1)[0]


def yggdrasil(data, max_depth=-1):
    kind = np.int32 if data.categories.any() else np.float32
    meaning = ydf.Semantic.CATEGORICAL if data.categories.any() else ydf.Semantic.NUMERICAL
    columns = {f"c{at}": values.astype(kind) for at, values in enumerate(data.values)}
    learner = ydf.CartLearner(
        label="y",
        features=[(name, meaning) for name in columns],
        max_depth=max_depth,
        min_examples=1,
        validation_ratio=0.0,
    )
    columns["y"] = data.target.astype(np.int32)
    return timed(lambda: learner.train(columns, verbose=0), 1)[0]


def one_lightgbm_tree(data):
    cells = data.values.astype(np.float32).T
    options = {"objective": "binary", "max_depth": 10, "num_leaves": 1024, "min_data_in_leaf": 1}
    return timed(
        lambda: lightgbm.train(options | {"verbose": -1}, lightgbm.Dataset(cells, data.target), 1)
    )[0]


def report(work, result, right, peers):
    seconds, share_right = result
    assert share_right >= right, f"{work}: only {share_right} of the training rows are right"
    shown = "; ".join(f"{name} {duration(s)} (**{s / seconds:.1f}×**)" for name, s in peers.items())
    row(work, duration(seconds), shown)


def run():
    heading("Work", "Gaintree", "Peers")
    data = encoded(as_csv(table(ROWS, 0, 20)))
    peers = {"YDF": yggdrasil(data), "scikit-learn": scikit_learn(data, criterion="entropy")}
    report("Full `id3`, categories", ours(data, "id3", prune=False), 1, peers)
    report("Full `cart`, categories", ours(data, "cart", prune=False), 1, peers)

    data = encoded(as_csv(table(ROWS, digits=6)))
    plain = {"scikit-learn": scikit_learn(data)}
    report(
        "Full exact `cart`, numbers",
        ours(data, "cart", prune=False),
        1,
        {"YDF": yggdrasil(data)} | plain,
    )
    peers = {"LightGBM, binned,": one_lightgbm_tree(data), "YDF": yggdrasil(data, max_depth=11)}
    report("Exact `cart` to depth 10", ours(data, "cart", prune=False, max_depth=10), 0.78, peers)
    report("`auto` with its evaluation", ours(data, "auto", evaluate=True, prune=True), 0.8, plain)

    data = encoded(as_csv(table(ROWS, blanks=0.1)))
    report(
        "Pruned `c45`, 10% blanks",
        ours(data, "c45", prune=True),
        0.78,
        {"scikit-learn": scikit_learn(data)},
    )
    for work, classes in (("five classes", 5), ("regression", 0)):
        data = encoded(as_csv(table(ROWS, classes=classes)))
        report(
            f"Full `cart`, {work}",
            ours(data, "cart", prune=False),
            1,
            {"scikit-learn": scikit_learn(data)},
        )
