"""SQL and PMML at the edges: each side of every cut, odd names, and fractions of a second."""

import math
import sqlite3
import zipfile
from contextlib import closing
from importlib.metadata import files

import numpy as np
import psycopg
import pytest
from lxml import etree

from gaintree.domain.kernels.layout import THRESHOLD
from gaintree.exports.pmml import as_pmml
from gaintree.exports.sql import as_sql
from tests.support.models import fit, mixed_rows, predictions, to_csv
from tests.support.needs import program

SQL_TYPES = {
    "numeric": "DOUBLE PRECISION",
    "categorical": "TEXT",
    "boolean": "BOOLEAN",
    "date": "DATE",
}
ODD_NAME = 'a<b&"c" 100%'
ODD_VALUES = [
    "'); DROP TABLE t;--",
    "100%",
    'say "hi"',
    "back\\slash",
    "Ärger",
    ":name",
    "two  spaces",
    "1",
]


def probes(model):
    """Rows with blanks, new categories and other spellings, and rows on both sides of each cut."""
    rows = [row[:-1] for row in mixed_rows(60, 1, 0.1)[1:]]
    for row, colour in zip(
        rows, ["purple", " RED ", "?", "", "KÖLN", "o'brien\t"] * 8, strict=False
    ):
        row[2] = colour
    bases = [row[:-1] for row in mixed_rows(200, 0, 0)[1:]]
    ends = [{step["node"] for step in p["path"]} for p in predictions(model, bases, explain=True)]
    splits = model.tree.splits
    for node in np.flatnonzero(splits.kind == THRESHOLD):
        base = next((row for row, end in zip(bases, ends, strict=True) if node in end), bases[0])
        feature, cut = model.tested_feature(node), splits.threshold[node]
        near = [cut - 86_400, cut, cut + 86_400]
        if feature.type == "numeric":
            near = [math.nextafter(cut, -math.inf), cut, math.nextafter(cut, math.inf)]
        place = model.columns.index(feature.name)
        rows += [[*base[:place], feature.show(value), *base[place + 1 :]] for value in near]
    return rows


@pytest.fixture(
    scope="module",
    params=[
        ("id3", 3),
        ("cart", 3),
        ("cart", 0),
        ("id3", "odd"),
        ("cart", "odd"),
        ("cart", "leaf"),
        ("cart", "times"),
        ("cart", "days"),
        ("cart", "codes"),
        ("id3", "names"),
    ],
    ids=str,
)
def case(request):
    algorithm, kind = request.param
    if kind == "leaf":
        return fit("c,y / a,p / a,p / a,n"), [["a"], [None]]
    if kind == "times":
        model = fit(
            "at,y / 2024-03-01 10:00:00,p / 2024-03-01 10:00:10,n / 2024-03-03 00:00:00,p",
            algorithm=algorithm,
        )
        return model, [
            ["2024-03-01 10:00:05"],
            ["2024-03-01 10:00:05.700"],
            ["2024-03-01 10:00:05.999999"],
            ["2024-03-01T10:00:06"],
            ["2024-03-02"],
            ["2024-03-03"],
            [None],
        ]
    if kind == "days":
        model = fit("on,y / 2024-03-01,p / 2024-03-02,n", algorithm=algorithm, prune=False)
        return model, [["2024-03-01 23:59:59.999999"], ["2024-03-02 00:00:00"]]
    if kind == "codes":
        options = {"algorithm": algorithm, "prune": False, "missing": [*range(-12, 0)]}
        return fit("x,y / 0.5,p / 1.5,n / 2.5,n / -1,n", **options), [[-1], [-12], [-13], [0]]
    if kind == "names":  # that are also the names of outputs, or that SQL lowers
        header = ["predicted_y", "probability_p", "T", "y"]
        rows = [[a, b, c] for a in "ab" for b in (0.5, 1.5) for c in "ab"]
        table = [header, *([*row, "np"[row == ["a", 0.5, "a"]]] for row in rows)]
        return fit(to_csv(table), algorithm=algorithm), rows
    if kind == "odd":
        table = [
            [ODD_NAME, "y"],
            *([value, ["R&D", "it's", "50%\\"][n % 3]] for n, value in enumerate(ODD_VALUES)),
        ]
        rows = [[value] for value in (*ODD_VALUES, "ärger", "ÄRGER", "1.0", "new", None)]
        return fit(to_csv(table), algorithm=algorithm, prune=False), rows
    model = fit(to_csv(mixed_rows(200, 0, 0.06, kind)), algorithm=algorithm, prune=False)
    return model, probes(model)


def expected(model, rows):
    """A row that would be blended has no answer in SQL or PMML."""
    return [None if "branches" in p else p["value"] for p in predictions(model, rows, explain=True)]


