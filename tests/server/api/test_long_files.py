"""A long file that is to be scored waits on disk, and only while its request lasts."""

import os
import resource
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from gaintree.library.uploads import LONG_FILE_BYTES
from tests.server.api.test_models import trained
from tests.support.processes import Server, environment, until

HEADER, ROW = b"outlook,humidity,wind,note\n", b"sunny,high,weak,%s\n" % (b"n" * 1000)
ROWS = LONG_FILE_BYTES // len(ROW) + 1000
LONG = HEADER + ROW * ROWS
SENDINGS = [{"content": LONG}, {"files": {"file": LONG}}]


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    spool = tmp_path_factory.mktemp("spool")
    env = environment() | {"TMPDIR": str(spool)}
    server = Server(tmp_path_factory.mktemp("server"), env=env)
    with closing(server):
        yield server, f"{trained(server.http)}/predict", spool


def spooled(server, folder):
    files = Path(f"/proc/{server.process.pid}/fd").iterdir()
    return [file for file in files if os.path.realpath(file).startswith(str(folder))]


@pytest.mark.parametrize("sending", SENDINGS, ids=["body", "form"])
def test_it_is_scored_from_a_private_file_that_ends_with_the_request(own_server, sending):
    server, path, folder = own_server
    header, row = server.http.post(path, content=HEADER + ROW).content.splitlines(keepends=True)
    with server.http.stream("POST", path, **sending) as reply:
        (file,) = spooled(server, folder)
        assert (file.stat().st_nlink, file.stat().st_mode & 0o077) == (0, 0)
        assert reply.read() == header + row * ROWS
        assert reply.headers["gaintree-rows"] == str(ROWS)
    until(lambda: not spooled(server, folder), 10)
    with server.http.stream("POST", path, **sending):
        assert spooled(server, folder)  # and the caller leaves
    until(lambda: not spooled(server, folder), 10)


def test_a_fault_in_its_last_row_is_a_refusal(own_server):
    server, path, folder = own_server
    reply = server.http.post(path, content=LONG + b"sunny,high\n")
    assert reply.status_code == 422
    assert f"Line {ROWS + 2} has 2 cells" in reply.json()["detail"]
    until(lambda: not spooled(server, folder), 10)


@pytest.mark.parametrize("sending", SENDINGS, ids=["body", "form"])
def test_a_disk_that_fills_is_a_507(own_server, sending):
    server, path, folder = own_server
    process = psutil.Process(server.process.pid)
    before = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (LONG_FILE_BYTES // 2, before[1]))
    try:
        reply = server.http.post(path, **sending)
    finally:
        process.rlimit(resource.RLIMIT_FSIZE, before)
    assert reply.status_code == 507
    assert "TMPDIR" in reply.json()["detail"]
    until(lambda: not spooled(server, folder), 10)
