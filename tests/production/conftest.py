import pytest

from gaintree.server.db.database import Database


@pytest.fixture
def database(database_url):
    database = Database(database_url)
    database.migrate()
    yield database
    database.engine.dispose()
