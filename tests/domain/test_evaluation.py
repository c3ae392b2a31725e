import numpy as np
import pytest

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners import LEARNERS, cart
from gaintree.domain.learners.learner import Hyperparameters
from gaintree.domain.progress import Progress
from tests.domain.tables import assert_same_tree, generated
from tests.support.models import TENNIS, fit, mixed_rows, to_csv


def noise(size):
    random = np.random.default_rng(0)
    rows = zip(
        *random.normal(size=(5, size)).round(3), random.choice(["p", "n"], size), strict=True
    )
    return to_csv([[*"abcde", "y"], *rows])


def test_a_tiny_table_is_scored_by_leaving_one_row_out():
    scores = fit(TENNIS, evaluate=True).evaluation
    assert (scores["accuracy"], scores["baseline"]) == pytest.approx((11 / 14, 9 / 14))


@pytest.mark.parametrize("algorithm", ["id3", "auto"])
@pytest.mark.parametrize(("size", "method"), [(1500, "cross-validation"), (20_000, "hold-out")])
def test_noise_scores_at_the_baseline_however_well_it_is_memorised(algorithm, size, method):
    model = fit(noise(size), algorithm=algorithm, evaluate=True)
    assert model.evaluation["accuracy"] == pytest.approx(0.5, abs=0.04)
    assert method in model.evaluation["method"]
    assert model.as_summary().rows == size
    assert any("no better than the baseline" in note for note in model.notes)
    assert model.tree.n_leaves <= 3 if algorithm == "auto" else model.tree.n_leaves > 100


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_held_out_rows_have_no_part_in_a_tree(algorithm):
    data, rows = generated(500, 3, 3, (5,), blanks=0.05), np.arange(400)
    values, target = data.values.copy(), data.target.copy()
    values[:3, 400:], target[400:] = -values[:3, 400:], (target[400:] + 1) % 3
    changed = Dataset(values, data.categories, target, 3)
    plan = Hyperparameters(np.ones(3), prune=True)
    learn = LEARNERS[algorithm].fit
    assert_same_tree(learn(data, rows, plan, Progress()), learn(changed, rows, plan, Progress()))


def test_pruning_by_validation_beats_the_full_tree():
    table = to_csv(mixed_rows(1500, classes=0))
    pruned, full = (fit(table, algorithm="cart", prune=p, evaluate=True) for p in (True, False))
    assert pruned.tree.n_leaves < full.tree.n_leaves / 3
    assert pruned.evaluation["r2"] > full.evaluation["r2"] - 0.01


def test_progress_reaches_the_end():
    progress, data = Progress(), generated(300, 2)
    cart.fit(data, np.arange(300), Hyperparameters(np.ones(2), prune=True), progress)
    assert progress.done == pytest.approx(1)


@pytest.mark.parametrize("evaluate", [True, False])
def test_a_column_that_gives_the_target_away_is_named(evaluate):
    header, *rows = mixed_rows(300)
    assert not any(
        "gives the target" in note for note in fit(to_csv([header, *rows]), evaluate=evaluate).notes
    )
    leaky = [["refund", *header], *([f"was {row[-1]}", *row] for row in rows)]
    assert any(
        "'refund' alone gives" in note for note in fit(to_csv(leaky), evaluate=evaluate).notes
    )


def test_a_class_that_is_never_predicted_is_named():
    model = fit("c,y" + " / a,p / b,n" * 30 + " / a,rare")
    assert any("'rare' is never predicted" in note for note in model.notes)
