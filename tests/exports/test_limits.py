"""Models at the engines' limits, and what is refused."""

import datetime
import decimal
import itertools
import random
import subprocess
import sys

import numpy as np
import pytest

from gaintree.errors import InvalidInputError
from gaintree.exports import export
from tests.exports.serving import DATABASES, SCRIPTS, Served, assert_same
from tests.support.models import fit, mixed_rows, predictions, to_csv
from tests.support.needs import ROOT


@pytest.mark.parametrize("engine", DATABASES)
@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (2, {"algorithm": "boosting", "trees": 1100, "max_leaves": 2, "learning_rate": 0.001}),
        (3, {"algorithm": "boosting", "trees": 3, "max_leaves": 60, "min_leaf": 1}),
    ],
    ids=["many trees", "deep trees"],
)
def test_sql_stays_within_the_depth_of_an_expression(server, engine, run, classes, options):
    header, *rows = mixed_rows(300, 0, 0.05, classes)
    served = Served.train(server.http, to_csv([header, *rows]), **options)
    assert served.model.n_trees > 1000 or served.model.estimator.splits.depth > 8
    rows = [dict(zip(header[:-1], row[:-1], strict=True)) for row in rows[:20]]
    types = dict.fromkeys(header[:-1], "TEXT")
    assert_same(rows, run(served, rows, types), served.predict(rows), engine)


@pytest.mark.parametrize("engine", ["onnx"])
def test_onnx_finds_a_category_among_thousands(server, engine, run):
    draw = random.Random(0)
    towns = [f"Town {draw.getrandbits(60):x}" for _ in range(1500)]
    table = to_csv([["town", "y"], *([town, draw.choice("abc")] for town in towns)])
    served = Served.train(server.http, table, algorithm="id3", categorical="town")
    assert served.model.tree.n_leaves == len(towns)
    rows = [{"town": town.upper()} for town in (*towns[::7], "new")]
    assert_same(rows, run(served, rows, None), served.predict(rows), engine)


@pytest.mark.parametrize("engine", [*DATABASES, *SCRIPTS])
def test_a_text_that_the_model_reads_another_way_gets_no_answer(server, engine, run):
    table = b"x;on;y\n1,5;25/03/2024;a\n2.000,5;25/03/2024;b\n1,5;26/04/2024;c\n"
    served = Served.train(server.http, table, algorithm="id3")
    cells = [
        ("1.234", "2024-03-25"),
        ("abc", "2024-03-25"),
        ("1", "01/04/2024"),
        ("1", "2024-05-01"),
    ]
    found = run(served, [{"x": x, "on": on} for x, on in cells], {"x": "TEXT", "on": "TEXT"})
    assert [each and each["value"] for each in found] == [None, None, None, "c"]


def test_python_takes_the_types_that_a_program_holds():
    columns = [(0, 0.2), (5, 9), (True, False), ("2023-01-01", "2024-01-01")]
    rows = [[*row, f"c{n}"] for n, row in enumerate(itertools.product(*columns))]
    table = to_csv([["size", "count", "member", "since", "y"], *rows])
    model = fit(table, algorithm="id3")
    module = {}
    exec(export(model, "python"), module)
    plain = {"size": 0.1, "count": 7, "member": True}
    typed = {"size": np.float32(0.1), "count": decimal.Decimal(7), "member": np.True_}
    found = module["predict"](plain | typed | {"since": datetime.date(2023, 9, 1)})
    (wanted,) = predictions(model, [plain | {"since": "2023-09-01"}])
    assert found["probabilities"] == pytest.approx(wanted["probabilities"])
    with pytest.raises(ValueError, match="'since' is absent"):
        module["predict"](plain)
    with pytest.raises(ValueError, match="column 'size', inf cannot be read"):
        module["predict"](plain | {"size": float("inf"), "since": None})


@pytest.mark.parametrize(
    ("table", "form", "options", "message"),
    [
        (f"x,y / 1,{'é' * 26} / 2,b", "sql", {"dialect": "postgresql"}, "longer name"),
        ("x,y / 1,🌲 / 2,b", "sql", {"dialect": "mysql"}, "cannot name"),
        ("prediction,y / 1,a / 2,b", "onnx", {"probabilities": None}, "name of an output"),
        ("x,y / 1,a / 2,b", "python", {}, "probabilities applies only to format=sql"),
    ],
)
def test_what_an_engine_could_not_take_is_refused(table, form, options, message):
    with pytest.raises(InvalidInputError, match=message):
        export(fit(table, algorithm="id3"), form, **{"probabilities": True} | options)


def test_a_model_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr("gaintree.exports.sql.MOST_VALUES", 10)
    with pytest.raises(InvalidInputError, match=r"more than the 10 .* fewer trees"):
        export(fit(to_csv(mixed_rows(100)), algorithm="forest", trees=3), "sql")


def test_onnx_is_imported_only_when_it_is_asked_for():
    code = "import sys, gaintree.exports; sys.exit('onnx' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT / "app")
