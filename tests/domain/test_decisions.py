"""Weights, thresholds, monotone columns and drift."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gaintree
from gaintree.domain.evaluation.metrics import Outcomes, score
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.learners import LEARNERS, cart
from gaintree.domain.trees.decision import Decision
from gaintree.errors import InvalidInputError
from gaintree.exports import export
from tests.domain.tables import generated, learned
from tests.domain.test_risk import RISKS
from tests.support.models import (
    TENNIS,
    answers,
    fit,
    from_csv,
    mixed_rows,
    predictions,
    scored,
    to_csv,
)
from tests.support.needs import ROOT


@pytest.mark.parametrize(
    ("algorithm", "classes", "options"),
    [("id3", 3, {}), ("c45", 3, {}), ("cart", 3, {"prune": False}), ("cart", 0, {"prune": False})],
)
@pytest.mark.parametrize("blanks", [0, 0.05])
def test_whole_weights_give_the_tree_of_repeated_rows(algorithm, classes, options, blanks):
    header, *rows = mixed_rows(90, 0, blanks, classes)
    counts = np.random.default_rng(0).integers(0, 4, len(rows)).tolist()
    pairs = list(zip(counts, rows, strict=True))
    options = options | {"algorithm": algorithm, "numeric": ["since", "count"]}
    weighted = fit(
        to_csv([["n", *header], *([n, *row] for n, row in pairs)]), weight="n", **options
    )
    repeated = fit(to_csv([header, *(row for n, row in pairs for _ in range(n))]), **options)
    assert export(weighted, "text") == export(repeated, "text")
    assert weighted.rows == np.count_nonzero(counts)


@pytest.mark.parametrize("classes", [0, 3])
def test_a_weighted_tree_is_scikit_learns(classes):
    plain, weights = generated(1500, classes), np.random.default_rng(1).lognormal(size=1500)
    data = Dataset(plain.values, plain.categories, plain.target, classes, weights)
    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    theirs = kind(max_depth=4, random_state=0).fit(data.values.T, data.target, weights)
    expected = (theirs.predict_proba if classes else theirs.predict)(data.values.T)
    found = learned(cart, data, max_depth=4).outputs(data.values)
    np.testing.assert_allclose(found.ravel(), expected.ravel(), atol=1e-9)


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_weights_enter_the_answer_and_the_scores_in_any_unit(algorithm):
    def table(unit):
        cells = [("a", "p", 1)] * 60 + [("a", "n", 9)] * 20 + [("b", "p", 1)] * 40
        return to_csv([["c", "y", "w"], *([c, y, w * unit] for c, y, w in cells)])

    small, large = (
        fit(table(u), algorithm=algorithm, weight="w", evaluate=True) for u in (1e-4, 7.5)
    )
    assert answers(small, [{"c": "a"}, {"c": "b"}]) == ["n", "p"]
    assert small.evaluation["accuracy"] == pytest.approx(220 / 280)
    assert large.evaluation["log_loss"] == pytest.approx(small.evaluation["log_loss"], abs=1e-3)


@pytest.mark.parametrize(
    ("cell", "named"),
    [("-1", "line 3.*is -1"), ("", "line 3.*is blank"), ("lots", "line 3.*'lots'")],
)
def test_a_bad_weight_is_refused_with_its_line(cell, named):
    with pytest.raises(InvalidInputError, match=named):
        fit(f"c,w,y / a,1,p / b,{cell},n / b,2,n", weight="w")


def test_a_class_whose_rows_all_weigh_nothing_is_no_class():
    assert fit("c,w,y / a,1,p / b,0,m / b,2,n", weight="w").classes == ("n", "p")


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("digits", [1, 6])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_scores_of_a_decision_are_scikit_learns(positive, digits, is_weighted):
    random = np.random.default_rng(0)
    risk = random.beta(1, 3, 2000).round(digits)
    is_positive = random.random(2000) < risk
    weights = random.lognormal(size=2000) if is_weighted else None
    decision, shares = Decision(positive, 0.3), np.c_[1 - risk, risk][:, :: 1 if positive else -1]
    actual = np.where(is_positive, positive, 1 - positive)
    found = Outcomes(actual * 1.0, decision.answers(shares), shares[range(2000), actual], risk)
    ours, given = score(found, "ab", "test", decision, weights), (is_positive, risk)
    by = {"sample_weight": weights}
    alarms, recall, thresholds = metrics.roc_curve(*given, drop_intermediate=False, **by)
    assert ours["auc"] == pytest.approx(metrics.roc_auc_score(*given, **by))
    assert ours["average_precision"] == pytest.approx(metrics.average_precision_score(*given, **by))
    assert ours["brier"] == pytest.approx(metrics.brier_score_loss(*given, **by))
    assert ours["ks"] == pytest.approx((recall - alarms).max())
    expected = metrics.confusion_matrix(actual, found.predicted, **by)
    np.testing.assert_allclose(ours["confusion_matrix"]["counts"], expected, atol=1e-5)
    assert 9 < len(ours["cutoffs"]) <= 100
    for cutoff in ours["cutoffs"][::7]:
        at, flagged = list(thresholds).index(cutoff["threshold"]), risk >= cutoff["threshold"]
        precision = metrics.precision_score(is_positive, flagged, **by)
        lift = precision / np.average(is_positive, weights=weights)
        assert list(cutoff.values())[1:] == pytest.approx(
            [np.average(flagged, weights=weights), precision, recall[at], alarms[at], lift]
        )
    assert sum(each["rows"] for each in ours["calibration"]) == 2000
    assert all(abs(each["predicted"] - each["observed"]) < 0.15 for each in ours["calibration"])


@pytest.mark.parametrize("algorithm", ["auto", "id3", "cart", "forest", "boosting"])
def test_a_threshold_holds_in_predictions_files_and_scores(algorithm):
    model = fit(RISKS, algorithm=algorithm, threshold=0.2, evaluate=True)
    assert answers(model, [["monthly"], ["yearly"]]) == ["yes", "no"]
    assert answers(model, [["monthly"], ["yearly"]], threshold=0.6) == ["no", "no"]
    assert from_csv(scored(model, "plan / monthly"))[1][1] == "yes"
    assert model.evaluation["confusion_matrix"]["counts"] == [[995, 120], [5, 80]]
    other = fit(RISKS, algorithm=algorithm, positive="no", threshold=0.9)
    assert answers(other, [["monthly"], ["yearly"]]) == ["yes", "no"]


def test_a_threshold_holds_in_the_exports_and_at_its_very_value():
    model = fit(RISKS, algorithm="cart")
    assert "40% (80 of 200 rows) → yes" in export(model, "text", threshold=0.4)
    assert "THEN 'yes'" in export(model, "sql", threshold=0.4)
    assert "THEN 'yes'" not in export(model, "sql", threshold=0.41)
    assert 'score="yes"' in export(model, "pmml", threshold=0.4)
    assert (
        gaintree.load(export(model, "json", threshold=0.4)).predict(["monthly"])[0].value == "yes"
    )


def test_the_note_proposes_a_threshold_and_says_what_it_would_catch():
    (note,) = fit(RISKS, evaluate=True).notes
    assert "'yes' is never predicted" in note and "class_weight" not in note
    assert "threshold=0.2 it would flag about 17% of rows and catch 94% of 'yes'; 40%" in note


@pytest.mark.parametrize(
    ("table", "options", "named"),
    [
        ("x,y / 1,a / 2,b / 3,c", {"threshold": 0.5}, "two classes.*has 3"),
        ("x,y / 1,0.5 / 2,0.7", {"positive": "a"}, "two classes.*is a number"),
        ("x,y / 1,a / 2,b / 3,c", {"increasing": "x"}, "two classes"),
        (TENNIS, {"positive": "maybe"}, "the classes are 'no', 'yes'"),
        (TENNIS, {"threshold": 40}, "threshold cannot be"),
        (TENNIS, {"increasing": "wind"}, "no order"),
        (TENNIS, {"increasing": "wind", "decreasing": "wind"}, "in increasing"),
        (
            TENNIS,
            {"increasing": "wind", "algorithm": "c45"},
            "only to auto, cart, forest, boosting",
        ),
        (TENNIS, {"time": "wind"}, "must hold dates"),
        (TENNIS, {"group": "play", "target": "play"}, "is the target"),
    ],
)
def test_an_option_that_does_not_fit_the_table_is_refused(table, options, named):
    with pytest.raises(InvalidInputError, match=named):
        fit(table, **options)


@settings(max_examples=60)
@given(
    st.sampled_from(
        [
            ("auto", True),
            ("auto", False),
            ("cart", True),
            ("cart", False),
            ("forest", 0),
            ("boosting", 0),
        ]
    ),
    st.sampled_from([0, 2]),
    st.tuples(*[st.sampled_from([-1, 0, 1])] * 3),
    st.sampled_from([0, 0.15]),
    st.integers(0, 1000),
)
def test_no_answer_goes_against_a_monotone_column(kind, classes, directions, blanks, seed):
    data = generated(250, classes, 3, (4,), blanks, seed)
    options = {"directions": np.array([*directions, 0]), "trees": 8}
    fitted = learned(LEARNERS[kind[0]], data, kind[1], **options)
    for column in np.flatnonzero(directions):
        values = generated(40, classes, 3, (4,), 0.2, seed + 1).values.repeat(120, axis=1)
        values[column] = np.tile(np.linspace(-3, 3, 120), 40)
        found = fitted.outputs(values)[:, -1].reshape(40, 120)
        assert (np.diff(found) * directions[column]).min() >= 0


@pytest.mark.parametrize("algorithm", ["auto", "cart", "forest", "boosting"])
@pytest.mark.parametrize("positive", ["c0", "c1"])
def test_a_monotone_column_that_agrees_with_the_data_costs_little(algorithm, positive):
    table, rising = to_csv(mixed_rows(600, classes=2)), ["size", "count"]
    options = {"algorithm": algorithm, "positive": positive, "numeric": "since"}
    held = fit(table, **options, **{"increasing" if positive == "c1" else "decreasing": rising})
    rows = mixed_rows(1500, 1, classes=2)[1:]
    truth, found = [row[-1] == "c1" for row in rows], []
    for model in (fit(table, **options), held):
        risks = [p["probabilities"]["c1"] for p in predictions(model, [row[:-1] for row in rows])]
        found.append(metrics.roc_auc_score(truth, risks))
    assert found[1] > found[0] - (0.04 if algorithm == "forest" else 0.015)


@pytest.mark.parametrize("algorithm", ["auto", "boosting", "forest"])
def test_drift_names_the_column_that_moved_and_no_other(algorithm):
    model = gaintree.fit(to_csv(mixed_rows(1500, classes=2)), algorithm=algorithm, numeric="since")
    header, *rows = mixed_rows(1000, 1, classes=2)
    same = model.drift(to_csv([header, *rows]))
    assert (same.rows, same.notes) == (1000, [])
    assert max(same.prediction_psi, same.features[0]["psi"]) < 0.1
    for at, row in enumerate(rows):
        row[0], row[2] = row[0] + 1 + 20 * (at < 100), "mauve" if at < 50 else row[2]
    moved = model.drift(to_csv([header[:-1], *(row[:-1] for row in rows)]))
    size, colour = moved.features[:2]
    assert (size["name"], size["out_of_range"]) == ("size", pytest.approx(0.1, abs=0.005))
    assert (colour["name"], colour["never_seen"]) == ("colour", 0.05)
    assert moved.prediction_psi > 0.25
    assert "predictions have shifted" in moved.notes[0] and "'size' has shifted" in moved.notes[1]


def test_a_share_sent_in_place_of_a_percentage_gets_a_note():
    rates = np.linspace(2, 35, 60).round(2)
    model = fit(to_csv([["rate", "y"], *([rate, "ab"[int(rate > 15)]] for rate in rates)]))
    usual, share = predictions(model, [[36], [0.12]])
    assert "notes" not in usual
    assert share["notes"] == ["'rate' is 0.12, but training had values from 2 to 35."]


def test_a_model_of_the_first_release_says_what_it_lacks():
    model = gaintree.load(ROOT / "tests/production/released/0.1.0/document.json")
    with pytest.raises(InvalidInputError, match="kept no training distributions"):
        model.drift(TENNIS)


@pytest.mark.parametrize("rows", [14, 49, 1001])
def test_the_interval_of_a_perfect_accuracy_reaches_one(rows):
    actual, sure = np.arange(rows) % 2.0, np.ones(rows)
    for weights in (None, np.random.default_rng(0).random(rows)):
        scores = score(Outcomes(actual, actual, sure, actual), ["a", "b"], "test", weights=weights)
        assert scores["accuracy"] == scores["accuracy_interval"][1] == 1
