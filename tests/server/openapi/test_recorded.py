"""The document's example replies are what a live server sends.

When a reply has changed on purpose, run this file with RECORD_EXAMPLES=1.
"""

import json
import os
import re
from http.client import HTTPResponse

import httpx
import psycopg
import pytest

from gaintree.exports import FORMATS
from gaintree.server.api.openapi.document import RECORDED
from tests.production.test_abandoned_work import posting
from tests.server.openapi.examples import operations
from tests.support.models import TENNIS
from tests.support.processes import until

MAX_BYTES = 1_000_000
BINARY = {"application/octet-stream", "application/vnd.apache.parquet"}
# HTTP's own, and those that are only for browsers.
UNDOCUMENTED_HEADERS = {
    *("connection", "content-length", "content-type", "date", "server", "transfer-encoding"),
    *("content-security-policy", "x-content-type-options"),
}
# These are the same for every operation, and slow to bring about, so only a few are asked.
SAMPLED = {"408", "429", "500", "503", "507"}
VARYING = (
    r"\b[0-9a-f]{24}\b",  # an id
    r"\b[0-9a-f]{12}-[0-9a-f]+",  # a request's id
    r"[\d-]{10}T[\d:.]+Z",  # a time
    r"\d+\.\d+\.\d+",  # a version
    r"(Request Entity|Content) Too Large|Unprocessable \w+",  # Python 3.13 renamed these statuses
)


class Recorder:
    """Keeps the first body of each type, and of each header, by operation and status."""

    def __init__(self, http):
        self.http, self.operations, self.seen = http, operations(http), {}

    def send(self, name, status=None, http=None, **changes):
        request = self.operations[name].requests()[0] | changes
        if "content" in changes:
            request.pop("json", None)
        reply = (http or self.http).request(**request)
        assert reply.status_code == status if status else reply.is_success, (name, reply.text)
        self.keep(name, reply)
        if reply.status_code == 202:
            job = reply.headers["location"]
            until(lambda: self.http.get(job).json()["status"] == "succeeded")

    def keep(self, name, reply):
        status = str(reply.status_code)
        described = self.operations[name].spec["responses"][status]
        headers = {header.lower(): header for header in described["headers"]}
        parts = self.seen.setdefault((name, status), {})
        for header in sorted(reply.headers.keys() - UNDOCUMENTED_HEADERS):
            parts.setdefault(headers[header], reply.headers[header])
        kind = reply.headers.get("content-type", "").partition(";")[0]
        if reply.content:
            assert kind in described["content"], (name, status)
        if reply.content and kind not in BINARY:
            text = reply.text
            if name == "prometheus_metrics" and reply.is_success:  # the rest holds timings
                text = "".join(re.findall(r".*gaintree_predictions_total.*\n", text))
            parts.setdefault(kind, reply.json() if kind.endswith("json") else text)

    def having(self, *statuses):
        every = self.operations.items()
        return [(name, each) for name, each in every if each.spec["responses"].keys() & statuses]


def succeed(recorder):
    for name, operation in recorder.operations.items():
        if operation.method != "DELETE":
            recorder.send(name)
    for form in FORMATS:
        recorder.send("export_model", params={"format": form})
    recorder.send("predict", content=TENNIS.replace(b"overcast", b"foggy", 1))
    recorder.send("predict", headers={"accept": "application/vnd.apache.parquet"})
    for name in ("infer", "version_infer"):
        body = recorder.operations[name].requests()[0]["json"]
        recorder.send(name, json=body | {"parameters": {"binary_data_output": True}})
    retried = [("train", {}), ("train", {"prefer": "respond-async"})]
    for key, (name, headers) in enumerate([*retried, ("submit_job", {}), ("import_model", {})]):
        for _ in range(2):
            recorder.send(name, headers=headers | {"idempotency-key": str(key)})


def be_refused_access(recorder, predict_key, keyless):
    for name, operation in recorder.operations.items():
        needed = operation.spec["description"].rpartition("\n")[2]
        if needed == "Needs no key.":
            recorder.send(name, headers={"authorization": ""})
            continue
        recorder.send(name, 401, headers={"authorization": ""})
        may_predict = {"authorization": f"Bearer {predict_key}"}
        if needed == "Needs an admin key.":
            recorder.send(name, 403, headers=may_predict)
        else:
            recorder.send(name, headers=may_predict)
            recorder.send(name, 403, keyless, headers={"via": "1.1 proxy"})


