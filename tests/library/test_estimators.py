import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

import gaintree
from gaintree.python import arrays
from gaintree.sklearn import GaintreeClassifier, GaintreeRegressor
from tests.support.models import mixed_rows
from tests.support.needs import EXAMPLES, ROOT
from tests.support.processes import environment


def mixed(size=200, classes=3):
    header, *rows = mixed_rows(size, blanks=0.05, classes=classes)
    frame = pd.DataFrame(rows, columns=header).astype({"since": "datetime64[s]"})
    return frame.drop(columns="y"), frame["y"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [GaintreeClassifier, GaintreeRegressor])
def test_scikit_learns_own_checks(kind):
    results = check_estimator(kind(), on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed == {}
    assert sum(result["status"] == "passed" for result in results) > 45


@pytest.mark.parametrize("few_rows", [0, 10**9], ids=["by columns", "by rows"])
def test_frames_as_they_are_get_the_librarys_answers(few_rows, monkeypatch):
    monkeypatch.setattr(arrays, "FEW_ROWS", few_rows)
    x, y = mixed()
    x = x.astype({"size": "float32"}).assign(wait=pd.to_timedelta(x["count"] * 2, unit="h"))
    x = x.drop(columns="count")
    model = gaintree.fit(x.assign(y=y), algorithm="c45", evaluate=False)
    expected = [list(p.probabilities.values()) for p in model.predict(x)]
    in_polars = pl.DataFrame(
        {
            name: cells.astype(object).where(cells.notna(), None).tolist()
            for name, cells in x.items()
        }
    ).cast({"size": pl.Float32})
    for frame in (x, x.convert_dtypes(), in_polars):
        fitted = GaintreeClassifier(algorithm="c45").fit(frame, y)
        assert fitted.model_.export() == model.export()
        assert fitted.predict_proba(frame).tolist() == expected
        assert fitted.predict_proba(frame[3:4]).tolist() == expected[3:4]
    assert "wait" in model.export()
    assert fitted.feature_importances_.tolist() == [f.importance for f in model.features]
    with pytest.raises(ValueError, match="feature names should match"):
        fitted.predict(in_polars.drop("size"))
    for faulty in ("big", np.inf):
        with pytest.raises(ValueError, match=rf"'size'.*'{faulty}' is not a number"):
            fitted.predict(x.assign(size=faulty))
    apart = x.assign(town=["".join(town) if town == town else None for town in x["town"]])
    assert fitted.predict_proba(apart.astype({"town": object})).tolist() == expected
    matrix = x.to_numpy(object)
    assert clone(fitted).fit(matrix, y).predict_proba(matrix).tolist() == expected


@pytest.mark.parametrize(
    "labels",
    [
        [True, False],
        [10, 9, -1],
        [2.0, 1.0],
        ["b", "Z", "a"],
        ["a", "A", " a"],
        ["?", "", "NA", "1"],
        ["1,000", "1000", "007", "7"],
        ["TRUE", "False"],
        ["2024-01-02", "2 Jan 2024"],
        [2**60 + 1, 2**60],
    ],
    ids=str,
)
def test_labels_come_back_as_they_were_given(labels):
    y = np.repeat(labels, 4)
    x = np.arange(len(y))[:, None]
    fitted = GaintreeClassifier(algorithm="cart", prune=False, min_leaf=1).fit(x, y)
    assert (fitted.predict(x).dtype, fitted.predict(x).tolist()) == (y.dtype, y.tolist())
    assert (fitted.classes_[fitted.predict_proba(x).argmax(axis=1)] == y).all()


@pytest.mark.parametrize("kind", ["boolean", "Int64"])
def test_pandas_own_kinds_of_label_do_not_become_floats(kind):
    x, y = [["a"], ["b"]], pd.Series([1, 0], dtype=kind)
    assert GaintreeClassifier(algorithm="id3").fit(x, y).predict(x).dtype == y.dtype.numpy_dtype


def test_weights_and_options_name_the_callers_own_labels():
    x, y = pd.DataFrame({"target": ["a"] * 4, "sample_weight": 1.0}), [False, False, True, True]
    plain = GaintreeClassifier(algorithm="cart")
    assert plain.fit(x, y, [1, 1, 3, 3]).predict_proba(x[:1]).tolist() == [[0.25, 0.75]]
    assert plain.fit(x, y, [0, 0, 3, 3]).predict_proba(x[:1]).tolist() == [[0, 1]]
    heavy = clone(plain).set_params(class_weight={True: 4}).fit(x, y)
    assert heavy.predict_proba(x[:1]).tolist() == [[0.2, 0.8]]
    wary = clone(plain).set_params(positive=False, threshold=0.2).fit(x, y, [1, 1, 3, 3])
    assert wary.predict(x[:1]).tolist() == [False]


def test_a_pipeline_is_searched_in_two_processes_and_pickled():
    x, y = mixed(classes=0)
    pipeline = make_pipeline(FunctionTransformer(), GaintreeRegressor(algorithm="cart"))
    grid = {"gaintreeregressor__max_leaves": np.array([1, 8])}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(x, y)
    assert search.best_params_ == {"gaintreeregressor__max_leaves": 8}
    assert (pickle.loads(pickle.dumps(search)).predict(x) == search.predict(x)).all()


def test_a_pickle_of_release_0_2_0_loads():
    pickled = (ROOT / "tests/production/released/0.2.0/estimator.pickle").read_bytes()
    days = pd.read_csv(EXAMPLES / "tennis.csv")
    plays = days.pop("play") == "yes"
    fitted = pickle.loads(pickled)
    assert fitted.predict(days).tolist() == plays.tolist()
    assert fitted.predict_proba(days[:1]).tolist() == [[1, 0]]
    assert fitted.feature_importances_.sum() == pytest.approx(1)


def test_a_matrix_of_objects_may_hold_pandas_own_blanks():
    x = np.array([[pd.NA], [1.5], [2.5]] * 20, object)
    y = ["a", "b", "c"] * 20
    fitted = GaintreeClassifier(algorithm="cart").fit(x, y)
    assert fitted.model_.features[0].missing == 20
    assert fitted.predict(x)[1:3].tolist() == ["b", "c"]


def test_an_ensemble_takes_its_parameters_and_shows_itself():
    x, y = mixed(classes=2)
    fitted = GaintreeClassifier(algorithm="boosting", trees=7, learning_rate=0.5).fit(x, y)
    assert (fitted.model_.options["learning_rate"], fitted.model_.target) == (0.5, "y")
    assert fitted.score(x, y) > y.value_counts(normalize=True).max()
    assert "in 7 trees" in fitted.model_._repr_html_()
    assert list(fitted.model_.predict_frame(x, explain=True)["prediction"]) == list(
        fitted.predict(x)
    )


def test_without_scikit_learn_the_import_says_what_to_install():
    script = "import sys; sys.modules['sklearn'] = None; import gaintree.sklearn"
    run = subprocess.run([sys.executable, "-c", script], env=environment(), capture_output=True)
    assert b"pip install 'gaintree[sklearn]'" in run.stderr.splitlines()[-1]
