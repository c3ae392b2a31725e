import gzip
import json
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.production.crashes import crash_repeatedly
from tests.production.test_jobs import SLOW, once, slow_table, submitted
from tests.support.models import SUNNY_DAY, TENNIS, mixed_rows, to_csv
from tests.support.processes import GAINTREE, Postgres, Process, until

ROW = {"rows": [SUNNY_DAY]}


def first_refusal(http, path, pause=0.02, **request):
    """Sends a request again and again, until it is refused."""

    def refusal():
        reply = http.post(path, **request)
        return reply if reply.is_error else None

    return until(refusal, pause=pause)


def test_nothing_that_was_promised_is_lost_to_kill_9(start_server, database_url):
    server = start_server(database_url=database_url, worker_timeout=2)
    models, jobs, failed = crash_repeatedly(server, rounds=2)
    assert models and jobs and failed < jobs / 2


def test_processes_that_start_at_once_all_migrate_safely(start_server, database_url):
    servers = [start_server(database_url=database_url, wait=False) for _ in range(3)]
    model = servers[0].wait().http.post("/models", content=TENNIS).headers["location"]
    assert all(
        server.wait().http.post(f"{model}/predict", json=ROW).is_success for server in servers
    )


@pytest.fixture
def own_postgres():
    cluster = Postgres(fsync=False)
    yield cluster
    cluster.close()


def test_two_servers_and_two_workers_share_one_database(
    own_postgres, start_server, tmp_path, request
):
    url = own_postgres.new_database()
    one, two = servers = [start_server(database_url=url, job_slots=0, wait=False) for _ in range(2)]
    for _ in range(2):
        worker = Process([*GAINTREE, "worker"], tmp_path, one.env | {"GAINTREE_JOB_SLOTS": "1"})
        request.addfinalizer(worker.kill)
    two.wait()
    ids = [once(two.http, submitted(one.wait().http), "succeeded")["model_id"] for _ in range(2)]
    one.http.put("/aliases/live", json={"model_id": ids[0]})
    moved = threading.Event()

    def keep_predicting(server):
        replies = []
        with httpx.Client(base_url=server.url) as http:
            while not moved.is_set() and len(replies) < 50_000:
                replies.append(http.post("/models/live/predict", json=ROW))
        return replies

    with ThreadPoolExecutor(4) as pool:
        loads = [pool.submit(keep_predicting, server) for server in servers * 2]
        try:
            for move in range(40):
                assert (
                    servers[move // 2 % 2]
                    .http.put("/aliases/live", json={"model_id": ids[move % 2]})
                    .is_success
                )
        finally:
            moved.set()
    replies = [reply for load in loads for reply in load.result()]
    assert {reply.status_code for reply in replies} == {200}
    assert {reply.json()["model_id"] for reply in replies} == set(ids)

    assert two.http.delete(f"/models/{ids[0]}").status_code == 204
    until(lambda: one.http.post(f"/models/{ids[0]}/predict", json=ROW).status_code == 404)
    until(lambda: one.http.post("/models/live/predict", json=ROW).json().get("model_id") == ids[1])

    own_postgres.stop()
    try:
        for server in servers:
            refused = first_refusal(server.http, "/models/live/predict", json=ROW)
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
            assert [
                server.http.get(f"/health/{probe}").status_code for probe in ("live", "ready")
            ] == [200, 503]
    finally:
        own_postgres.start()
    for server in servers:
        assert server.wait().http.post("/models/live/predict", json=ROW).is_success
        once(server.http, submitted(server.http), "succeeded")
        assert "hunter2" not in server.log


def test_past_the_bound_on_fits_is_a_429_and_sigterm_lets_requests_finish(start_server):
    server = start_server(max_fits=1)
    model = server.http.post("/models", content=TENNIS).headers["location"]
    with ThreadPoolExecutor(1) as pool:

        def slow_fit():
            post = server.http.post
            return until(
                lambda: (
                    (r := post("/models", content=slow_table(), params=SLOW)).status_code != 429
                    and r
                )
            )

        slow = pool.submit(slow_fit)
        refused = first_refusal(server.http, "/models", pause=0.1, content=TENNIS)
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "2")
        assert server.http.post(f"{model}/predict", json=ROW).is_success
        assert not slow.done(), "predictions were answered during the fit"
        server.process.send_signal(signal.SIGTERM)
        assert slow.result().status_code == 201
    assert server.process.wait(30) == 0


