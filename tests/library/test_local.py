"""`gaintree.fit` and `gaintree.load`."""

import pickle
import pickletools
import subprocess
import sys
from dataclasses import asdict, fields, is_dataclass

import pandas as pd
import polars as pl
import pytest

import gaintree
from gaintree.exports import FORMATS
from tests.support.models import SUNNY_DAY, TENNIS, mixed_rows, to_csv
from tests.support.needs import EXAMPLES, ROOT
from tests.support.processes import environment


@pytest.fixture
def client(server):
    with gaintree.Client(server.url) as made:
        yield made


@pytest.mark.parametrize(
    ("algorithm", "classes"), [("auto", 2), ("auto", 0), ("id3", 3), ("c45", 3), ("cart", 0)]
)
def test_a_model_fitted_in_process_is_the_servers(client, algorithm, classes, tmp_path):
    table, new = (to_csv(mixed_rows(300, seed, 0.05, classes)) for seed in (0, 1))
    served = client.train(table, algorithm=algorithm, max_depth=6)
    local = gaintree.fit(table, algorithm=algorithm, max_depth=6)
    assert [local.export(form) for form in FORMATS] == [client.export(served, f) for f in FORMATS]
    assert (local.features, local.evaluation) == (served.features, served.evaluation)
    assert local.tree() == client.tree(served)
    assert local.predict(new, explain=True) == client.predict(served, new, explain=True)
    assert local.evaluate(new) == client.evaluate(served, new)
    local.score(new, tmp_path / "local.csv")
    client.score(served, new, tmp_path / "served.csv")
    assert (tmp_path / "local.csv").read_bytes() == (tmp_path / "served.csv").read_bytes()


def test_documents_pass_both_ways(client, tmp_path):
    local = gaintree.fit(EXAMPLES / "tennis.csv", name="Größe")
    local.save(tmp_path / "model.json")
    served = client.import_model((tmp_path / "model.json").read_bytes())
    document = client.export(served, "json")
    for source in (document, document.encode(), tmp_path / "model.json", f"{tmp_path}/model.json"):
        loaded = gaintree.load(source)
        assert loaded == local
        assert loaded.predict(SUNNY_DAY) == client.predict(served, SUNNY_DAY)
    assert pickle.loads(pickle.dumps(local)).export("json") == document
    assert asdict(local).items() <= asdict(served).items()


def test_a_pickle_of_release_0_2_0_loads():
    model = pickle.loads((ROOT / "tests/production/released/0.2.0/model.pickle").read_bytes())
    assert model.export() == gaintree.fit(TENNIS, algorithm="id3").export()
    assert model.predict(SUNNY_DAY)[0].value == "no"


def test_a_pickle_names_only_the_public_load():
    pickled = pickle.dumps(gaintree.fit(TENNIS), protocol=2)
    names = [name for code, name, _ in pickletools.genops(pickled) if code.name == "GLOBAL"]
    assert names == ["gaintree load"]


@pytest.mark.parametrize("algorithm", ["c45", "cart", "forest"])
def test_results_share_no_list_or_dictionary(algorithm):
    model = gaintree.fit(to_csv(mixed_rows(300, blanks=0.05)), algorithm=algorithm, max_depth=4)
    table = to_csv(mixed_rows(60, seed=1, blanks=0.1))
    document = model.export("json")
    first, second = (model.predict(table, explain=True) for _ in range(2))
    parts = [id(part) for part in mutable_parts([first, second])]
    assert len(set(parts)) == len(parts)
    assert algorithm != "c45" or any(prediction.branches for prediction in first)
    for part in list(mutable_parts([first, model])):
        part.clear()
    assert model.predict(table, explain=True) == second
    assert model.export("json") == document


def mutable_parts(value):
    if is_dataclass(value):
        children = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, dict | list):
        yield value
        children = value.values() if isinstance(value, dict) else value
    else:
        return
    for child in children:
        yield from mutable_parts(child)


