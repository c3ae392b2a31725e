"""Frames of Arrow's types, frames that declare an order, and options of any iterable type."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.utils import estimator_checks

import gaintree
from gaintree.python import arguments
from gaintree.sklearn import GaintreeClassifier, GaintreeRegressor

QUICK = {"algorithm": "cart", "evaluate": False}
MOMENTS = (datetime(1990, 1, 2, 3), datetime(2020, 1, 2, 4))
ARROW_TYPES = [
    (pa.bool_(), (False, True), "boolean"),
    (pa.int8(), (1, 5), "numeric"),
    (pa.uint64(), (1, 5), "numeric"),
    (pa.float32(), (0.1, 0.7), "numeric"),
    (pa.float64(), (0.1, 0.7), "numeric"),
    (pa.decimal128(8, 3), (Decimal("1.250"), Decimal("7.500")), "numeric"),
    (pa.string(), ("a", "b"), "categorical"),
    (pa.large_string(), ("a", "b"), "categorical"),
    (pa.dictionary(pa.int8(), pa.string()), ("a", "b"), "categorical"),
    (pa.dictionary(pa.int8(), pa.int64()), (1, 5), "categorical"),
    (pa.date32(), (date(1990, 1, 2), date(2020, 1, 2)), "date"),
    (pa.date64(), (date(1990, 1, 2), date(2020, 1, 2)), "date"),
    (pa.timestamp("ns"), MOMENTS, "date"),
    (pa.timestamp("us", "Europe/Paris"), MOMENTS, "date"),
    (pa.time64("us"), (time(3), time(15, 30)), "time"),
    (pa.duration("s"), (timedelta(hours=1), timedelta(days=2)), "time"),
]
SIZES = ["small", "medium", "large", "huge"]


def arrow_column(values, kind):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values, kind)))


@pytest.mark.parametrize("blanks", [0, 1])
@pytest.mark.parametrize(("kind", "pair", "expected"), ARROW_TYPES, ids=str)
def test_an_arrow_type_means_the_same_on_every_path(kind, pair, expected, blanks, monkeypatch):
    values = [*pair * 30][: 60 - blanks] + [None] * blanks
    frame = pd.DataFrame({"x": arrow_column(values, kind), "y": ["p", "q"] * 30})
    estimator = GaintreeClassifier(algorithm="cart").fit(frame[["x"]], frame["y"])
    assert estimator.predict(frame[["x"]])[:2].tolist() == ["p", "q"]
    for few_cells in (0, 10**9):
        monkeypatch.setattr(arguments, "FEW_CELLS", few_cells)
        model = gaintree.fit(frame, **QUICK)
        assert (model.features[0].type, model.features[0].missing) == (expected, blanks)
        assert model.export() == estimator.model_.export()
        assert model.predict_frame(frame)["prediction"][:2].tolist() == ["p", "q"]


@pytest.mark.parametrize("values", [[[1], [2]], [{"a": 1}, {"a": 2}]])
def test_a_column_of_arrow_lists_is_refused_by_name(values, monkeypatch):
    monkeypatch.setattr(arguments, "FEW_CELLS", 0)
    frame = pd.DataFrame({"x": arrow_column(values, None), "y": ["p", "q"]})
    with pytest.raises(gaintree.InvalidInputError, match="column 'x'"):
        gaintree.fit(frame)
    with pytest.raises(ValueError, match="column 'x'"):
        GaintreeClassifier().fit(frame[["x"]], frame["y"])


@pytest.fixture(scope="module")
def client(server):
    with gaintree.Client(server.url) as connected:
        yield connected


@pytest.fixture(params=["library", "client", "estimator"])
def train(request, client):
    """Gives the summary of a model of the frame's last column."""

    def estimate(frame, **options):
        *names, target = frame.columns
        return GaintreeClassifier(**QUICK | options).fit(frame[names], frame[target]).model_

    if request.param == "estimator":
        return estimate
    fit = gaintree.fit if request.param == "library" else client.train
    return lambda frame, **options: fit(frame, **QUICK | options)


def types(model):
    return {feature.name: feature.type for feature in model.features}


@pytest.mark.parametrize(
    "iterable", [pd.Index, pd.Series, pl.Series, np.array, set, iter, lambda x: {x[0]: 1}.keys()]
)
def test_a_list_of_columns_may_be_any_iterable(train, iterable):
    frame = pd.DataFrame({"a": [1, 2] * 9, "b": [3, 4, 5] * 6, "c": 0, "y": ["p", "q"] * 9})
    model = train(frame, categorical=iterable(["a"]), ignore=frame.columns[2:3])
    assert types(model) == {"a": "categorical", "b": "numeric"}


