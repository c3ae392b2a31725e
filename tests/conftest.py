import pytest
from hypothesis import HealthCheck, settings

from gaintree.library.warming import warm_kernels
from tests.support.needs import DATA, skip_or_fail
from tests.support.processes import Postgres, Server

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs_data: it reads the folder in GAINTREE_DATA")


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_data") and not (DATA / "datasets").is_dir():
        skip_or_fail("the reference data is absent: set GAINTREE_DATA")


def pytest_sessionstart(session):
    warm_kernels()  # once, before parallel workers and servers would each compile them


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold the time, as xlsx and gzip do, and parallel workers must agree on the ids."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def postgres():
    cluster = Postgres(fsync=False)
    yield cluster
    cluster.close()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/test.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """On SQLite, with no key. Other tests' models may be on it."""
    started = Server(tmp_path_factory.mktemp("server"))
    yield started
    started.close()


@pytest.fixture(scope="session")
def postgres_server(tmp_path_factory, postgres):
    started = Server(tmp_path_factory.mktemp("server"), database_url=postgres.new_database())
    yield started
    started.close()


@pytest.fixture(params=["server", "postgres_server"], ids=["sqlite", "postgresql"])
def api(request):
    return request.getfixturevalue(request.param).http


@pytest.fixture
def start_server(tmp_path):
    started = []

    def start(*arguments, **options):
        started.append(Server(tmp_path, *arguments, **options))
        return started[-1]

    yield start
    for each in started:
        each.close()