def test_it_takes_the_clients_tables(tmp_path):
    header, *rows = mixed_rows(120, blanks=0.05)
    path = tmp_path / "table.csv"
    path.write_bytes(to_csv([header, *rows]))
    records = [dict(zip(header, row, strict=True)) for row in rows]
    tables = [path, str(path), records, pd.read_csv(path), pl.read_csv(path)]
    models = [gaintree.fit(table, algorithm="c45", class_weight={"c1": 2}) for table in tables]
    models.append(gaintree.fit(rows, columns=header, algorithm="c45", class_weight="c1:2"))
    assert len({model.export() for model in models}) == 1
    assert all(models[0].predict(table) == models[0].predict(path) for table in tables)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: gaintree.fit(TENNIS, target="ply"), "Did you mean 'play'"),
        (lambda: gaintree.fit(TENNIS, max_dept=2), "Did you mean max_depth"),
        (lambda: gaintree.fit(TENNIS).predict({"wind": "weak"}), "'outlook' is absent"),
        (lambda: gaintree.fit(TENNIS).export("docx"), "'pmml'"),
        (lambda: gaintree.fit(TENNIS).export("text", depth=2), "applies only"),
        (lambda: gaintree.load("{}"), "no Gaintree model"),
    ],
)
def test_it_raises_what_the_client_raises(call, named):
    with pytest.raises(gaintree.InvalidInputError, match=named):
        call()


def run(script):
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment(), capture_output=True, timeout=120
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]


def test_the_client_loads_no_engine():
    run("""
import sys
from gaintree import Client
assert not {"numpy", "numba", "polars", "pydantic"} & set(sys.modules)
""")


def test_it_loads_no_server_and_changes_nothing_global():
    run(f"""
import csv, gc, logging, os, sys
import numba

def state():
    settings = {{name: value for name, value in vars(numba.config).items() if name.isupper()}}
    return (
        dict(os.environ), settings, csv.field_size_limit(), sys.getswitchinterval(),
        gc.get_threshold(), os.nice(0), list(logging.root.handlers),
    )

before = state()
import gaintree
model = gaintree.fit({str(EXAMPLES / "tennis.csv")!r})
model.predict({SUNNY_DAY}, explain=True), model.export("sql"), gaintree.load(model.export("json"))
assert state() == before
assert not set(sys.modules) & {{
    "alembic", "dbos", "fastapi", "httpx", "prometheus_client", "psycopg", "sqlalchemy", "sqlite3",
    "starlette", "uvicorn",
}}
""")


def test_it_works_after_a_fork():
    run("""
import multiprocessing
import gaintree
from tests.support.models import mixed_rows, to_csv

header, *rows = mixed_rows(300)
table = to_csv([header, *rows])
model = gaintree.fit(table)

def work():
    try:
        gaintree.fit(table, target="none")
    except gaintree.InvalidInputError:
        answers = model.predict(rows[:9], columns=header), model.predict(table)
        return gaintree.fit(table).export("json"), answers

with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(work).get(100) == work()
""")


def test_frames_work_after_a_fork():
    run("""
import multiprocessing
import pandas as pd
import polars as pl
import gaintree
from gaintree.sklearn import GaintreeClassifier
from tests.support.models import mixed_rows

header, *rows = mixed_rows(300)
in_pandas = pd.DataFrame(rows * 30, columns=header)
in_polars = pl.DataFrame(rows * 30, header, orient="row")

def work():
    model = gaintree.fit(in_pandas, algorithm="cart", evaluate=False)
    fitted = GaintreeClassifier(algorithm="cart").fit(in_pandas[header[:-1]], in_pandas["y"])
    answers = model.predict_frame(in_pandas).to_dict("list")
    return model.export("json"), fitted.model_.export(), answers, model.predict(in_polars)

expected = work()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(work).get(100) == expected
""")