def make_mistakes(recorder):
    recorder.send("put_alias", 404, json={"model_id": "absent"})
    recorder.send("delete_model", 409, url="/models/demo")
    recorder.send("predict", 422, json={"rows": [{"outlook": "sunny"}]})
    recorder.send("train", 422, params={"target": "plays"})
    for name, operation in recorder.having("404"):
        if name != "put_alias":
            recorder.send(name, 404, url=operation.url(id="absent", name="absent"))
    for name, _ in recorder.having("412"):
        recorder.send(name, 412, headers={"if-match": '"another"'})
    for name, _ in recorder.having("413"):
        recorder.send(name, 413, content=b"x" * (MAX_BYTES + 1))
    for name, _ in recorder.having("415"):
        recorder.send(name, 415, headers={"content-encoding": "br"})
    for name, operation in recorder.having("400", "422"):
        mistake = {"params": {"seperator": ";"}} if operation.parameters("query") else {"json": {}}
        recorder.send(name, 400 if operation.path.startswith("/v2") else 422, **mistake)


def overload(recorder, server):
    """An upload that stalls holds the memory, until it times out."""
    large, key = b"x" * (MAX_BYTES // 2), "Authorization: Bearer secret\r\n"
    with (
        posting(server, "/models", large, MAX_BYTES, key) as upload,
        posting(server, "/v2/models/example/infer", b"{", 100, key) as inference,
    ):
        for name in ("train", "infer"):
            for _ in range(3):  # each gives the server a turn to read the upload
                recorder.send("live")
                upload.sendall(b"x")  # on a slow machine, it must not time out yet
            recorder.send(name, 429, content=large)
        for name, connection in (("train", upload), ("infer", inference)):
            with HTTPResponse(connection) as reply:
                reply.begin()
                headers, body = reply.getheaders(), reply.read()
            recorder.keep(name, httpx.Response(reply.status, headers=headers, content=body))


def break_the_database(recorder, url):
    """PostgreSQL raises each fault when a model is stored, or loaded for the first time."""
    unloaded = recorder.http.post("/models", content=TENNIS).json()["id"]
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("ALTER TABLE documents RENAME TO kept")
        for status, fault in {500: "data_corrupted", 503: "too_many_connections"}.items():
            fail_with(connection, fault)
            recorder.send("train", status)
            recorder.send("infer", status, url=f"/v2/models/{unloaded}/infer")
        fail_with(connection, "disk_full")
        recorder.send("train", 507)
        connection.execute("DROP VIEW documents; ALTER TABLE kept RENAME TO documents")


def fail_with(connection, fault):
    connection.execute(
        "CREATE OR REPLACE FUNCTION fail() RETURNS boolean LANGUAGE plpgsql AS "
        f"$$BEGIN RAISE {fault}; END$$;"
        "CREATE OR REPLACE VIEW documents AS SELECT * FROM kept WHERE fail() WITH CHECK OPTION"
    )


def steady(value):
    """Without what differs between runs and machines, such as a float's last digits."""
    text = re.sub("|".join(VARYING), "…", json.dumps(value))
    return json.loads(re.sub(r"\d+\.\d{7,}", lambda found: f"{float(found[0]):.6f}", text))


def write(seen):
    """A refusal's part is written for its operation only if it differs from its status's first."""
    recorded = {}
    for (name, status), parts in seen.items():
        shared = recorded.setdefault(status, {}) if int(status) >= 400 else None
        own = {
            key: part
            for key, part in parts.items()
            if shared is None or steady(shared.setdefault(key, part)) != steady(part)
        }
        if own:
            recorded[f"{name} {status}"] = own
    lines = (
        f'"{key}": {json.dumps(recorded[key], ensure_ascii=False)}' for key in sorted(recorded)
    )
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def test_every_reply_has_an_example_which_a_live_server_sends(start_server, postgres, server):
    url = postgres.new_database()
    limits = {"max_bytes": MAX_BYTES, "memory_bytes": 1, "stall_timeout": 2}
    keyed = start_server(database_url=url, api_key="secret", **limits)
    recorder = Recorder(keyed.http)
    succeed(recorder)
    predict_key = keyed.run("keys", "create", "--scope", "predict").stdout.strip()
    be_refused_access(recorder, predict_key, server.http)
    make_mistakes(recorder)
    overload(recorder, keyed)
    break_the_database(recorder, url)
    for name, operation in reversed(recorder.operations.items()):
        if operation.method == "DELETE":
            recorder.send(name)
    if os.environ.get("RECORD_EXAMPLES"):
        write(recorder.seen)
        pytest.skip("the examples were recorded; run it again to compare them")

    for name, operation in recorder.operations.items():
        for status, reply in operation.spec["responses"].items():
            parts = reply["headers"] | reply.get("content", {})
            shown = {key: part.get("example") for key, part in parts.items() if key not in BINARY}
            assert None not in shown.values(), (name, status, __doc__)
            if status not in SAMPLED or (name, status) in recorder.seen:
                sent = recorder.seen[name, status]
                assert steady(shown | sent) == steady(shown), (name, status, __doc__)
                assert shown.keys() - sent.keys() <= {"Gaintree-Model"}, (name, status)
