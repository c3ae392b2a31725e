import asyncio
import json
import re

import httpx
import pytest

from gaintree.server.main import create_app
from gaintree.server.settings import Settings
from tests.support.models import SUNNY_DAY, TENNIS
from tests.support.processes import until

OPEN = {"/health/live", "/health/ready", "/v2/health/live", "/v2/health/ready"}


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "evil.example"},
        {"host": "localhost.evil.example:8000"},
        {"origin": "https://evil.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"x-forwarded-for": "127.0.0.1"},
        {"forwarded": "for=203.0.113.7"},
    ],
    ids=str,
)
def test_with_no_key_only_direct_local_requests_are_served(server, headers):
    assert server.http.post("/models", content=TENNIS, headers=headers).status_code == 403
    assert server.http.get("/models", headers=headers).status_code == 403
    assert server.http.get("/health/ready", headers=headers).status_code == 200


def test_with_no_key_the_servers_own_page_is_served(server):
    own = {"origin": server.url, "sec-fetch-site": "same-origin"}
    assert server.http.get("/models", headers=own).status_code == 200
    assert server.http.get("/models", headers={"host": "[::1]:8000"}).status_code == 200


def test_with_no_key_another_machine_is_refused(tmp_path):
    app = create_app(Settings(database_url=f"sqlite:///{tmp_path}/test.db"))

    async def status_for(address):
        transport = httpx.ASGITransport(app, client=(address, 1234))  # no socket is opened
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return (await client.get("/models")).status_code

    with app.state.service.running():
        assert [asyncio.run(status_for(a)) for a in ("203.0.113.7", "127.0.0.1")] == [403, 200]


def test_every_route_needs_a_key_and_a_predict_key_changes_and_exports_nothing(
    start_server, database_url
):
    server = start_server(database_url=database_url, api_key="admin secret")
    key = server.run("keys", "create", "--scope", "predict").stdout.strip()
    model_id = server.http.post("/models", content=TENNIS).json()["id"]
    server.http.put("/aliases/live", json={"model_id": model_id})
    server.http.post("/models/live/predict", json={"rows": [SUNNY_DAY]})  # now it is cached
    allowed = set()
    with httpx.Client(base_url=server.url) as stranger:
        for route, operations in stranger.get("/openapi.json").json()["paths"].items():
            path = re.sub(r"\{\w+\}", "live", route)
            for method in operations if route not in OPEN else ():
                for headers in ({}, bearer("wrong"), {"authorization": "Basic x"}):
                    refused = stranger.request(
                        method, path, headers=headers, json={"rows": [SUNNY_DAY]}
                    )
                    assert refused.status_code == 401, (method, route)
                    assert refused.headers["www-authenticate"] == "Bearer"
                if stranger.request(method, path, headers=bearer(key)).status_code != 403:
                    allowed.add(f"{method} {route}")
        assert all(stranger.get(path).status_code == 200 for path in (*OPEN, "/docs", "/"))
        assert stranger.post(
            "/models/live/predict", json={"rows": [SUNNY_DAY]}, headers=bearer(key)
        ).is_success
    assert {each for each in allowed if " /v2" not in each} == {
        *(
            "get /models",
            "get /models/{id}",
            "post /models/{id}/predict",
            "post /models/{id}/evaluate",
            "post /models/{id}/drift",
        ),
        *("get /aliases", "get /aliases/{name}", "get /metrics", "get /key"),
    }


def test_keys_are_made_listed_and_revoked_and_never_stored_or_logged(start_server, tmp_path):
    server = start_server()
    first, second = (
        json.loads(server.run("keys", "create", "--name", n, "--json").stdout) for n in "ab"
    )
    assert server.http.get("/models", headers=bearer(second["key"])).status_code == 200
    assert server.http.get("/models").status_code == 401
    listed = server.run("keys", "list").stdout
    assert first["id"] in listed and first["key"] not in listed
    assert server.run("keys", "revoke", second["id"]).returncode == 0
    until(lambda: server.http.get("/models", headers=bearer(second["key"])).status_code == 401, 1)
    assert server.run("keys", "revoke", second["id"]).returncode == 1
    assert not any(first["key"].encode() in file.read_bytes() for file in tmp_path.iterdir())


def test_the_first_start_beyond_loopback_makes_a_key_and_prints_it_once(start_server):
    server = start_server("--host", "0.0.0.0")
    (key,) = re.findall(r"gt_\S+", server.log)
    server.stop()
    server.start()
    server.wait()
    assert server.log.count("gt_") == 1
    assert server.http.get("/models").status_code == 401
    assert server.http.get("/models", headers=bearer(key)).status_code == 200
