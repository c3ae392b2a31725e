"""A data frame means what the same table means as a file, to the client and to `gaintree.fit`."""

import math
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gaintree
from gaintree.client.predictions import predictions_in
from gaintree.python import frames
from gaintree.types import Prediction


@pytest.fixture(params=["client", "library"])
def train(request):
    if request.param == "library":
        yield gaintree.fit
        return

    def remote(table, **options):
        model = client.train(table, **options)
        calls = {name: partial(getattr(client, name), model) for name in ("predict", "export")}
        return SimpleNamespace(features=model.features, **calls)

    with gaintree.Client(request.getfixturevalue("server").url) as client:
        yield remote


def test_a_32_bit_float_is_the_decimal_that_it_prints_as(train):
    model = train(b"x,y\n0,low\n0.2,high\n")
    assert model.export().startswith("x <= 0.1:")
    column = np.array([0.1], np.float32)
    for table in (
        pd.DataFrame({"x": column, "other": "a"}),
        pd.DataFrame({"x": pd.array(column, "Float32")}),
        pd.DataFrame({"x": column.astype(np.float16)}),
        pl.DataFrame({"x": column}),
        [{"x": column[0]}],
        column[:, None],
    ):
        assert model.predict(table)[0].value == "low"


@pytest.mark.parametrize("infinity", [math.inf, -math.inf])
def test_an_infinity_is_refused_from_every_source_unless_it_is_listed_as_missing(train, infinity):
    model, cells = train(b"x,y\n0.5,low\n0.7,low\n2.5,high\n"), [2.5, infinity]
    for table in (
        f"x\n2.5\n{infinity}\n".encode(),
        pd.DataFrame({"x": cells}),
        pd.DataFrame({"x": cells}, dtype="float32"),
        pd.DataFrame({"x": cells}, dtype=object),
        pl.DataFrame({"x": cells}),
        [{"x": cell} for cell in cells],
        np.array(cells, np.float32)[:, None],
    ):
        with pytest.raises(gaintree.InvalidInputError, match=f"'{infinity}' is not a number"):
            model.predict(table)
        assert [p.value for p in model.predict(table, missing=[str(infinity)])] == ["high", "low"]


def test_a_categorical_of_numbers_is_categories(train):
    codes = {"zip": [10115, 80331, 20095] * 2, "y": ["p", "p", "n"] * 2}
    frame = pd.DataFrame(codes).astype({"zip": "category"})
    as_enum = pl.DataFrame(codes).cast({"zip": pl.String}).cast({"zip": pl.Categorical})
    for table in (frame, as_enum):
        model = train(table, algorithm="cart")
        assert model.features[0].categories == ["10115", "20095", "80331"]
        assert [p.value for p in model.predict(frame)] == codes["y"]
    assert train(frame, algorithm="cart", numeric="zip").features[0].type == "numeric"


def test_a_timedelta_is_a_time(train):
    waits = pd.to_timedelta([-1, 10, 20, 30, 40, None], unit="h")
    frame = pd.DataFrame({"wait": waits, "y": list("pppnnn")})
    model = train(frame)
    assert (model.features[0].type, model.features[0].missing) == ("time", 1)
    assert model.export().startswith("wait <= 25:00:00")
    assert [p.value for p in model.predict(frame[:5])] == list("pppnn")


def test_long_whole_numbers_in_rows_are_codes(train):
    rows = [{"code": 10**22 + 1, "y": "p"}, {"code": 10**22 + 2, "y": "n"}]
    assert [p.value for p in train(pd.DataFrame(rows)).predict(rows)] == ["p", "n"]


@pytest.mark.parametrize("kind", ["str", object])
def test_texts_are_sent_by_value_whichever_objects_hold_them(kind):
    cells = ["".join(["a", "b"]), "ab", None, "c", float("nan"), "ab"]
    sent = frames.from_columns({"x": pd.Series(cells, dtype=kind)})
    assert sent["x"].to_list() == ["ab", "ab", None, "c", None, "ab"]


def test_predictions_share_nothing_and_pass_over_a_newer_servers_fields():
    one = b'{"value":"a","probabilities":{"a":1.0},"later":[1]}'
    first, second = predictions_in(b'{"later":1,"predictions":[%s,%s]}' % (one, one), "id")
    first.notes.append("changed")
    assert (second, second.model_id) == (Prediction("a", {"a": 1.0}), "id")
