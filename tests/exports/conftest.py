import pytest

from tests.support.mysql import MySql


@pytest.fixture(scope="session")
def mysql(tmp_path_factory):
    server = MySql(tmp_path_factory.mktemp("mysql"))
    yield server
    server.kill()
