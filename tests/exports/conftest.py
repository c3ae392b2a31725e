import sqlite3
from contextlib import closing

import psycopg
import pytest

from tests.exports import engines
from tests.exports.serving import DATABASES, SCRIPTS
from tests.support.mysql import MySql


@pytest.fixture(scope="session")
def mysql(tmp_path_factory):
    server = MySql(tmp_path_factory.mktemp("mysql"))
    yield server
    server.kill()


@pytest.fixture(scope="module")
def postgres_connection(postgres):
    with psycopg.connect(postgres.new_database(), autocommit=True, options="-c jit=off") as opened:
        yield opened


@pytest.fixture(params=[*DATABASES, *SCRIPTS, "onnx", "pmml"])
def engine(request):
    return request.param


@pytest.fixture
def run(engine, request, tmp_path):
    """Downloads the export for the engine and runs it. `types` are those of a database's table."""

    def run(served, rows, types, probabilities=True, **options):
        model = served.model
        if engine in SCRIPTS:
            runner = engines.in_python if engine == "python" else engines.in_node
            return runner(served.export(engine, **options), rows, tmp_path)
        if engine == "onnx":
            features = {feature.name: feature for feature in model.features}
            return engines.in_onnxruntime(served.export(engine, **options), rows, features)
        if engine == "pmml":
            return engines.in_jpmml(served.export(engine, **options), rows, model.classes)
        export = served.export("sql", dialect=engine, probabilities=probabilities, **options)
        arguments = (engine, types, model.classes)
        if engine == "postgresql":
            connection = request.getfixturevalue("postgres_connection")
            return engines.in_database(export, rows, connection, *arguments)
        is_sqlite = engine == "sqlite"
        opened = (
            sqlite3.connect(":memory:") if is_sqlite else request.getfixturevalue("mysql").connect()
        )
        with closing(opened):
            return engines.in_database(export, rows, opened, *arguments)

    return run
