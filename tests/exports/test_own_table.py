"""The SQL export on tables as their owners keep them."""

import subprocess

import orjson
import psycopg
import pytest

from gaintree.exports.document import as_json
from gaintree.exports.sql import as_sql
from gaintree.library.loading import load
from tests.exports.serving import Served, assert_same
from tests.support.models import fit, predictions, to_csv
from tests.support.needs import program

ORDERS = """
CREATE DOMAIN moment AS timestamptz;
CREATE TABLE orders AS SELECT
    CASE WHEN n % 17 > 0 THEN n % 3 = 0 END AS member,
    CAST(n % 7 / 10.0 AS real) AS share,
    CAST('2024-03-30 22:00Z' AS timestamptz) + n % 11 * interval '25 minutes' AS placed,
    CAST(CAST('2024-01-01Z' AS timestamptz) + n % 5 * interval '1 day' AS moment) AS due,
    CAST((ARRAY['a', 'bb'])[n % 2 + 1] AS char(4)) AS kind,
    (n % 3 = 0)::int + (n % 7 > 1)::int + (n % 11 > 4)::int + (n % 5 > 2)::int + n % 2 > 2 AS late
FROM generate_series(1, 99) AS n
"""


@pytest.fixture(scope="module")
def orders(postgres):
    address = postgres.new_database()
    with psycopg.connect(address) as connection:
        connection.execute(ORDERS)
    return address


@pytest.mark.parametrize("algorithm", ["cart", "c45"])
@pytest.mark.parametrize("zone", ["UTC", "America/St_Johns", "Asia/Tokyo"])
def test_postgresql_answers_for_the_table_that_psql_copied(orders, zone, algorithm):
    commands = ["-c", f"SET TIME ZONE '{zone}'", "-c", r"\copy orders TO STDOUT CSV HEADER"]
    psql = [program("psql"), "-Xq", orders, *commands]
    table = subprocess.run(psql, capture_output=True, check=True).stdout
    model = fit(table, algorithm=algorithm, prune=False)
    assert len(model.required) == 5, model.ignored
    found = predictions(model, table, explain=True)
    wanted = [None if "branches" in each else each["value"] for each in found]
    assert len(set(wanted) - {None}) == 2
    with psycopg.connect(orders) as connection:
        for session_zone in (zone, "Pacific/Honolulu"):
            connection.execute(f"SET TIME ZONE '{session_zone}'")
            rows = connection.execute(as_sql(model, "postgresql", "orders"))
            assert [row[-1] for row in rows] == wanted


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_columns_may_be_named_true_and_false(server, engine, run):
    names = ["true", "FALSE", "true_"]
    cells = [[a, b, c] for a in "ab" for b in "cd" for c in "ef"]
    table = to_csv([[*names, "y"], *([*row, "np"[row == list("ace")]] for row in cells)])
    served = Served.train(server.http, table, algorithm="id3", header=True)
    rows = [dict(zip(names, row, strict=True)) for row in cells]
    found = run(served, rows, dict.fromkeys(names, "TEXT"))
    assert_same(rows, found, served.predict(rows), engine)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_cell_with_a_nul_gets_the_right_answer_or_none(server, engine, run):
    if engine == "postgresql":  # it stores no such text
        return
    table = b"c,y\nred,p\nblue,n\nblue,n\n"
    served = Served.train(server.http, table, algorithm="cart", prune=False)
    rows = [{"c": cell} for cell in ("red", "\0red", "red\0", " \0red", "red\0x", "\x01red", "\0")]
    found = run(served, rows, {"c": "TEXT"})
    assert_same(rows, found, served.predict(rows), engine, may_refuse=True)
    assert found[0]["value"] == "p"


def test_postgresql_reads_a_boolean_for_a_model_that_has_its_letters_as_categories(orders):
    document = orjson.loads(as_json(fit("member,y / s,p / f,n", algorithm="id3")))
    document["features"][0]["categories"] = ["f", "t"]
    query = as_sql(load(orjson.dumps(document)), "postgresql", "orders")
    with psycopg.connect(orders) as connection:
        found = {(row[0], row[-1]) for row in connection.execute(query)}
    assert found == {(True, "p"), (False, "n"), (None, None)}
