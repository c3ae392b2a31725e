"""If-None-Match, Allow and Content-Encoding, as RFC 9110 has them."""

import gzip
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.models import SUNNY_DAY, TENNIS


def new_model(http):
    return http.post("/models?algorithm=id3&evaluate=false", content=TENNIS).json()["id"]


def put(http, alias, model, if_none_match):
    headers = {"if-none-match": if_none_match}
    return http.put(f"/aliases/{alias}", json={"model_id": model}, headers=headers)


def test_of_many_who_create_an_alias_at_once_only_one_does(api):
    models = [new_model(api) for _ in range(6)]
    with ThreadPoolExecutor(len(models)) as pool:
        replies = list(pool.map(lambda model: put(api, "created-once", model, "*"), models))
    statuses = [reply.status_code for reply in replies]
    assert sorted(statuses) == [200] + [412] * 5
    assert "If-None-Match" in replies[statuses.index(412)].json()["detail"]
    history = api.get("/aliases/created-once/history").json()["items"]
    assert [move["model_id"] for move in history] == [models[statuses.index(200)]]
    assert api.delete("/aliases/created-once", headers={"if-none-match": "*"}).status_code == 412
    assert api.delete("/aliases/created-once").status_code == 204


def test_if_none_match_may_list_models(server):
    old, new = new_model(server.http), new_model(server.http)
    assert put(server.http, "listed", old, f'"{old}"').status_code == 200
    for tags in (old, f'W/"{old}"', f'"{new}", "{old}"'):
        assert put(server.http, "listed", new, tags).status_code == 412
    assert put(server.http, "listed", new, f'"{new}"').status_code == 200
    server.http.delete("/aliases/listed")


def test_a_405_lists_every_method_of_its_path(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    pages = ("/", "/docs", "/openapi.json", "/static/examples/tennis.csv", "/static-docs/any")
    for path, operations in (paths | {page: ["get"] for page in pages}).items():
        methods = {method.upper() for method in operations}
        if "GET" in methods:
            methods.add("HEAD")
        url = re.sub(r"{\w+}", "1", path)
        reply = server.http.request("TRACE", url)
        assert (reply.status_code, reply.headers["allow"]) == (405, ", ".join(sorted(methods)))
        assert reply.headers["allow"] in reply.text
        if "HEAD" in methods:
            assert server.http.head(url).status_code == server.http.get(url).status_code


@pytest.mark.parametrize("encoding", ["br", "zstd", "utf-8", "gzip, br", "gzip, gzip"])
def test_an_unknown_content_encoding_is_a_415_wherever_a_body_is_read(server, encoding):
    model = new_model(server.http)
    assert server.http.post(f"/models/{model}/predict", json=SUNNY_DAY).is_success  # now loaded
    headers = {"content-encoding": encoding}
    for path, operations in server.http.get("/openapi.json").json()["paths"].items():
        url = re.sub(r"{\w+}", model, path.replace("{version}", "1"))
        for method, operation in operations.items():
            if "requestBody" in operation:
                reply = server.http.request(method, url, json=SUNNY_DAY, headers=headers)
                assert (reply.status_code, encoding in reply.text) == (415, True), path
                assert reply.headers["accept-encoding"] == "gzip, deflate"


def test_known_encodings_are_read_however_they_are_written(server):
    def preview(encoding, **body):
        return server.http.post("/preview", headers={"content-encoding": encoding}, **body)

    assert preview("identity", content=TENNIS).json()["rows"] == 14
    assert preview("identity, GZip", content=gzip.compress(TENNIS)).json()["rows"] == 14
    assert preview("gzip", files={"file": TENNIS}).status_code == 415
