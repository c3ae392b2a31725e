"""Clients in other languages, some of which offer to upgrade every connection to HTTP/2."""

import json
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support.models import SUNNY_DAY, TENNIS
from tests.support.needs import program

CLIENTS = Path(__file__).with_name("clients")
SIZES = (1, 600)  # rows; the second is 2.4 MB, so it arrives in many reads
ROW = SUNNY_DAY | {"note": "n" * 4000}


@pytest.fixture(scope="module")
def path(server):
    model = server.http.post("/models?algorithm=id3&evaluate=false", content=TENNIS)
    return f"{model.headers['location']}/predict"


@pytest.fixture
def files(tmp_path):
    for size in SIZES:
        (tmp_path / f"{size}.json").write_text(json.dumps({"rows": [ROW] * size}))
    return [tmp_path / f"{size}.json" for size in SIZES]


def output_lines(*command):
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()


def answers(replies):
    return [[each["value"] for each in json.loads(reply)["predictions"]] for reply in replies]


def expected(ways):
    return [["no"] * size for size in SIZES for _ in range(ways)]


def test_javas_default_client_is_answered(server, path, files):
    program("javac")  # running a source file takes a JDK
    replies = output_lines(program("java"), CLIENTS / "Requests.java", server.url + path, *files)
    assert answers(replies) == expected(ways=4)


def test_nodes_clients_are_answered(server, path, files):
    replies = output_lines(program("node"), CLIENTS / "requests.mjs", server.url + path, *files)
    assert answers(replies) == expected(ways=3)


@pytest.mark.parametrize("expect", ["Expect:", "Expect: 100-continue"])
@pytest.mark.parametrize("framing", ["Transfer-Encoding:", "Transfer-Encoding: chunked"])
def test_curl_with_http2_is_answered_on_one_connection(server, path, files, expect, framing):
    options = ["--silent", "--http2", "--noproxy", "*", "-H", expect, "-H", framing]
    options += ["--expect100-timeout", "300", "--write-out", "\n%{num_connects}\n"]
    small, large = ([*options, "--data-binary", f"@{file}", server.url + path] for file in files)
    lines = output_lines(program("curl"), *small, "--next", *large)
    assert answers(lines[::2]) == expected(ways=1)
    assert lines[1::2] == ["1", "0"]


@pytest.mark.parametrize("piece", [1, 10_000], ids=["byte by byte", "at once"])
def test_pipelined_offers_of_any_protocol_are_all_answered(server, path, piece):
    body = json.dumps(SUNNY_DAY)
    last = "upgrade\r\nConnection: close"
    offers = [("Upgrade", "h2c"), ("Upgrade", "websocket"), (last, "TLS/1.3")]
    requests = "".join(
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: {connection}\r\n"
        f"Upgrade: {protocol}\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        for connection, protocol in offers
    ).encode()
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for start in range(0, len(requests), piece):
            connection.sendall(requests[start : start + piece])
        with connection.makefile("rb") as replies:
            assert replies.read().count(b'"value":"no"') == len(offers)


def test_connect_is_refused(server):
    assert server.http.request("CONNECT", "/models").status_code in (400, 405)
    assert server.is_ready()
