"""How large an ensemble is, what `min_leaf` counts, and that limits come before the work."""

import numpy as np
import pytest

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners import LEARNERS, boosting, ensembles, forest
from gaintree.errors import TooLargeError
from gaintree.exports import export
from tests.domain.tables import generated, learned
from tests.support.models import fit, limits, mixed_rows, to_csv

ENSEMBLES = pytest.mark.parametrize("algorithm", ["forest", "boosting"])


@pytest.mark.parametrize("signal", [0.0, 1.0])
def test_a_default_forest_on_15000_rows_of_20_classes_is_small(signal):
    """Fully grown, its document has 185 MB."""
    random = np.random.default_rng(0)
    values = random.normal(size=(3, 15_000)).round(2)
    target = (signal * (values[0] + values[1]) + random.normal(size=15_000)).argsort().argsort()
    rows = [
        [*cells, f"c{rank // 750}"] for *cells, rank in zip(*values.tolist(), target, strict=True)
    ]
    model = fit(to_csv([["a", "b", "c", "y"], *rows]), algorithm="forest")
    assert len(export(model, "json")) < 10_000_000
    probabilities = model.ensemble.outputs(values[:, :50])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-10)


@pytest.mark.parametrize("classes", [0, 2, 12])
def test_the_smaller_forest_scores_as_the_fully_grown_one_does(classes):
    data = generated(9000, classes, 3)
    known, fresh = data.subset(np.arange(4000)), data.subset(np.arange(4000, 9000))
    chosen, full = (learned(LEARNERS["forest"], known, trees=50, min_leaf=n) for n in (None, 1))
    assert chosen.n_leaves < 0.7 * full.n_leaves
    truth = np.equal(fresh.target[:, None], range(classes)) if classes else fresh.target[:, None]
    losses = [np.square(each.outputs(fresh.values) - truth).mean() for each in (chosen, full)]
    assert losses[0] < 1.02 * losses[1]


def test_a_forest_keeps_the_depth_that_a_detailed_rule_needs():
    random = np.random.default_rng(0)
    values = random.integers(20, size=(2, 8000)).astype(float)
    target = random.integers(5, size=(20, 20))[tuple(values.astype(int))].astype(float)
    known = Dataset(values, np.zeros(2, np.int64), target, 5).subset(np.arange(6000))
    found = learned(LEARNERS["forest"], known, trees=20).outputs(values).argmax(axis=1)
    assert (found == target)[6000:].mean() > 0.99


@pytest.fixture
def no_fits(monkeypatch):
    for module in (forest, boosting):
        monkeypatch.setattr(module, "binning_for", lambda *_: pytest.fail("A fit has started."))


@pytest.mark.parametrize(
    ("rows", "classes", "options"),
    [
        (3100, 0, {"algorithm": "forest", "trees": 10_000}),
        (3100, 0, {"algorithm": "boosting", "trees": 10_000, "max_leaves": 3050}),
        (80_000, 2000, {"algorithm": "boosting"}),
        (4000, 700, {"algorithm": "boosting", "trees": 10_000}),
    ],
)
def test_the_whole_tables_limit_is_checked_before_any_fold(no_fits, rows, classes, options):
    """The first three would let each fold through."""
    numbers = np.random.default_rng(0).random((rows, 2)).round(6).tolist()
    table = [[x, f"c{row % classes}" if classes else y] for row, (x, y) in enumerate(numbers)]
    with pytest.raises(TooLargeError):
        fit(to_csv([["x", "y"], *table]), limits(max_classes=2000), evaluate=True, **options)


def test_what_boosting_chooses_for_itself_stays_within_the_limit(monkeypatch):
    for module in (ensembles, boosting):
        monkeypatch.setattr(module, "MOST_VALUES", 1000)
    model = fit(to_csv(mixed_rows(1000, classes=4)), algorithm="boosting")
    assert 100 < len(model.ensemble.leaf_values.values) <= 1000


@pytest.mark.parametrize("algorithm", ["cart", "forest", "boosting"])
@pytest.mark.parametrize(("weight", "min_leaf"), [(100, 150), (0.5, 10)])
def test_min_leaf_counts_weights(algorithm, weight, min_leaf):
    x = np.arange(200.0)
    data = Dataset(x[None], np.zeros(1, np.int64), (x >= 120) * 1.0, 2, np.full(200, 1.0 * weight))
    found = learned(LEARNERS[algorithm], data, min_leaf=min_leaf)
    assert (found.outputs(data.values).argmax(axis=1) == data.target).mean() > 0.95
    n_samples = found.counts.n_samples if algorithm == "cart" else found.n_samples
    assert n_samples.min() >= min_leaf


@ENSEMBLES
def test_no_leaf_weighs_under_min_leaf_where_weights_differ(algorithm):
    data = generated(2000, 0)
    weights = np.random.default_rng(0).integers(1, 200, 2000).astype(float)
    weighted = Dataset(data.values, data.categories, data.target, 0, weights)
    found = learned(LEARNERS[algorithm], weighted, trees=10, min_leaf=1500)
    assert found.n_leaves >= 50
    assert found.n_samples.min() >= 1500 - 1e-6
