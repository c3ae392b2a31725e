"""ASGI, and the headers that change what a request means."""

import gzip
import subprocess
import sys
import zlib

import pytest

from tests.server.api.test_models import trained
from tests.support.models import SUNNY_DAY, TENNIS
from tests.support.processes import environment

EMBEDDED = f"""
from starlette.middleware.cors import CORSMiddleware
from starlette.testclient import TestClient
from gaintree.server.main import app

app.add_middleware(CORSMiddleware, allow_origins=["*"])
with TestClient(app, headers={{"authorization": "Bearer k", "origin": "http://a.test"}}) as http:
    model = http.post("/models", content={TENNIS!r}).headers["location"]
    replies = [http.post(model + "/predict", json={{"rows": [{SUNNY_DAY}]}}) for _ in range(3)]
    for reply in [*replies, http.get("/models", headers={{"authorization": ""}})]:
        print(reply.status_code, reply.headers["access-control-allow-origin"])
"""


def test_it_runs_under_another_asgi_server_and_added_middleware_sees_every_request(tmp_path):
    command, env = [sys.executable, "-c", EMBEDDED], environment(api_key="k")
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert run.stdout.splitlines() == ["200 *", "200 *", "200 *", "401 *"], run.stderr


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (["wait=10, Respond-Async ; a=b"], 202),
        (['a="\\",b"', "respond-async"], 202),
        (["do-not-respond-async, respond-asynchronously"], 201),
        (['a="b, respond-async, c"'], 201),
        (["a=respond-async, b; respond-async"], 201),
    ],
)
def test_prefer_is_read_as_a_list_of_preferences(server, headers, status):
    sent = [("prefer", header) for header in headers]
    reply = server.http.post("/models?algorithm=id3&evaluate=false", content=TENNIS, headers=sent)
    assert reply.status_code == status
    if status == 202:  # other tests count this server's models
        job = reply.headers["location"]
        assert server.http.delete(job).json()["status"] in ("cancelled", "succeeded")


def test_a_compressed_body_is_read_whole_or_refused(server):
    def post(path, body, encoding="gzip"):
        return server.http.post(path, content=body, headers={"content-encoding": encoding})

    document = server.http.get(f"{trained(server.http)}/export?format=json").content
    assert post("/models/import", zlib.compress(document), "deflate").status_code == 201
    joined = gzip.compress(TENNIS[:100]) + gzip.compress(TENNIS[100:])
    assert post("/preview", joined).json()["rows"] == 14
    for faulty in (joined[:-9], joined + b"junk", TENNIS):
        reply = post("/preview", faulty)
        assert (reply.status_code, "Content-Encoding" in reply.text) == (422, True)
