import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaintree.domain import threads
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact import grower, partitioning
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.thresholds import midpoints
from gaintree.domain.kernels.layout import ENTROPY
from gaintree.domain.learners import c45, cart, id3
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from gaintree.errors import CancelledError, TooLargeError
from tests.domain import oracle
from tests.domain.tables import assert_same_tree, generated, learned, predicted


def nested(tree, node=0):
    if not tree.splits.is_split[node]:
        return pytest.approx(tree.counts.n_samples[node], abs=2e-6)
    return tree.splits.column[node], [
        nested(tree, child) for child in tree.splits.children_of(node)
    ]


@settings(max_examples=250)
@given(
    st.integers(1, 110),
    st.lists(st.tuples(st.booleans(), st.sampled_from([2, 3, 5, 40])), min_size=1, max_size=4),
    st.integers(2, 4),
    st.sampled_from([0, 0, 0.15]),
    st.integers(0, 10**6),
)
def test_id3_grows_the_tree_of_the_plain_oracle(size, columns, classes, blanks, seed):
    random = np.random.default_rng(seed)
    values = np.array([random.integers(0, count, size) for _, count in columns], float)
    target = (values[0] // 2 + (random.random(size) < 0.3) * random.integers(0, 4, size)) % classes
    values[random.random(values.shape) < blanks] = np.nan
    levels = np.array([0 if is_number else count for is_number, count in columns])
    rows = [
        ([None if cell != cell else cell for cell in cells], label, 1.0)
        for cells, label in zip(values.T.tolist(), target.tolist(), strict=True)
    ]
    expected = oracle.id3(rows, [is_number for is_number, _ in columns])
    assert nested(learned(id3, Dataset(values, levels, target, classes))) == expected


@pytest.mark.parametrize(
    ("algorithm", "classes"), [(id3, 2), (c45, 3), (cart, 2), (cart, 4), (cart, 0)]
)
def test_the_tree_is_the_same_on_any_threads_and_in_any_batches(algorithm, classes, monkeypatch):
    def grown():
        data = generated(12_000, classes, 10, (3, 12) * 5, blanks=0.02)
        return learned(algorithm, data, prune=algorithm is not id3, max_depth=9)

    try:
        threads.use_threads(1)
        alone = grown()
        threads.use_threads(3)
        monkeypatch.setattr(partitioning, "BATCH_CELLS", 1)
        assert_same_tree(alone, grown())
    finally:
        threads.use_threads(threads.available_cores())


@pytest.mark.parametrize(
    ("algorithm", "classes", "prune"),
    [(id3, 3, False), (c45, 3, True), (cart, 3, False), (cart, 0, False)],
)
def test_the_order_of_the_rows_does_not_matter(algorithm, classes, prune):
    data = generated(600, classes, 3, (4, 9), blanks=0.1)
    data.values[:2] = data.values[:2].round(1)
    order = np.random.default_rng(1).permutation(len(data))
    shuffled = Dataset(data.values[:, order].copy(), data.categories, data.target[order], classes)
    assert_same_tree(learned(algorithm, data, prune), learned(algorithm, shuffled, prune), 1e-7)


@pytest.mark.parametrize(("classes", "count"), [(2, 10), (0, 10), (4, 7)])
@pytest.mark.parametrize("seed", range(5))
def test_cart_finds_the_best_of_all_sets_of_categories(classes, count, seed):
    random = np.random.default_rng(seed)
    codes = random.integers(0, count, 300)
    signal = random.normal(size=count)[codes] + random.normal(size=300)
    target = (signal * 1.5).astype(int) % classes if classes else signal

    def risk(part):
        if not classes:
            return part.var() * len(part)
        return len(part) - (np.bincount(part) ** 2).sum() / len(part)

    sets = (s for size in range(1, count) for s in itertools.combinations(range(count), size))
    least = min(risk(target[m]) + risk(target[~m]) for m in (np.isin(codes, s) for s in sets))
    data = Dataset(codes[None].astype(float), np.array([count]), target.astype(float), classes)
    tree = learned(cart, data, max_depth=1)
    assert (tree.counts.n_samples * tree.counts.impurity)[1:].sum() == pytest.approx(least)
    assert tree.counts.n_samples[1] <= tree.counts.n_samples[2], "the listed set is the lighter"


def test_many_categories_of_many_classes_are_parted_by_class():
    codes = np.arange(6000) % 300
    data = Dataset(codes[None].astype(float), np.array([300]), (codes * 7 % 10).astype(float), 10)
    assert learned(cart, data).n_leaves == 10


def test_equal_classes_that_tie_in_any_sets_are_halved():
    codes = np.arange(2560.0) % 256
    tree = learned(cart, Dataset(codes[None], np.array([256]), codes, 256))
    assert (tree.n_leaves, tree.splits.depths[-1] < 12) == (256, True)


@pytest.mark.parametrize(
    "values", [1e-300 * np.arange(40), 1e15 + np.arange(4000), 1 + np.arange(40) * 2.0**-52]
)
def test_numbers_are_told_apart_to_their_last_bit(values):
    values = np.random.default_rng(0).permutation(values)
    target = (values.argsort().argsort() * 8 // len(values) % 2).astype(float)
    data = Dataset(values[None], np.array([0]), target, 2)
    tree = learned(cart, data)
    assert tree.n_leaves == 8
    assert (predicted(tree, data.values) == target).all()


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True)
)
def test_a_threshold_always_parts_its_two_values(pair):
    low, high = np.sort(pair)[:, None]
    assert low <= midpoints(low, high) < high


