"""The document describes everything, and what it allows is what the server takes."""

import re
import subprocess
import sys
from pathlib import Path

from gaintree.domain.learners import LEARNERS
from tests.server.openapi.examples import operations
from tests.support.models import TENNIS


def fields_in(part, where=""):
    """Every property of every schema, however deep, with its place."""
    entries = part.items() if isinstance(part, dict) else enumerate(part)
    for key, value in entries:
        if key == "properties":
            yield from ((f"{where}/{name}", field) for name, field in value.items())
        if key != "example" and isinstance(value, dict | list):
            yield from fields_in(value, f"{where}/{key}")


def test_every_field_parameter_reply_and_header_is_described(server):
    parts = dict(fields_in(server.http.get("/openapi.json").json()))
    assert len(parts) > 300
    for name, (_, _, spec) in operations(server.http).items():
        parts[name] = {"description": spec["description"].rpartition("\n\n")[0]}  # less the key
        parts |= {f"{name} {each['name']}": each for each in spec.get("parameters", [])}
        for status, reply in spec["responses"].items():
            parts[f"{name} {status}"] = reply
            parts |= {f"{name} {status} {key}": each for key, each in reply["headers"].items()}
            assert all(each.get("schema") for each in reply.get("content", {}).values()), name
    nothing = (None, "", "Successful Response")
    assert [name for name, part in parts.items() if part.get("description") in nothing] == []


def test_the_algorithms_are_named(server):
    introduction = server.http.get("/openapi.json").json()["info"]["description"]
    options = {p["name"]: p for p in operations(server.http)["train"].parameters("query")}
    for text in (introduction, options["algorithm"]["description"]):
        assert set(re.findall("`(.+?)`", text)) >= LEARNERS.keys()


def test_every_operations_example_succeeds_in_the_order_of_the_page(start_server):
    http = start_server().http
    requests = [each for operation in operations(http).values() for each in operation.requests()]
    assert len(requests) > 40
    for request in requests:
        reply = http.request(**request)
        assert reply.is_success, (request["method"], request["url"], reply.text)


def test_schemathesis_finds_no_server_error_and_no_reply_off_the_document(
    start_server, database_url, tmp_path
):
    server = start_server(database_url=database_url, api_key="secret", max_queued_jobs=10_000)
    for _ in range(20):
        server.http.post("/models?name=example&evaluate=false", content=TENNIS)
    checks = "not_a_server_error,status_code_conformance,"
    checks += "content_type_conformance,response_schema_conformance"
    command = [
        *(Path(sys.executable).parent / "schemathesis", "run", f"{server.url}/openapi.json"),
        *("--checks", checks, "--header", "Authorization: Bearer secret", "--seed", "1"),
        *("--phases", "examples,fuzzing", "--max-examples", "8", "--suppress-health-check", "all"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-6000:]
    assert '"level":"error"' not in server.log
