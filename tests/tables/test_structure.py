"""Entities and days of record, which a tree would learn by heart."""

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree.domain.growing.holdout import Holdout
from gaintree.errors import InvalidInputError


def labels(random, log_odds):
    return np.where(random.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds)), "yes", "no")


def panel(entities, name="customer_id", write=str, first=0, sizes=6):
    """Each entity has a risk of its own, and an income by which a tree could tell it."""
    random = np.random.default_rng(first)
    own = np.repeat(np.arange(entities), sizes or random.geometric(0.25, entities))
    income, risk = random.normal(size=(2, entities))
    x = random.normal(size=len(own))
    columns = {
        name: [write(first + n) for n in own],
        "income": income[own].round(4),
        "x": x.round(2),
    }
    return pd.DataFrame(columns | {"y": labels(random, x + 3 * risk[own])}).sample(
        frac=1, random_state=0
    )


def days(trend=0.0, layout="%Y-%m-%d"):
    """Nine months and the three after them. Each day has a risk of its own."""
    random = np.random.default_rng(0)
    day = np.arange(360).repeat(12)
    x, when = random.normal(size=len(day)), pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")
    log_odds = x + random.normal(size=360)[day] + trend * (day / 360 - 0.5)
    frame = pd.DataFrame(
        {"day": when.strftime(layout), "x": x.round(2), "y": labels(random, log_odds)}
    )
    return frame[day < 270], frame[day >= 270]


def assert_holds(model, later):
    own, found = model.evaluation, model.evaluate(later)
    assert own.auc_interval[0] < found.auc < own.auc_interval[1] < own.auc_interval[0] + 0.25
    assert own.accuracy_interval[0] < found.accuracy < own.accuracy_interval[1]


def in_words(number):
    return "".join("abcdefghij"[int(digit)] for digit in str(number * 7919))


@pytest.mark.parametrize(
    ("name", "write", "sizes"),
    [("customer_id", "C{:05}".format, 6), ("patient", int, 0), ("k", int, 0), ("who", in_words, 0)],
)
def test_an_entity_is_no_feature_and_the_score_holds_for_new_ones(name, write, sizes):
    model = gaintree.fit(panel(400, name, write, 0, sizes))
    assert [column["name"] for column in model.ignored] == [name]
    assert model.evaluation.method == f"5-fold cross-validation, grouped by {name}"
    assert_holds(model, panel(3000, name, write, 5000, sizes))


@pytest.mark.parametrize("algorithm", ["cart", "c45", "boosting", "forest"])
def test_an_entity_keeps_its_rows_together_unless_it_is_listed(algorithm):
    assert gaintree.fit(panel(300), algorithm=algorithm).evaluation.auc < 0.7
    kept = gaintree.fit(panel(300), categorical="customer_id", algorithm=algorithm)
    assert (kept.ignored, kept.evaluation.method) == ([], "5-fold cross-validation")
    assert kept.evaluation.auc > 0.72


def test_a_few_stores_and_whole_measures_stay_features():
    random = np.random.default_rng(0)
    store, week, age = random.integers((20, 52, 400), size=(3000, 3)).T
    columns = {"store_id": [f"S{n}" for n in store], "week_number": week, "months_old": age}
    frame = pd.DataFrame(columns | {"y": labels(random, store % 3 + age / 100 - 3)})
    model = gaintree.fit(frame, algorithm="cart")
    assert (model.ignored, model.evaluation.method) == ([], "5-fold cross-validation")


@pytest.mark.parametrize("layout", ["%Y-%m-%d", "%Y%m%d", "%Y-%m"])
def test_a_day_of_record_goes_and_the_score_holds_for_later_rows(layout):
    earlier, later = days(layout=layout)
    model = gaintree.fit(earlier)
    assert [column["name"] for column in model.ignored] == ["day"]
    assert model.evaluation.method.endswith("forward in time by day")
    assert_holds(model, later)


def test_a_date_that_shows_a_trend_stays_and_is_still_validated_forward():
    earlier, later = days(trend=5)
    model = gaintree.fit(earlier)
    assert (model.ignored, model.features[0].required) == ([], True)
    assert model.evaluation.method.endswith("forward in time by day")
    assert (
        model.evaluate(later).log_loss < gaintree.fit(earlier, time="day").evaluate(later).log_loss
    )


@pytest.mark.parametrize("shape", [lambda t: 4 * t, lambda t: 12 * t * t - 1], ids=["line", "bowl"])
def test_a_date_of_birth_stays_whatever_it_is_called(shape):
    random = np.random.default_rng(0)
    age = random.uniform(-0.5, 0.5, 1500)
    born = pd.Timestamp("1975-01-01") + pd.to_timedelta((age * 20_000).round(), "D")
    model = gaintree.fit(pd.DataFrame({"d": born, "x": age[::-1], "y": labels(random, shape(age))}))
    assert (model.ignored, model.evaluation.method) == ([], "5-fold cross-validation")
    assert model.features[0].importance > 0.8


def test_group_and_time_say_so_outright():
    frame = panel(12, "shop", sizes=40).assign(step=np.arange(480) % 40)
    model = gaintree.fit(frame, group="shop", time="step", target="y")
    assert [column["name"] for column in model.ignored] == ["shop", "step"]
    assert model.evaluation.method.endswith("forward in time by step, grouped by shop")
    with pytest.raises(InvalidInputError, match="line 3, the time 't' is blank"):
        gaintree.fit(b"t,x,y\n1,a,p\n,b,n\n3,a,p\n", time="t")


@pytest.mark.parametrize(("by_group", "by_time"), [(True, False), (False, True), (True, True)])
@pytest.mark.parametrize("used", [1, 5])
def test_no_fold_or_bag_parts_a_group_or_learns_from_later_rows(by_group, by_time, used):
    groups, times, target = np.random.default_rng(0).integers((60, 25, 2), size=(900, 3)).T
    holdout = Holdout(target * 1.0, groups if by_group else None, times * 1.0 if by_time else None)
    folds = holdout.folds(np.arange(100, 900), 5, used)
    assert len(folds) == used
    for train, test in folds:
        assert min(train.min(), test.min()) >= 100
        assert not by_group or set(groups[train]).isdisjoint(groups[test])
        assert not by_time or times[train].max() < times[test].min()
    units = groups if by_group else times
    assert all(set(units[bag]).isdisjoint(units[~bag]) for bag in holdout.bags(10, 0.7))
