"""Frames of answers, and a model as a cell's last value."""

import base64
import copy
import dataclasses
import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lxml import html

import gaintree
from gaintree.python import arguments
from tests.support.models import TENNIS, mixed_rows

QUICK = {"algorithm": "cart", "prune": False, "min_leaf": 1, "evaluate": False}


@pytest.fixture
def client(server):
    with gaintree.Client(server.url) as made:
        yield made


@pytest.fixture(params=["client", "library"])
def train(request, client):
    """Gives the model, its `predict` and its `predict_frame`."""

    def trained(table, **options):
        if request.param == "library":
            model = gaintree.fit(table, **options)
            return model, model.predict, model.predict_frame
        model = client.train(table, **options)
        return model, partial(client.predict, model), partial(client.predict_frame, model)

    return trained


@pytest.mark.parametrize(
    ("y", "task"),
    [
        ([True, False], None),
        ([10, -2], None),
        ([0.5, 2.0], "classification"),
        (["007", "7a"], None),
        ([0.25, 1.5], None),
    ],
    ids=str,
)
def test_a_frame_gets_a_frame_with_the_targets_own_type(train, y, task):
    frame = pd.DataFrame({"x": ["p", "q"] * 2, "y": y * 2}, index=pd.Index([*"dcba"], name="who"))
    _, _, predict_frame = train(frame, task=task, **QUICK)
    pd.testing.assert_series_equal(
        predict_frame(frame)["prediction"], frame["y"], check_names=False
    )
    assert predict_frame(frame[:0]).dtypes.equals(predict_frame(frame).dtypes)
    in_polars = pl.DataFrame(frame.to_dict("list"))
    assert predict_frame(in_polars)["prediction"].equals(in_polars["y"], check_dtypes=True)


def test_one_row_of_a_frame_is_a_row(train):
    columns = {"x": np.array([0.1, 0.2], np.float32), "word": ["a", None], "y": [True, False]}
    frame, in_polars = pd.DataFrame(columns, index=[7, 8]), pl.DataFrame(columns).drop("y")
    _, predict, predict_frame = train(b"x,word,y\n0,a,true\n0.2,a,false\n", **QUICK)
    for row in (frame.loc[7], frame[["x"]].loc[7], in_polars[0]):
        assert [p.value for p in predict(row)] == ["true"]
    for row in (frame.loc[8], in_polars.row(1), in_polars.row(1, named=True)):
        assert [p.value for p in predict(row)] == ["false"]
    answer = predict_frame(frame.loc[8], explain=True).loc[8]
    assert (answer["prediction"], answer["probability_false"]) == (False, 1)
    assert "because" in answer["reason"]


def test_a_large_frame_goes_by_columns_and_means_the_same(train, monkeypatch):
    header, *rows = mixed_rows(150, blanks=0.1)
    plain = pd.DataFrame(rows, columns=header).astype({"since": "datetime64[s]"})
    odd = plain.assign(
        size=plain["size"].astype("float32"),
        count=pd.to_timedelta(plain["count"], unit="h"),
        colour=plain["colour"].astype("category"),
        town=plain["town"].astype(object).replace({"100%": 7, "R&D": 1.5}),
        since=plain["since"].dt.tz_localize("Asia/Tokyo"),
    )
    for frame in (plain, plain.convert_dtypes(), odd):
        found = []
        for few_cells, sent_as in ((10**9, "json"), (0, "parquet")):
            monkeypatch.setattr(arguments, "FEW_CELLS", few_cells)
            model, predict, _ = train(frame, **QUICK)
            assert model.reading["format"] == sent_as
            found.append((model.features, [(p.value, p.probabilities) for p in predict(frame)]))
        assert found[0] == found[1]
    assert predict(odd.assign(unused=[[1]] * len(odd)))[0].value == found[0][1][0][0]


def shown(model):
    page = html.fromstring(model._repr_html_())
    drawn = [base64.b64decode(source.partition(",")[2]) for source in page.xpath("//img/@src")]
    return page, b"".join(drawn).decode()


def test_a_model_shows_its_tree_and_score_and_text_stays_text(train):
    markup = "<script>x</script>"
    table = TENNIS.replace(b"outlook", markup.encode()).replace(b"play", b"<i>play")
    page, drawing = shown(train(table, algorithm="id3", name="<u>mine")[0])
    for part in (markup, "<u>mine", "id3 for <i>play, 5 leaves", "Accuracy"):
        assert part in page.text_content()
    assert page.xpath("//script | //u | //i") == []
    assert drawing.startswith("<svg") and "overcast" in drawing


def test_a_servers_model_stays_a_plain_value_and_outlives_its_client(client):
    model = client.train(TENNIS, algorithm="id3")
    assert model == pickle.loads(pickle.dumps(model)) == copy.deepcopy(model) == client.model(model)
    assert dataclasses.asdict(model).keys() == {f.name for f in dataclasses.fields(model)}
    client.close()
    for each in (model, pickle.loads(pickle.dumps(model))):
        page, drawing = shown(each)
        assert drawing == ""
        assert all(part in page.text_content() for part in (model.id, "Accuracy", "outlook"))


def test_a_servers_model_that_was_pickled_by_release_0_2_0_still_opens():
    model = pickle.loads(Path(__file__).with_name("model-0.2.0.pickle").read_bytes())
    assert isinstance(model, gaintree.Model)
    assert (model.name, model.aliases, model.leaves) == ("tennis", ["live"], 5)
    assert (model.features[0].name, model.evaluation.rows) == ("outlook", 14)
