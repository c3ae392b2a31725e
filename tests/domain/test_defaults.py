"""The default neither misses a plain signal nor reports a score that it has not earned."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree.domain.growing import copies
from gaintree.domain.learners import LEARNERS
from gaintree.domain.models.working import working_of
from tests.support.models import fit, mixed_rows, to_csv

INPUTS = Path(__file__).parent / "inputs"
TREES = {"forest": 20, "boosting": 30}


def copy_notes(model):
    return [note for note in model.notes if "copies" in note]


def numbers(rows, columns, seed):
    cells = np.random.default_rng(seed).normal(size=(rows, columns)).round(3)
    return pd.DataFrame(cells, columns=list("abcdefgh")[:columns])


def codes(rows, columns, levels, seed):
    cells = np.random.default_rng(seed).choice(list("pqrstu")[:levels], (rows, columns))
    return pd.DataFrame(cells, columns=list("abcdefgh")[:columns])


def test_a_week_of_rows_gets_the_tree_that_was_scored():
    model = gaintree.fit(INPUTS / "one-week.csv")
    assert (model.leaves, copy_notes(model)) == (3, [])
    assert model.evaluation.accuracy > 0.97
    assert model.evaluate(INPUTS / "one-week.csv").accuracy == 1


def test_an_outage_does_not_hide_the_signal():
    model = gaintree.fit(INPUTS / "outage.csv")
    assert model.leaves >= 5
    assert model.evaluate(INPUTS / "outage.csv").r2 > 0.99


@pytest.mark.parametrize("rows", [29, 30, 40, 60])
def test_there_is_no_cliff_where_validation_begins(rows):
    single_leaves = 0
    for seed in range(20):
        frame = numbers(rows, 3, seed)
        is_flipped = np.random.default_rng(100 + seed).random(rows) < 0.15
        frame["y"] = np.where((frame.a > 0) ^ is_flipped, "up", "down")
        single_leaves += gaintree.fit(frame, max_leaves=4, evaluate=False).leaves == 1
    assert single_leaves <= 2


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_one_leaf_is_scored_as_one_leaf(algorithm):
    frame = numbers(300, 4, 1).assign(y=["yes"] * 4 + ["no"] * 296)
    model = gaintree.fit(frame, algorithm=algorithm)
    assert (model.leaves, model.evaluation.auc) == (1, 0.5)
    assert model.evaluation.accuracy == pytest.approx(model.evaluation.baseline)


def test_the_working_says_what_was_done():
    for classes in (0, 3):
        table = to_csv(mixed_rows(200, classes=classes))
        assert "Auto searches" in working_of(fit(table), 0)["verdict"]
        assert "with the greatest" in working_of(fit(table, prune=False), 0)["verdict"]


def test_noise_that_was_copied_is_still_noise():
    model = gaintree.fit(INPUTS / "noise-thrice.csv")
    assert (model.leaves, model.evaluation.auc, model.rows) == (1, 0.5, 600)
    (note,) = copy_notes(model)
    assert note.startswith("400 of the 600 rows are copies")


def oversampled(frame, how):
    rare = frame[frame.y == "yes"]
    if how == "at random":
        return pd.concat([frame, rare.sample(4 * len(rare), replace=True, random_state=0)])
    if how == "with new ids":
        return pd.concat([frame] + [rare] * 4).assign(id=lambda all: np.arange(len(all)))
    return pd.concat([frame] + [rare] * 4 if how == "five times" else [frame] * 3)


@pytest.mark.parametrize("algorithm", ["auto", "id3", "forest", "boosting"])
@pytest.mark.parametrize(
    ("frame", "how"),
    [
        (numbers(700, 5, 0), "five times"),
        (numbers(700, 5, 1), "at random"),
        (numbers(700, 5, 2), "with new ids"),
        (codes(700, 5, 4, 3), "five times"),
        (codes(700, 4, 5, 4), "all three times"),
    ],
)
def test_copies_of_a_rare_class_earn_no_score(frame, how, algorithm):
    labels = np.where(np.random.default_rng(9).random(len(frame)) < 0.15, "yes", "no")
    table = oversampled(frame.assign(y=labels), how)
    model = gaintree.fit(table, target="y", algorithm=algorithm, trees=TREES.get(algorithm))
    assert model.evaluation.auc == pytest.approx(0.5, abs=0.1)
    assert len(copy_notes(model)) == 1
    assert algorithm != "auto" or model.leaves == 1


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_a_table_of_counts_learns_and_scores_as_its_rows_do(algorithm):
    counts = pd.read_csv(INPUTS / "counts.csv")
    options = {"target": "y", "algorithm": algorithm, "trees": TREES.get(algorithm)}
    counted = gaintree.fit(counts, weight="n", **options)
    expanded = gaintree.fit(counts.loc[counts.index.repeat(counts.n)].drop(columns="n"), **options)
    assert counted.evaluation == expanded.evaluation
    assert counted.predict(counts) == expanded.predict(counts)
    assert counted.evaluation.auc == pytest.approx(0.75, abs=0.04)
    assert not copy_notes(counted) + copy_notes(expanded)


def test_counts_too_large_to_expand_keep_their_sums_and_their_chance(monkeypatch):
    monkeypatch.setattr(copies, "MOST_EXPANDED", 2000)
    cells = codes(3000, 3, 4, 0).drop_duplicates()
    both = pd.concat([cells.assign(y="yes"), cells.assign(y="no")])
    both["n"] = np.random.default_rng(0).poisson(1000, len(both))
    model = gaintree.fit(both, target="y", weight="n")
    assert (model.leaves, model.tree()[0]["rows"]) == (1, both.n.sum())
    assert 1000 < model.evaluation.rows < 3000


def test_a_surveys_whole_weights_are_not_so_many_separate_rows():
    random = np.random.default_rng(0)
    frame = codes(1500, 4, 5, 0).assign(
        w=random.integers(500, 3000, 1500), y=random.choice(["yes", "no"], 1500)
    )
    model = gaintree.fit(frame, weight="w", algorithm="forest", trees=20)
    assert model.evaluation.auc == pytest.approx(0.5, abs=0.06)
    assert model.evaluation.rows == 1500


@pytest.mark.parametrize("noise", [0, 0.1])
def test_natural_repeats_in_a_coarse_table_lose_nothing(noise):
    """No cell's class follows from any other's."""
    frame, random = codes(3000, 3, 3, 0), np.random.default_rng(1)
    is_yes = random.permutation(27)[frame.groupby(["a", "b", "c"]).ngroup()] % 2 == 1
    model = gaintree.fit(frame.assign(y=is_yes ^ (random.random(3000) < noise)))
    assert model.evaluation.accuracy == pytest.approx(1 - noise, abs=0.02)
    assert (model.evaluation.rows, copy_notes(model)) == (3000, [])


def test_the_hours_of_a_day_are_no_copies():
    angles = np.tile(np.arange(24), 20) * np.pi / 12
    frame = pd.DataFrame({"sin": np.sin(angles), "cos": np.cos(angles)})
    model = gaintree.fit(frame.assign(y=np.random.default_rng(0).random(24).tolist() * 20))
    assert (model.evaluation.r2 > 0.9, copy_notes(model)) == (True, [])


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_min_leaf_counts_weights(algorithm):
    frame = numbers(200, 3, 0).assign(w=100, y=lambda rows: rows.a > 0)
    model = gaintree.fit(frame, weight="w", min_leaf=150, algorithm=algorithm, evaluate=False)
    assert model.leaves == 2
    model = gaintree.fit(frame, weight="w", min_leaf=10_001, algorithm=algorithm, evaluate=False)
    assert model.leaves == 1


class World:
    """A way of making rows, with some mix of groups, dates, weights and copies."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.rows = int(random.choice([40, 120, 400, 1200]))
        self.strength = random.choice([0, 0.7, 2.5])
        self.is_number = bool(random.random() < 0.3)
        self.has_groups, self.has_dates, self.has_weights, self.has_copies = random.random(4) < 0.4

    def draw(self, rows, later=0):
        random = self.random
        entity = np.arange(rows) // (4 if self.has_groups else 1)
        frame = pd.DataFrame(random.normal(size=(rows, 3)).round(3), columns=list("abc"))
        frame["d"] = random.normal(size=rows).round(3)[entity]
        frame["kind"] = random.choice(list("pqrs"), rows)
        signal = (frame.a > 0.3) + 0.5 * frame.d + 0.5 * (frame.kind == "p")
        noise = 0.7 * random.normal(size=rows)[entity] + 0.7 * random.normal(size=rows)
        score = self.strength * (signal - 0.5) + noise
        if self.has_groups:
            frame["customer_id"] = [f"C{number + later}" for number in entity]
        if self.has_dates:
            days = later + random.integers(0, 60, rows)
            frame["day"] = (np.datetime64("2024-01-01") + days).astype(str)
        if self.has_weights:
            frame["w"] = random.integers(1, 4, rows)
        return frame.assign(
            y=score.round(3) if self.is_number else np.where(score > 0.3, "yes", "no")
        )

    def train(self):
        table = self.draw(self.rows)
        if self.has_copies:
            table = pd.concat([table, table.sample(self.rows, replace=True, random_state=0)])
        options = {"target": "y", "weight": "w" if self.has_weights else None}
        return gaintree.fit(table, **options), gaintree.fit(table, algorithm="cart", **options)


def test_the_default_is_not_clearly_worse_than_cart_and_scores_as_it_says():
    leads, gaps, misses = [], [], 0
    for seed in range(40):
        world = World(seed)
        default, cart = world.train()
        fresh, key = world.draw(4000, later=60), "r2" if world.is_number else "auc"
        real, carts = (getattr(model.evaluate(fresh), key) for model in (default, cart))
        low, high = getattr(default.evaluation, f"{key}_interval")
        chance = world.rows**-0.5
        assert real > carts - 0.02 - 1.5 * chance, (seed, real, carts)
        assert (
            abs(getattr(default.evaluation, key) - real) < 0.02 + 3 * default.evaluation.rows**-0.5
        ), seed
        leads.append(real - carts)
        gaps.append(getattr(default.evaluation, key) - real)
        misses += not low - 0.01 <= real <= high + 0.01
    assert np.mean(leads) > 0
    assert abs(np.mean(gaps)) < 0.025
    assert misses <= 5
