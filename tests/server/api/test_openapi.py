import subprocess
import sys
from pathlib import Path

from tests.support.models import TENNIS


def example_request(path, operation):
    """What "Try it out" sends before anything is typed."""
    query = {}
    for parameter in operation.get("parameters", []):
        value = parameter.get(
            "example", parameter.get("examples", {}).get("example", {}).get("value")
        )
        if parameter["in"] == "path":
            path = path.replace(f"{{{parameter['name']}}}", value)
        elif value is not None:
            query[parameter["name"]] = value
    bodies = []
    for kind, content in operation.get("requestBody", {}).get("content", {}).items():
        if kind == "application/json":
            fields = content["schema"].get("properties", {})
            bodies.append(
                {"json": content.get("example") or {n: f["examples"][0] for n, f in fields.items()}}
            )
        elif kind == "multipart/form-data":
            bodies.append({"files": {"file": ("tennis.csv", TENNIS)}})
        else:
            bodies.append(
                {"content": content.get("example", TENNIS), "headers": {"content-type": kind}}
            )
    return [{"url": path, "params": query} | body for body in bodies or [{}]]


def test_every_operations_example_succeeds_in_the_order_of_the_page(start_server):
    http = start_server().http
    document = http.get("/openapi.json").json()
    tried = 0
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            for request in example_request(path, operation):
                reply = http.request(method, **request)
                assert reply.is_success, (method, path, reply.text)
                tried += 1
    assert tried > 40


def test_the_docs_page_needs_no_other_host(server):
    page = server.http.get("/docs").text
    assert "://" not in page
    assert server.http.get("/static-docs/swagger-ui-bundle.js").status_code == 200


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
        *("--phases", "examples,fuzzing", "--max-examples", "12", "--suppress-health-check", "all"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-6000:]
    assert '"level":"error"' not in server.log
