"""Drift is quiet when nothing has changed, and finds what has."""

import numpy as np
import orjson
import polars as pl
import pytest

import gaintree


def population(size, seed, shift=0.0, base=-1.0):
    random = np.random.default_rng(seed)
    columns = {f"x{place}": random.normal(size=size) for place in range(6)}
    columns["x0"] += shift
    columns["income"] = random.lognormal(sigma=1.5, size=size)
    columns["town"] = np.char.add("t", random.zipf(1.6, size).clip(max=60).astype(str))
    columns["plan"] = random.choice(["a", "b", "c"], size, p=[0.7, 0.27, 0.03])
    log_odds = base + 1.5 * columns["x0"] + columns["x1"] + random.logistic(size=size)
    return pl.DataFrame(columns | {"y": np.where(log_odds > 0, "yes", "no")})


def trained(table, algorithm="cart", **options):
    options = {"categorical": ["town"], "evaluate": False} | options
    return gaintree.fit(table, algorithm=algorithm, **options)


def test_few_unchanged_rows_seldom_raise_an_alarm_and_shifted_rows_do():
    models = [trained(population(size, size)) for size in (200, 500, 2000)]
    alarms = [
        bool(models[seed % 3].drift(population(50 + seed % 51, seed)).notes) for seed in range(150)
    ]
    assert np.mean(alarms) <= 0.05
    notes = [models[seed % 3].drift(population(100, seed, shift=1)).notes for seed in range(30)]
    assert np.mean(["'x0' has shifted" in " ".join(each) for each in notes]) >= 0.9


@pytest.mark.parametrize("evaluate", [True, False])
@pytest.mark.parametrize("algorithm", ["forest", "boosting"])
def test_an_ensemble_is_quiet_on_its_own_rows_and_on_new_ones(algorithm, evaluate):
    table = population(600, 0)
    model = trained(table, algorithm, trees=30, evaluate=evaluate)
    own = model.drift(table)
    assert (own.notes, own.prediction_psi) == ([], 0)
    assert model.drift(population(2000, 1)).notes == []
    assert "predictions have shifted" in model.drift(population(300, 2, shift=1)).notes[0]


@pytest.mark.parametrize("algorithm", ["cart", "forest"])
def test_weights_count_in_the_profiles_and_in_the_table(algorithm):
    everyone = population(20_000, 0, base=-4.5)
    is_bad = pl.col("y") == "yes"
    sample = everyone.filter(is_bad | (pl.int_range(pl.len()) % 20 == 0))
    sample = sample.with_columns(w=pl.when(is_bad).then(1).otherwise(20))
    model = trained(sample, algorithm, weight="w", target="y")
    assert model.drift(everyone).notes == model.drift(sample).notes == []
    assert "predictions have shifted" in model.drift(sample.drop("w")).notes[0]

    # The profiles of an earlier release count each row once, so a table's rows do too.
    earlier = orjson.loads(trained(sample.drop("w"), algorithm).export("json"))
    earlier["options"]["weight"] = "w"
    assert gaintree.load(orjson.dumps(earlier).decode()).drift(sample).notes == []


def test_ordered_labels_shift_and_a_new_one_is_named():
    def grades(labels):
        return pl.DataFrame({"grade": labels * 40, "y": [label > "B" for label in labels] * 40})

    table = grades(["A", "B", "C", "D"])
    model = gaintree.fit(table, algorithm="cart", ordered=["grade"], evaluate=False)
    model = gaintree.load(model.export("json"))
    assert model.drift(table).notes == []
    assert "'grade' has shifted much" in model.drift(grades(["C", "D"])).notes[1]
    moved = model.drift(grades(["A", "B", "C", "D", "Z"]))
    assert (moved.features[0]["never_seen"], moved.features[0]["unknown"]) == (0.2, 0)
    assert "never seen in training in 20% of rows" in moved.notes[-1]
