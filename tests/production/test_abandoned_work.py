"""Callers who leave or stall, and a disk that fills up."""

import json
import random
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse

import psutil
import psycopg
import pytest

from tests.production.test_jobs import once, slow_table, submitted
from tests.server.api.test_models import trained
from tests.support.models import SUNNY_DAY, TENNIS, to_csv
from tests.support.needs import program
from tests.support.processes import GAINTREE, until

FORM = "Content-Type: multipart/form-data; boundary=b\r\n"


@contextmanager
def posting(server, path, body, length=None, headers=""):
    """A connection on which a request, or the start of one, has been sent."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}"
        connection.sendall(f"{head}Content-Length: {length or len(body)}\r\n\r\n".encode() + body)
        yield connection


def reply_on(connection):
    with HTTPResponse(connection) as reply:
        reply.begin()
        return reply.status, reply.read().decode()


def logged(server, **wanted):
    lines = map(json.loads, server.log.splitlines())
    return [line for line in lines if wanted.items() <= line.items()]


def test_a_fit_stops_when_its_caller_leaves_and_stores_nothing(start_server):
    server = start_server(max_fits=1)
    process = psutil.Process(server.process.pid)
    idle = process.cpu_times().user
    with posting(server, "/models?algorithm=cart&task=classification", slow_table()):
        until(lambda: process.cpu_times().user > idle + 0.3)  # the fit is under way
        assert server.http.post("/models", content=TENNIS).status_code == 429
    until(lambda: logged(server, status=499))
    assert int(re.search(r"stopped at (\d+)%", server.log)[1]) < 90
    assert server.http.get("/models").json()["items"] == []
    trained(server.http)
    assert not logged(server, level="error")


def test_a_caller_who_stalls_times_out_and_frees_the_memory(start_server):
    server = start_server(stall_timeout=1, memory_bytes=1)
    model = trained(server.http)
    server.http.post(f"{model}/predict", json=SUNNY_DAY)  # so that the gateway answers the next
    large = TENNIS + TENNIS.partition(b"\n")[2] * 2000
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(posting(server, *request))
            for request in (
                ("/models", large, 10**7),
                ("/jobs", b"--b\r\n", 100, FORM),
                (f"{model}/predict", b'{"rows"', 100),
                (f"/v2{model}/infer", b"", 100),
            )
        ]
        for connection in stalled:
            status, text = reply_on(connection)
            assert (status, "GAINTREE_STALL_TIMEOUT" in text) == (408, True)
            assert connection.recv(1) == b"", "it is closed"
    assert server.http.post("/preview", content=large).status_code == 200

    if sys.platform == "linux":
        accept = "Accept: application/json\r\nX-Request-ID: unread\r\n"
        with posting(server, f"{model}/predict?explain=true", large * 2, headers=accept):
            until(lambda: logged(server, request_id="unread"))
            assert server.stop() == 0


def test_sigterm_does_not_wait_for_an_upload_that_stalls(start_server):
    server = start_server(stall_timeout=3600)
    with posting(server, "/models", b"", 1000, "Expect: 100-continue\r\n") as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        assert server.stop() == 0
        assert reply_on(connection)[0] == 408


def test_a_full_disk_under_sqlite_is_named_and_predictions_go_on(start_server, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    # A file system of 1 MB, which only the server sees. Its temporary files go there too.
    mount = 'mount -t tmpfs -o size=1m tmpfs "$0" && TMPDIR="$0" exec "$@"'
    on_small_disk = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, disk]
    if subprocess.run([*on_small_disk, "true"], capture_output=True).returncode:
        pytest.skip("this system lets no process mount a file system of its own")
    server = start_server(command=[*on_small_disk, *GAINTREE], database_url=f"sqlite:///{disk}/db")
    model = trained(server.http)
    labels = [random.Random(n).randbytes(500).hex() for n in range(1500)]
    table = to_csv([["private", "y"], *([label, "ab"[n % 2]] for n, label in enumerate(labels))])
    for path in ("/jobs", "/models?algorithm=id3&evaluate=false&categorical=private"):
        reply = server.http.post(path, files={"file": table})
        assert (reply.status_code, "disk is full" in reply.json()["detail"]) == (507, True)
    assert f"The disk of the database {disk}/db is full" in server.log
    assert labels[0] not in server.log
    assert server.http.post(f"{model}/predict", json=SUNNY_DAY).is_success


def test_postgresqls_faults_are_logged_by_kind_and_a_full_disk_is_named(start_server, postgres):
    url = postgres.new_database()
    server = start_server(database_url=url)

    def fail_with(condition):
        with psycopg.connect(url) as connection:
            connection.execute(
                "CREATE OR REPLACE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS "
                f"$$BEGIN RAISE {condition} USING MESSAGE = NEW.document; END$$;"
                "CREATE OR REPLACE TRIGGER fail BEFORE INSERT ON documents "
                "FOR EACH ROW EXECUTE FUNCTION fail()"
            )
        return server.http.post("/models", content=TENNIS)

    assert fail_with("too_many_connections").status_code == 503
    assert fail_with("data_corrupted").status_code == 500
    full = fail_with("disk_full")
    assert (full.status_code, "disk is full" in full.json()["detail"]) == (507, True)
    assert "disk is full" in once(server.http, submitted(server.http), "failed")["error"]
    assert "TooManyConnections" in server.log and "DataCorrupted" in server.log
    assert server.log.count("is full: DiskFull") == 1
    assert "overcast" not in server.log and "hunter2" not in server.log


@pytest.mark.parametrize("version", ["HTTP/1.0", "HTTP/1.1"])
@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_a_head_that_is_held_for_its_body_is_sent_even_with_none(server, method, version):
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
        connection.sendall(f"{method} / {version}\r\nHost: localhost\r\n\r\n".encode())
        with HTTPResponse(connection, method=method) as reply:
            reply.begin()
            assert (reply.status, b"<html" in reply.read()) == (200, method == "GET")