def sized(kind):
    """The target is ordered too, and the frame has no row of the size `large`."""
    columns = {"size": ["huge", "small", "medium"] * 9, "y": ["big", "little", "little"] * 9}
    orders = {"size": SIZES, "y": ["little", "big"]}
    if kind == "polars":
        return pl.DataFrame(columns, {name: pl.Enum(order) for name, order in orders.items()})
    frame = pd.DataFrame({n: pd.Categorical(columns[n], orders[n], True) for n in columns})
    if kind == "arrow":
        return pa.Table.from_pandas(frame).to_pandas(types_mapper=pd.ArrowDtype)
    return frame


@pytest.mark.parametrize("kind", ["pandas", "arrow", "polars"])
def test_a_frame_gives_the_order_of_its_categories(train, kind):
    (feature,) = train(sized(kind)).features
    assert (feature.type, feature.categories) == ("ordinal", SIZES)


def test_what_the_caller_says_comes_before_the_frame(train):
    frame = sized("pandas")
    assert types(train(frame, categorical=["size"])) == {"size": "categorical"}
    (feature,) = train(frame, ordered={"size": pd.Index(SIZES[::-1])}).features
    assert feature.categories == SIZES[::-1]
    (feature,) = train(frame, missing={"size": ["medium"]}).features
    assert (feature.categories, feature.missing) == (["small", "large", "huge"], 9)


def test_bins_and_numbers_keep_their_order(train):
    frame = pd.DataFrame({"bin": pd.cut([1, 7, 20] * 9, [0, 5, 10, 100])})
    frame["stars"] = pd.Categorical([3, 1, 2] * 9, [3, 2, 1], ordered=True)
    frame["y"] = ["p", "p", "q"] * 9
    assert [feature.categories for feature in train(frame).features] == [
        ["(0, 5]", "(5, 10]", "(10, 100]"],
        ["3", "2", "1"],
    ]


def test_an_order_too_long_for_a_query_reaches_the_server(client):
    order = [f"step {number}" for number in range(6000)]
    frame = pd.DataFrame({"step": pd.Categorical(order[:2] * 9, order, True), "y": [0, 1] * 9})
    assert types(client.train(frame, **QUICK)) == {"step": "ordinal"}


def test_an_estimator_answers_for_ordered_categories():
    frame = sized("pandas")
    fitted = GaintreeClassifier(algorithm="cart").fit(frame[["size"]], frame["y"])
    many = pd.concat([frame] * 3)
    assert fitted.predict(many[["size"]]).tolist() == many["y"].tolist()


def test_an_estimator_uses_the_columns_that_it_is_given():
    x, y = pd.DataFrame({"id": range(200), "noise": np.sin(range(200))}), np.arange(200) // 100
    fitted = GaintreeClassifier().fit(x, y)
    assert fitted.score(x, y) == 1
    on_values = GaintreeClassifier().fit(x.values, y).predict_proba(x.values)
    assert fitted.predict_proba(x).tolist() == on_values.tolist()


def test_an_estimator_drops_and_groups_nothing_by_a_guess():
    rows = np.arange(300)
    x = pd.DataFrame(
        {
            "customer_id": [f"C{row % 100}" for row in rows],
            "name": [f"person {chr(0x4E00 + row)}" for row in rows],
            "day": (np.datetime64("2024-01-01") + rows // 3).astype(str),
            "price": [f"${row * 7 % 300},000.50" if row else "n/a" for row in rows],
            "member": rows % 7 == 0,
        }
    )
    model = GaintreeRegressor(algorithm="cart", evaluate=True).fit(x, np.sin(rows)).model_
    expected = ["categorical", "categorical", "date", "numeric", "boolean"]
    assert (list(types(model).values()), model.ignored) == (expected, [])
    assert "customer_id" not in model.evaluation.method and "day" not in model.evaluation.method


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8])
def test_an_estimators_positive_class_is_the_second(share):
    x = np.arange(100)[:, None]
    y = np.where(x[:, 0] < 100 * share, "bad", "good")
    fitted = GaintreeClassifier(threshold=0.3, increasing=["x0"]).fit(x, y)
    assert fitted.model_.positive == "good"
    assert fitted.predict([[0], [99]]).tolist() == ["bad", "good"]


@pytest.mark.parametrize("algorithm", ["forest", "boosting"])
def test_an_ensemble_refuses_one_class_as_scikit_learn_expects(algorithm):
    estimator_checks.check_fit2d_1sample("", GaintreeClassifier(algorithm=algorithm))
    with pytest.raises(ValueError, match="y has only one class"):
        GaintreeClassifier(algorithm=algorithm).fit([[1], [2]], ["a", "a"])


def test_an_estimator_reads_dashes_as_the_library_does():
    x = pd.DataFrame({"size": ["-", *map(str, range(39))], "town": [*"abc" * 13, "-"]})
    model = GaintreeClassifier(algorithm="cart").fit(x, np.arange(40) // 20).model_
    assert [(f.type, f.missing) for f in model.features] == [("numeric", 1), ("categorical", 1)]
