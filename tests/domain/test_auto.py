"""What `auto` promises, on generated tables."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pytest

from gaintree.domain import threads
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact import partitioning
from gaintree.domain.growing.histogram.grower import Grower, targets_of
from gaintree.domain.growing.histogram.sampling import binning_for
from gaintree.domain.kernels.histogram.layout import SplitParams
from gaintree.domain.kernels.layout import ENTROPY
from gaintree.domain.learners import auto, cart
from gaintree.domain.learners.auto import distillation
from gaintree.domain.learners.auto.search import Search
from gaintree.domain.learners.auto.subtrees import Loss
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.domain.trees.traversal import apply
from gaintree.domain.trees.tree import GAIN, Tree
from gaintree.errors import CancelledError
from tests.domain.tables import assert_same_tree, predicted

TASKS = pytest.mark.parametrize("classes", [0, 2, 5])


@pytest.mark.parametrize("seed", range(4))
def test_a_large_table_does_not_stop_before_columns_that_matter_only_together(seed):
    values = np.random.default_rng(seed).random((4, 120_000)).round(3)
    target = ((values[0] > 0.5) != (values[1] > 0.5)) * 1.0
    data = Dataset(values, np.zeros(4, np.int64), target, 2)
    tree = auto.fit(data, np.arange(len(data)), Hyperparameters(np.ones(2), prune=True), Progress())
    assert (predicted(tree, values) == target).mean() > 0.9


@pytest.fixture
def restored_threads() -> Iterator[None]:
    yield
    threads.use_threads(threads.available_cores())


def table(classes: int, rows: int = 500, signal: float = 1.0, seed: int = 0) -> Dataset:
    """Three number columns and three of categories, with blanks. Two of each carry signal."""
    random = np.random.default_rng(seed)
    categories = np.array([0, 0, 0, 2, 6, 40])
    values = np.array(
        [random.integers(n, size=rows) if n else random.normal(size=rows) for n in categories]
    )
    target = signal * (values[0] + values[1] * values[3] + values[4] % 3)
    target += random.normal(0, 0.5, rows)
    if classes:
        target = np.floor(target.argsort().argsort() * classes / rows)
    values[random.random(values.shape) < 0.05] = np.nan
    return Dataset(values, categories, target, classes)


def plan_for(data: Dataset) -> Hyperparameters:
    return Hyperparameters(np.ones(data.classes), prune=True)


def learn(data: Dataset, rows: np.ndarray | None = None, **options: object) -> Tree:
    rows = np.arange(len(data)) if rows is None else rows
    return auto.fit(data, rows, replace(plan_for(data), **options), Progress())


@TASKS
@pytest.mark.parametrize("seed", range(3))
def test_the_tree_describes_the_real_rows(classes: int, seed: int) -> None:
    data = table(classes, seed=seed)
    tree = learn(data)
    leaves, marks = apply(tree.splits, data.values)
    assert tree.n_leaves > 1
    assert marks.max() <= 1
    np.testing.assert_array_equal(
        tree.counts.n_samples, tree.splits.subtree_sums(np.bincount(leaves, minlength=len(tree)))
    )
    assert tree.counts.n_samples.min() >= 1
    assert len(tree.candidates) == min(200, tree.n_leaves - 1)
    tested = tree.splits.column[tree.splits.is_split][:200]
    assert (tree.candidates[np.arange(len(tested)), tested, GAIN] >= 0).all()


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("prune", [True, False])
def test_probabilities_are_smoothed_and_agree_with_the_answer(classes: int, prune: bool) -> None:
    tree = learn(table(classes), prune=prune)
    probabilities = tree.probabilities(np.arange(len(tree)))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), tree.answers.value)
    assert probabilities.max() < 1


@TASKS
def test_it_beats_cart_on_new_rows(classes: int) -> None:
    losses = np.zeros(2)
    for seed in range(4):
        data, rows = table(classes, rows=3000, seed=seed), np.arange(400)
        trees = learn(data, rows), cart.fit(data, rows, plan_for(data), Progress())
        misses = np.array([predicted(tree, data.values) - data.target for tree in trees])
        losses += (misses != 0 if classes else misses**2)[:, 400:].mean(axis=1)
    assert losses[0] < losses[1]


@TASKS
def test_noise_gives_one_leaf(classes: int) -> None:
    leaves = [learn(table(classes, signal=0, seed=seed)).n_leaves for seed in range(5)]
    assert leaves == [1] * 5


def test_a_long_table_of_noise_gives_one_leaf() -> None:
    assert learn(table(2, rows=20_000, signal=0)).n_leaves == 1


def test_an_exact_rule_is_found_exactly() -> None:
    values = np.random.default_rng(0).integers(2, size=(6, 400)).astype(np.float64)
    data = Dataset(values, np.full(6, 2), values[0] * values[1], 2)
    tree = learn(data)
    assert tree.n_leaves == 3
    np.testing.assert_array_equal(predicted(tree, values), data.target)


@TASKS
def test_other_rows_are_not_looked_at(classes: int) -> None:
    data, rows = table(classes), np.arange(0, 500, 2)
    values, target = data.values.copy(), data.target.copy()
    values[:, 1::2], target[1::2] = 1.0, 0.0
    assert_same_tree(learn(data, rows), learn(replace(data, values=values, target=target), rows))


@TASKS
@pytest.mark.usefixtures("restored_threads")
def test_threads_do_not_change_the_tree(classes: int, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(partitioning, "BATCH_CELLS", 0)
    monkeypatch.setattr(threads, "SMALL_WORK", 0)
    threads.use_threads(1)
    alone = learn(table(classes))
    threads.use_threads(3)
    assert_same_tree(alone, learn(table(classes)))


@TASKS
@pytest.mark.parametrize("prune", [True, False])
def test_size_limits_hold(classes: int, prune: bool) -> None:
    data = table(classes)
    assert learn(data, prune=prune, max_depth=2).splits.depth == 2
    assert 1 < learn(data, prune=prune, max_leaves=4).n_leaves <= 4
    assert learn(data, prune=prune, max_leaves=1).n_leaves == 1
    tree = learn(data, prune=prune, min_leaf=40)
    assert tree.n_leaves > 1
    assert tree.counts.n_samples.min() >= 40


@pytest.mark.parametrize("classes", [2, 5])
def test_the_unpruned_tree_fits_its_rows(classes: int) -> None:
    tree = learn(table(classes), prune=False)
    assert tree.counts.impurity[tree.splits.is_leaf].max() == 0


def test_class_weights_favour_the_rare_class() -> None:
    data = table(10, rows=1500)
    data = replace(data, target=(data.target == 7) * 1.0, classes=2)
    found = [
        predicted(learn(data, class_weights=weights), data.values)[data.target == 1].mean()
        for weights in (np.ones(2), np.array([5 / 9, 5]))
    ]
    assert found[1] > found[0] + 0.2


@TASKS
def test_tables_with_nothing_to_learn_give_one_leaf(classes: int) -> None:
    data = table(classes, rows=30)
    for changed in (
        replace(data, target=np.ones(30)),
        replace(data, target=data.target * (0 if classes else 1e-200)),
        replace(data, values=np.empty((0, 30)), categories=np.empty(0, np.int64)),
        replace(data, values=np.full((6, 30), np.nan)),
        replace(data, values=np.zeros((6, 30))),
    ):
        tree = learn(changed, np.arange(24))
        assert (len(tree), tree.counts.n_samples[0]) == (1, 24)


def test_progress_finishes_and_can_cancel() -> None:
    data, progress = table(2), Progress()
    auto.fit(data, np.arange(500), plan_for(data), progress)
    assert progress.done == pytest.approx(1)
    progress = Progress()
    progress.cancel()
    with pytest.raises(CancelledError):
        auto.fit(data, np.arange(500), plan_for(data), progress)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_refitting_moves_cuts_to_suit_the_subtrees_below(classes, monkeypatch) -> None:
    """Two columns matter only by their product, so a greedy cut of either lies far out."""
    values = np.random.default_rng(0).normal(size=(4, 30_000))
    signal = values[0] / 2 + values[1] * values[2]
    target = np.floor(signal.argsort().argsort() * classes / len(signal)) if classes else signal
    data, losses = Dataset(values, np.zeros(4, np.int64), target, classes), []
    monkeypatch.setattr(Search, "improve", lambda *_: None)
    for refit in (distillation.refit, lambda *_: None):
        monkeypatch.setattr(distillation, "refit", refit)
        tree = learn(data, np.arange(5000), max_leaves=12, min_leaf=20, max_depth=5)
        assert (
            tree.n_leaves <= 12,
            tree.splits.depths.max() <= 5,
            tree.counts.n_samples.min() >= 20,
        ) == (True,) * 3
        misses = predicted(tree, values) - target
        losses.append((misses != 0 if classes else misses**2)[5000:].mean())
    assert losses[0] < 0.95 * losses[1]


def test_categories_past_a_byte_are_told_from_those_with_the_same_low_byte() -> None:
    codes = np.arange(12_000) % 512.0
    values = np.array([codes, np.random.default_rng(0).random(len(codes))])
    data = Dataset(values, np.array([512, 0]), (codes // 256 + codes) % 2, 2)
    tree = learn(data)
    assert tree.n_leaves == 2
    np.testing.assert_array_equal(predicted(tree, values), data.target)


def by_ranges(classes: int, rows: int = 4000, ranges: int = 150) -> Dataset:
    """The target is fixed along each of many ranges of the first column."""
    values = np.random.default_rng(rows).random((4, rows))
    answers = np.random.default_rng(0).permutation(ranges) % (classes or ranges)
    target = answers[(values[0] * ranges).astype(int)] * 1.0
    return Dataset(values, np.zeros(4, np.int64), target, classes)


@pytest.mark.parametrize("classes", [0, 2, 20, 150])
def test_a_target_that_changes_more_often_than_the_bins_is_learned(classes: int) -> None:
    data, new = by_ranges(classes), by_ranges(classes, 3000)
    tree, sizes, _ = auto.compare(data, np.arange(len(data)), plan_for(data), Progress())
    misses = predicted(tree, new.values) - new.target
    assert (misses != 0 if classes else misses**2 / new.target.var()).mean() < 0.1
    assert tree.n_leaves < 200
    assert sizes and all(other.n_leaves <= leaves for leaves, other in sizes.items())
    assert learn(data, max_leaves=100).n_leaves <= 100


def test_a_smooth_target_without_noise_still_gets_a_small_tree() -> None:
    data = by_ranges(0)
    assert learn(replace(data, target=data.values[0] ** 3)).n_leaves < 30


def test_the_search_has_room_for_a_class_that_the_teacher_never_lists() -> None:
    """Kernels check no bounds, so with too little room they read other memory."""
    data = table(5)
    bins = binning_for(data, None).bins(data.values)
    ones, listed = np.ones((len(data), 1)), data.target.astype(np.int64).clip(max=2)[:, None]
    targets = targets_of(ones, listed, ones[:, 0], data, is_entropy=True)
    grower = Grower(bins, targets, SplitParams(ENTROPY, 0.0, 1.0, 0.0, 0.0, 0.0))
    search = Search(grower, Loss(1.0, 1.0, 0.1), ones[:, 0].copy(), 3, 8, breadth=1)
    assert search.by_class.shape[1] == 5


@pytest.mark.parametrize("rows", [100_000, 600_000])
def test_a_smooth_risk_of_one_in_a_thousand_is_found(rows: int) -> None:
    """The larger is sampled, and its first column is the usual seed's first draws."""
    random = np.random.default_rng(0)
    values = random.random((3, rows))
    risk = 2e-5 * np.exp(4 * values[0] + 2 * values[1])
    tree = learn(Dataset(values, np.zeros(3, np.int64), (random.random(rows) < risk) * 1.0, 2))
    found = tree.outputs(values)[:, 1]
    assert np.corrcoef(found, risk)[0, 1] > 0.6


def test_the_exact_tree_does_not_win_by_its_many_leaves_on_a_long_noisy_table() -> None:
    random = np.random.default_rng(0)
    values = random.normal(size=(8, 150_000))
    a, b, c, d = values[:4]
    signal = a + b * c + np.sin(2 * d) + random.normal(0, 0.5, len(a))
    data = Dataset(values, np.zeros(8, np.int64), (signal > 0).astype(np.float64), 2)
    assert auto.settle(data, plan_for(data), Progress()).kind == "taught"
