"""Frames and rows are read where they lie, and mean what they would mean to a server."""

import collections
import copy
import dataclasses
import datetime
import decimal
import enum
import functools
import gc
import io
import math

import msgspec
import numpy as np
import orjson
import pandas as pd
import polars as pl
import pytest

import gaintree
from gaintree.process import isolation
from gaintree.python import arguments, local
from gaintree.python.cells import plain_rows, rows_json
from gaintree.sklearn import GaintreeClassifier
from tests.support.models import limits, mixed_rows

QUICK = {"algorithm": "c45", "evaluate": False}


@pytest.fixture(params=["rows", "small pandas", "large pandas", "polars"])
def table_of(request, monkeypatch):
    """Makes a table of this kind from a seed, with blanks, dates and every sort of dtype."""
    if request.param == "large pandas":
        monkeypatch.setattr(arguments, "FEW_CELLS", 0)

    def made(seed):
        header, *rows = mixed_rows(150, seed, blanks=0.05)
        if request.param == "polars":
            frame = pl.DataFrame(rows, header, orient="row")
            frame = frame.with_columns(pl.col("since").str.to_date())
            return frame.cast({"size": pl.Float32, "colour": pl.Categorical})
        dtypes = {"count": "Int64", "colour": "category", "town": object, "since": "datetime64[s]"}
        frame = pd.DataFrame(rows, columns=header).astype(dtypes)
        if request.param == "rows":
            return frame.to_dict("records")
        return frame.astype({"size": "float32"})

    return made


def scored(score, table):
    file = io.BytesIO()
    counts = score(table, file, explain=True)
    return counts, file.getvalue()


def test_models_and_answers_are_the_servers(table_of, server):
    table, new = table_of(0), table_of(1)
    model = gaintree.fit(table, algorithm="c45")
    with gaintree.Client(server.url) as client:
        served = client.train(table, algorithm="c45")
        assert model.tree() == client.tree(served)
        for field in ("features", "evaluation", "reading", "options", "notes"):
            assert getattr(model, field) == getattr(served, field)
        assert (model.data_sha256 == served.data_sha256) == (model.reading["format"] == "json")
        assert model.predict(new, explain=True) == client.predict(served, new, explain=True)
        assert model.evaluate(new) == client.evaluate(served, new)
        assert model.drift(new) == client.drift(served, new)
        assert scored(model.score, new) == scored(functools.partial(client.score, served), new)
        answers = model.predict_frame(new, explain=True)
        with_model_id = client.predict_frame(served, new, explain=True)
        assert answers.equals(with_model_id[list(with_model_id.columns)[:-1]])


def test_nothing_is_written_to_be_read_back_and_the_table_stays_as_it_was(table_of, monkeypatch):
    def forbidden(*_, **__):
        raise AssertionError

    table = table_of(0)
    before = copy.deepcopy(table)
    for owner, name in (
        (pl.DataFrame, "write_parquet"),
        (isolation._pool, "take"),
        (orjson, "loads"),
        (msgspec.json, "decode"),
        (gc, "disable"),
    ):
        monkeypatch.setattr(owner, name, forbidden)
    model = gaintree.fit(table, **QUICK)
    assert scored(model.score, table)[0].rows == len(table)
    monkeypatch.setattr(orjson, "dumps", forbidden)
    assert len(model.predict(table, explain=True)) == len(table)
    assert len(model.predict_frame(table, explain=True)) == len(table)
    assert model.evaluate(table).rows == model.drift(table).rows == len(table)
    assert repr(table) == repr(before) if isinstance(table, list) else table.equals(before)


def test_an_estimator_starts_no_process(monkeypatch):
    monkeypatch.setattr(isolation._pool, "take", None)
    x = np.arange(100, dtype=np.float32)[:, None]
    y = x[:, 0] > 40
    assert GaintreeClassifier(algorithm="cart").fit(x, y).score(x, y) == 1