def test_large_and_small_fits_at_once_do_not_wait_on_each_other_for_good(start_server):
    http = start_server().http
    tables = [to_csv(mixed_rows(size)) for size in (300, 20_000)] * 2
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda table: http.post("/models", content=table), tables)
    assert [reply.status_code for reply in replies] == [201] * 4


def test_past_the_bound_on_memory_is_a_429_but_work_alone_is_never_refused(start_server):
    http = start_server(memory_bytes=1).http
    with ThreadPoolExecutor(2) as pool:
        fits = [
            pool.submit(
                http.post, "/models", content=slow_table(), params=SLOW | {"evaluate": False}
            )
            for _ in range(2)
        ]
        assert http.post("/models", content=TENNIS).status_code == 201
    replies = sorted((fit.result() for fit in fits), key=lambda reply: reply.status_code)
    assert [reply.status_code for reply in replies] == [201, 429]
    assert "GAINTREE_MEMORY_BYTES" in replies[1].text


def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_length(start_server):
    http = start_server(max_bytes=1000).http
    for request in (
        {"content": TENNIS * 3},
        {"content": iter([TENNIS] * 3)},
        {"files": {"file": TENNIS * 3}},
        {"content": gzip.compress(TENNIS * 3), "headers": {"content-encoding": "gzip"}},
    ):
        reply = http.post("/models", **request)
        assert (reply.status_code, "GAINTREE_MAX_BYTES" in reply.json()["detail"]) == (413, True)


def test_metrics_add_up_over_workers_and_the_log_is_json_without_cells(start_server):
    server = start_server("--workers", "2", api_key="top-secret")
    until(lambda: server.log.count("startup complete") == 2)
    model_id = server.http.post("/models", content=TENNIS).json()["id"]
    rows = [SUNNY_DAY, SUNNY_DAY | {"outlook": "private-cell", "wind": None}]
    headers = {"connection": "close", "x-request-id": "trace-1"}
    for _ in range(30):
        reply = server.http.post(
            f"/models/{model_id}/predict", json={"rows": rows}, headers=headers
        )
    server.http.post("/models?target=private-name", content=b"a,y\nprivate-cell\n")
    assert reply.headers["x-request-id"] == "trace-1"
    metrics = server.http.get("/metrics").text
    counted = dict(re.findall(rf'gaintree_(\w+)_total{{model="{model_id}"}} (\S+)', metrics))
    odd = {"unknown_values": "30.0", "never_seen_values": "30.0", "out_of_range_values": "0.0"}
    assert counted == {"predictions": "60.0"} | odd
    assert 'seconds_count{method="POST",route="/models/{id}/predict",status="200"} 30.0' in metrics
    until(lambda: '"path":"/metrics"' in server.log)  # the lines are written in order
    lines = [json.loads(line) for line in server.log.splitlines()]
    assert sum(line.get("request_id") == "trace-1" for line in lines) == 30
    assert "private" not in server.log and "top-secret" not in server.log

    server.http.delete(f"/models/{model_id}")
    assert model_id not in server.http.get("/metrics").text


def test_metrics_keep_nothing_of_a_deleted_model(server):
    kept, deleted = ids = [server.http.post("/models", content=TENNIS).json()["id"] for _ in "ab"]
    for model_id in ids:
        server.http.post(f"/models/{model_id}/predict", json=ROW)
    server.http.delete(f"/models/{deleted}")
    metrics = server.http.get("/metrics").text
    assert f'predictions_total{{model="{kept}"}} 1.0' in metrics and deleted not in metrics