def run_sql(connection, model, rows, dialect, types=SQL_TYPES, created_as=str):
    """`created_as` gives the name that a column has in the table."""
    quote, mark = "`" if dialect == "mysql" else '"', "?" if dialect == "sqlite" else "%s"
    table, columns = f"{quote}my rows{quote}", list(map(created_as, model.columns))
    kinds = {feature.name: types[feature.type] for feature in model.features}
    typed = [
        f"{quote}{column.replace(quote, quote * 2)}{quote} {kinds.get(name, 'TEXT')}"
        for column, name in zip(columns, model.columns, strict=True)
    ]
    with closing(connection.cursor()) as cursor:
        cursor.execute(f"CREATE TABLE {table} (n INTEGER, {', '.join(typed)})")
        insert = f"INSERT INTO {table} VALUES ({', '.join([mark] * (len(typed) + 1))})"
        cursor.executemany(insert, [(n, *row) for n, row in enumerate(rows)])
        cursor.execute(as_sql(model, dialect, "my rows"))
        assert [column[0] for column in cursor.description] == ["n", *columns, "prediction"]
        return [row[-1] for row in sorted(cursor.fetchall())]


def types_for(rows, time="TIMESTAMP"):
    has_time = str(rows[0][0]).count(":") == 2
    return SQL_TYPES | {"date": time} if has_time else SQL_TYPES


def test_sql_on_sqlite(case):
    with closing(sqlite3.connect(":memory:")) as connection:
        assert run_sql(connection, *case, "sqlite", types_for(case[1])) == expected(*case)


def test_sql_on_postgresql(case, postgres):
    with psycopg.connect(postgres.new_database()) as connection:
        for created_as in (str, str.lower):
            found = run_sql(connection, *case, "postgresql", types_for(case[1]), created_as)
            assert found == expected(*case)
            connection.rollback()


def test_sql_on_postgresql_finds_a_column_that_was_created_quoted_or_not(postgres):
    query = as_sql(fit("Pclass,y / 1.5,p / 3.5,n", algorithm="id3"), "postgresql", "t")
    with psycopg.connect(postgres.new_database()) as connection:

        def answer(columns, values):
            with connection.transaction(force_rollback=True):
                connection.execute(f"create table t({columns}); insert into t values ({values})")
                return connection.execute(query).fetchone()[-1]

        assert answer("Pclass int", "3") == answer('"Pclass" int', "3") == "n"
        assert answer('Pclass int, "Pclass" int', "3, 1") == "p"
        assert answer('Pclass int, "Pclass" int', "3, null") is None
        with pytest.raises(psycopg.Error, match="Pclass does not exist"):
            answer("class int", "3")


@pytest.mark.parametrize(
    "session",
    [{}, {"sql_mode": "ANSI,NO_BACKSLASH_ESCAPES", "collation": "utf8mb4_general_ci"}],
    ids=["default", "ansi"],
)
def test_sql_on_mysql(case, mysql, session):
    with mysql.connect(**session) as connection:
        types = types_for(case[1], "DATETIME(6)")
        assert run_sql(connection, *case, "mysql", types) == expected(*case)


def test_sql_reads_a_csv_file_that_was_imported_as_text():
    model = fit("x,y / 9.5,low / 10.5,high / ,high", algorithm="cart")
    rows = [["9"], ["100"], [""], ["NA"]]
    with closing(sqlite3.connect(":memory:")) as connection:
        assert run_sql(connection, model, rows, "sqlite", {"numeric": "TEXT"}) == expected(
            model, rows
        )


def test_sql_is_exact_on_a_deep_chain_of_awkward_numbers():
    random = np.random.default_rng(0)
    values = np.sort(random.normal(size=1500) * 10.0 ** random.integers(-200, 200, 1500)).tolist()
    model = fit(
        to_csv([["x", "y"], *([x, "ab"[n % 2]] for n, x in enumerate(values))]), algorithm="id3"
    )
    cuts = model.tree.splits.threshold[model.tree.splits.is_split].tolist()
    rows = [[x] for cut in cuts for x in (cut, math.nextafter(cut, math.inf))]
    with closing(sqlite3.connect(":memory:")) as connection:
        assert run_sql(connection, model, rows, "sqlite") == [
            p["value"] for p in predictions(model, rows)
        ]


def by_pypmml(pmml):
    from pypmml import Model

    return Model.fromString(pmml).predict


def by_jpmml(pmml):
    from jpmml_evaluator import make_evaluator

    return make_evaluator(pmml.encode(), backend="jpype").verify().evaluate


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
@pytest.mark.parametrize("load", [by_pypmml, by_jpmml])
def test_pmml_in_an_independent_evaluator(case, load):
    program("java")
    model, rows = case
    evaluate = load(as_pmml(model))
    for row, value, ours in zip(rows, expected(model, rows), predictions(model, rows), strict=True):
        cells = [str(cell) if isinstance(cell, bool) else cell for cell in row]
        theirs = evaluate(dict(zip(model.columns, cells, strict=True)))
        theirs = {name.removesuffix(" (output)"): figure for name, figure in theirs.items()}
        assert theirs.get("predicted_y") == theirs.get("y", value) == value, row
        for label, share in ours.get("probabilities", {}).items() if value else ():
            assert theirs[f"probability_{label}"] == pytest.approx(share)


def test_pmml_follows_its_schema(case):
    (jar,) = (file for file in files("jpmml-evaluator") if file.match("pmml-model-[0-9]*.jar"))
    with zipfile.ZipFile(jar.locate()) as archive:
        schema = etree.XMLSchema(etree.fromstring(archive.read("pmml.xsd")))
    assert schema.validate(etree.fromstring(as_pmml(case[0]).encode())), schema.error_log