def test_the_digest_tells_tables_apart(table_of):
    one, same, other = (gaintree.fit(table_of(seed), **QUICK).data_sha256 for seed in (0, 0, 1))
    assert one == same != other


def test_a_frames_digest_follows_its_names_its_order_and_its_categories_texts():
    frame = pl.DataFrame({"x": ["a", "b", "b"], "y": ["p", "q", "q"]})

    def categorical(known):
        categories = pl.Categorical(pl.Categories.random())
        holder = pl.Series(known, dtype=categories)
        return frame.cast({"x": holder.dtype})

    frames = [frame, frame.rename({"x": "z"}), frame.reverse(), categorical(["a", "b"])]
    digests = [gaintree.fit(each, **QUICK).data_sha256 for each in frames]
    assert len(set(digests)) == len(frames)
    assert gaintree.fit(categorical(["b", "a"]), **QUICK).data_sha256 == digests[-1]


@pytest.mark.parametrize("limit", ["max_rows", "max_columns", "max_cells"])
def test_the_limits_hold(table_of, limit, monkeypatch):
    table = table_of(0)
    model = gaintree.fit(table, **QUICK)
    monkeypatch.setattr(local, "_limits", lambda: limits(**{limit: 3}))
    for call in (gaintree.fit, model.predict, model.predict_frame, model.evaluate, model.drift):
        with pytest.raises(gaintree.InvalidInputError, match=f"GAINTREE_{limit.upper()}"):
            call(table)


def test_a_frames_repeated_texts_count_against_the_limit_on_bytes(monkeypatch):
    monkeypatch.setattr(local, "_limits", lambda: limits(max_bytes=5000))
    frame = pl.DataFrame({"x": ["a" * 1000] * 10, "y": [0, 1] * 5}).cast({"x": pl.Categorical})
    with pytest.raises(gaintree.InvalidInputError, match="GAINTREE_MAX_BYTES"):
        gaintree.fit(frame)


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        (pl.Series([[1], [2]]), "lists or objects"),
        (pl.Series([b"\xff", b"a"]), "cannot be read"),
        (pl.Series([object(), object()], dtype=pl.Object), "cannot be read"),
    ],
    ids=["lists", "bytes", "objects"],
)
def test_a_column_that_holds_no_values_is_refused(cells, named):
    with pytest.raises(gaintree.InvalidInputError, match=named):
        gaintree.fit(pl.DataFrame({"x": cells, "y": [0, 1]}))


class Colour(enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Applicant:
    age: int


CELLS = [
    *(None, True, "a", 1, 10**22, 1.0, 1e300, math.nan, -math.inf, decimal.Decimal("1.10")),
    *(np.float64("nan"), np.float64(0.1), np.float32(0.1), np.int8(3), np.True_, np.str_("a")),
    *(pd.NA, pd.NaT, pd.Timestamp("2024-03-25 07:30", tz="Asia/Tokyo"), pd.Timedelta(hours=30)),
    *(datetime.date(2024, 3, 25), datetime.datetime(2024, 3, 25, 7, 30, 0, 5), datetime.time(7)),
    *(np.datetime64("2024-03-25"), Colour.RED, [1, math.inf]),
]
MATRIX = np.array([[0.1, 2.0], [math.nan, math.inf]])


@pytest.mark.parametrize(
    "rows",
    [
        CELLS,
        [CELLS, tuple(CELLS)],
        [{f"c{place}": cell for place, cell in enumerate(CELLS)}, dict(enumerate(CELLS))],
        [Applicant(30), collections.OrderedDict(age=30), collections.namedtuple("Row", "age")(30)],
        *(MATRIX, MATRIX[:1], MATRIX[0], list(MATRIX), MATRIX[:1].astype(int)),
        *(MATRIX.astype(dtype) for dtype in (np.float32, object, str)),
    ],
)
def test_plain_rows_are_what_a_server_would_parse(rows):
    assert repr(plain_rows(rows)) == repr(msgspec.json.decode(rows_json(rows)))
