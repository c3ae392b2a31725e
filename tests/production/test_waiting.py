"""No request holds up another, and work stops when its caller leaves.

The server's helper threads are all busy for good, as they would be during an endless fit.
"""

import socket
import sys
from contextlib import ExitStack, contextmanager

import numpy as np
import orjson
import pytest

from tests.production.test_abandoned_work import logged
from tests.support.models import SUNNY_DAY, TENNIS, to_csv
from tests.support.processes import Server, until

CELLS = np.random.default_rng(0).normal(size=(2000, 4)).round(3).tolist()
TABLE = to_csv([[*"abcd", "y"], *([*row, row[0] * row[1] + row[2]] for row in CELLS)])
MANY_ROWS = orjson.dumps({"rows": CELLS * 3})
TENSOR = {"name": "rows", "shape": [len(CELLS), 4], "datatype": "FP64", "data": CELLS}
TENSORS = orjson.dumps({"inputs": [TENSOR]})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    command = [sys.executable, "-m", "tests.production.held_server"]
    started = Server(tmp_path_factory.mktemp("held"), command=command)
    (started.folder / "ready").touch()
    yield started
    started.close()


def trained(server, table, **options):
    reply = server.http.post("/models", content=table, params={"evaluate": False} | options)
    assert reply.status_code == 201, reply.text
    return reply.headers["location"]


def loaded(server, table, **options):
    model = trained(server, table, **options)
    assert server.http.get(f"/v2{model}/ready").status_code == 200
    return model


@pytest.fixture(scope="module")
def forest(server):
    return loaded(server, TABLE, algorithm="forest", trees=60, min_leaf=1)


@contextmanager
def while_present(file):
    file.touch()
    try:
        yield
    finally:
        file.unlink()


@contextmanager
def held(server, path, body=None, callers=1):
    """Requests whose work has started. Their callers then leave, and the work must not finish."""
    events = server.folder / "events"
    events.write_text("")
    n_left = len(logged(server, status=499))
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\n"
    request = f"{head}Content-Length: {len(body or b'')}\r\n\r\n".encode() + (body or b"")
    with ExitStack() as connections:
        with while_present(server.folder / "hold"):
            for _ in range(callers):
                connection = socket.create_connection(("127.0.0.1", server.port))
                connections.enter_context(connection).sendall(request)
            until(lambda: events.read_text().count("held") == callers)
        yield
    until(lambda: len(logged(server, status=499)) == n_left + callers)
    assert "finished" not in events.read_text()
    assert not logged(server, level="error")


def test_explained_rows_are_answered_while_every_thread_is_busy(server):
    model = loaded(server, TABLE, algorithm="boosting", trees=100, max_leaves=31)
    on_the_loop = []
    for size in (1, 34, 45, 500):
        reply = server.http.post(f"{model}/predict?explain=true", json={"rows": CELLS[:size]})
        assert len(reply.json()["predictions"]) == size
        on_the_loop.append("x-content-type-options" not in reply.headers)
    assert on_the_loop == [True, True, True, False]


@pytest.mark.parametrize("algorithm", ["auto", "c45", "forest", "boosting"])
def test_the_first_answers_of_a_model_take_no_lock(server, algorithm):
    model = loaded(server, TENNIS, algorithm=algorithm)
    day = SUNNY_DAY | {"temperature": "hot"}
    rows = [day, day | {"outlook": None}, day | {"outlook": "foggy"}]
    for query in ("", "explain=true", "threshold=0.3", "threshold=0.3&explain=true"):
        assert server.http.post(f"{model}/predict?{query}", json={"rows": rows}).status_code == 200


def test_a_fit_and_a_load_go_ahead_of_any_number_of_long_requests(server, forest):
    with held(server, f"{forest}/predict?explain=true", orjson.dumps({"rows": CELLS[:9]}), 50):
        model = trained(server, TENNIS, evaluate=True)
        assert server.http.post(f"{model}/predict", json=SUNNY_DAY).status_code == 200


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("{}/predict?explain=true", MANY_ROWS),
        ("{}/predict", TABLE),
        ("{}/evaluate", TABLE),
        ("{}/drift", TABLE),
        ("/v2{}/infer", TENSORS + b" " * 2**20),  # too long to be answered on the event loop
        ("{}/export?format=python", None),
        ("{}/export?format=json", None),
        ("{}/tree", None),
        ("{}/leaves", None),
    ],
)
def test_work_stops_when_its_caller_leaves(server, forest, path, body):
    with held(server, path.format(forest), body):
        assert server.http.get("/health/live").status_code == 200


def test_so_do_importing_and_loading_which_hold_up_no_other_load(server, forest):
    document = server.http.get(f"{forest}/export?format=json").content
    with held(server, "/models/import", document):
        copy = server.http.post("/models/import", content=document).headers["location"]
    with held(server, f"/v2{copy}/ready"):
        loaded(server, TENNIS)
    with while_present(server.folder / "hold"):  # the second load cannot be stopped
        assert server.http.get(f"/v2{copy}/ready").status_code == 200


def test_the_openapi_document_is_not_built_on_the_event_loop(server):
    """It has an example model, whose fit takes locks."""
    assert "/models" in server.http.get("/openapi.json").json()["paths"]


def test_predictions_go_on_while_nothing_reads_the_log(server):
    model = loaded(server, TENNIS)
    with while_present(server.folder / "stuck"):
        for _ in range(20):
            reply = server.http.post(
                f"{model}/predict", json=SUNNY_DAY, headers={"x-request-id": "unread"}
            )
            assert reply.status_code == 200
    until(lambda: len(logged(server, request_id="unread")) == 20)