def test_a_limit_on_leaves_keeps_the_splits_that_matter_further_down():
    random = np.random.default_rng(0)
    side, a, b, noise = random.integers(0, 2, (4, 4000)).astype(float)
    target = np.where(side == 0, noise * 0.1, 10 + 5 * (a != b))
    data = Dataset(np.array([side, a, b, noise]), np.zeros(4, int), target, 0)
    tree = learned(cart, data, max_leaves=5)
    assert tree.n_leaves == 5
    assert tree.gains[tree.splits.column == 3].sum() < 1e-3 * tree.gains.sum()


@pytest.mark.parametrize("algorithm", [id3, cart])
def test_min_leaf_counts_rows_whatever_their_class_weighs(algorithm):
    data = generated(800, 2, 3, (6,))
    tree = learned(algorithm, data, min_leaf=25, class_weights=np.array([0.1, 1.9]))
    assert tree.n_leaves > 5
    assert tree.counts.n_samples.min() >= 25


def test_blanks_that_would_need_endless_copies_are_refused(monkeypatch):
    monkeypatch.setattr(partitioning, "MOST_COPIES", 1000)
    with pytest.raises(TooLargeError, match="algorithm=auto"):
        learned(id3, generated(3000, 2, 0, (1000, 1000), blanks=0.3))


def test_a_cancelled_fit_stops():
    progress = Progress()
    progress.cancel()
    with pytest.raises(CancelledError):
        grower.grow(generated(100, 2), GrowerParams(ENTROPY, np.ones(2)), progress=progress.part(1))


@pytest.mark.parametrize(("classes", "categories"), [(2, 5000), (500, 1000)])
def test_many_categories_give_a_bush_and_not_a_chain(classes, categories):
    random = np.random.default_rng(0)
    codes = random.permutation(3 * categories) // 3
    target = random.integers(classes, size=len(codes))
    data = Dataset(codes[None] * 1.0, np.array([categories]), target * 1.0, classes)
    params = Hyperparameters(np.ones(classes), prune=False)
    tree = cart.fit(data, np.arange(len(data)), params, Progress())
    assert tree.splits.depths.max() < 60
    counts = np.zeros((categories, classes))
    np.add.at(counts, (codes, target), 1)
    assert tree.outputs(data.values) == pytest.approx(counts[codes] / 3)


@pytest.mark.parametrize("learner", [id3, cart])
def test_gains_on_categories_among_many_classes_are_those_of_the_counts(learner):
    random = np.random.default_rng(0)
    codes, target = random.integers(2, size=900), random.integers(60, size=900)
    data = Dataset(codes[None] * 1.0, np.array([2]), target * 1.0, 60)
    tree = learner.fit(data, np.arange(900), Hyperparameters(np.ones(60), prune=False), Progress())

    def impurity(labels):
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        return -shares @ np.log2(shares) if learner is id3 else 1 - shares @ shares

    after = sum(np.mean(codes == code) * impurity(target[codes == code]) for code in (0, 1))
    assert tree.candidates[0, 0, 0] == pytest.approx(impurity(target) - after)


@pytest.mark.parametrize("size", [70, 900, 20_000])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("digits", [1, 6])
def test_the_scan_by_stretches_finds_the_best_of_all_cuts(size, is_weighted, digits):
    random = np.random.default_rng(size)
    values = random.normal(size=(6, size)).round(digits)
    target = (values[0] + values[1] ** 2 + 4 * (values[2] > 2) + random.normal(size=size) > 2) * 1.0
    weights = random.uniform(0.2, 3, size) if is_weighted else np.ones(size)
    data = Dataset(values, np.zeros(6, np.int64), target, 2, weights if is_weighted else None)
    params = GrowerParams(ENTROPY, np.array([0.5, 2.0]), min_leaf=5, max_depth=1)
    (tree,) = grower.grow(data, params, explain=True)

    def bits(counts):
        return -(counts * np.log2((counts / counts.sum(axis=0)).clip(1e-300))).sum(axis=0)

    for cells, (gain, _, cut) in zip(values, tree.candidates[0], strict=True):
        order = cells.argsort()
        rows = (np.array([1 - target, target]) * weights)[:, order].cumsum(axis=1)
        is_open = (np.diff(cells[order]) > 0) & (rows.sum(0)[:-1] >= 5)
        is_open &= weights.sum() - rows.sum(0)[:-1] >= 5
        left, whole = (
            params.class_weights[:, None] * part for part in (rows[:, :-1], rows[:, -1:])
        )
        gains = (bits(whole) - bits(left) - bits(whole - left)) / whole.sum() * is_open
        assert gain == pytest.approx(gains.max(), abs=1e-9)
        assert gains[np.count_nonzero(cells <= cut) - 1] == pytest.approx(gain, abs=1e-9)
