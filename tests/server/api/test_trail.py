"""Which model answered, moving aliases safely, and finding models."""

import gzip
import hashlib
import json
import uuid

import pytest

from tests.support.models import SUNNY_DAY, TENNIS
from tests.support.processes import until


def train(api, table=TENNIS, **options):
    reply = api.post(
        "/models", params={"algorithm": "id3", "evaluate": False} | options, content=table
    )
    return reply.raise_for_status().json()


def point(api, alias, model, if_match=None):
    headers = {} if if_match is None else {"if-match": if_match}
    return api.put(f"/aliases/{alias}", json={"model_id": model}, headers=headers)


def history(api, alias):
    return [move["model_id"] for move in api.get(f"/aliases/{alias}/history").json()["items"]]


@pytest.fixture
def alias(api):
    name = f"a{uuid.uuid4().hex}"
    yield name
    api.delete(f"/aliases/{name}")


def test_every_reply_of_a_model_and_its_log_line_name_it(server):
    api, at = server.http, "/models/trail"
    model = train(api)["id"]
    point(api, "trail", model)
    inputs = [
        {"name": n, "shape": [1], "datatype": "BYTES", "data": [v]} for n, v in SUNNY_DAY.items()
    ]
    replies = [
        api.get(f"{at}/tree"),
        api.get(f"{at}/export"),
        api.post(f"{at}/predict", json={"rows": [SUNNY_DAY]}),
        api.post(f"{at}/predict?explain=true", json={"rows": [SUNNY_DAY]}),
        *(
            api.post(f"{at}/{action}", content=TENNIS)
            for action in ("predict", "evaluate", "drift")
        ),
        api.post(f"/v2{at}/infer", json={"inputs": inputs}),
        api.get(f"/v2{at}"),
    ]
    assert {(r.status_code, r.headers["gaintree-model"]) for r in replies} == {(200, model)}
    assert "x-content-type-options" not in replies[2].headers  # it took the fast path
    until(lambda: replies[-1].headers["x-request-id"] in server.log)
    lines = [json.loads(line) for line in server.log.splitlines() if model in line]
    logged = {line["request_id"] for line in lines if line.get("model_id") == model}
    assert logged == {reply.headers["x-request-id"] for reply in replies}
    assert "gaintree-model" not in api.post("/models/nothing/predict", json=SUNNY_DAY).headers
    api.delete("/aliases/trail")


def test_a_summary_has_the_hash_of_its_data_and_its_aliases(api, alias):
    model = train(api)
    assert (model["data_sha256"], model["aliases"]) == (hashlib.sha256(TENNIS).hexdigest(), [])
    point(api, alias, model["id"])
    named = model | {"aliases": [alias]}
    assert api.get(f"/models/{alias}").json() == api.get("/models").json()["items"][0] == named
    document = api.get(f"/models/{alias}/export?format=json").json()
    assert api.post("/models/import", json=document).json()["data_sha256"] == model["data_sha256"]
    del document["data_sha256"]
    assert api.post("/models/import", json=document).json()["data_sha256"] is None


def test_an_alias_moves_only_if_it_matches_and_keeps_its_history(api, alias):
    first, second = train(api)["id"], train(api)["id"]
    assert point(api, alias, first, "*").status_code == 412
    assert point(api, alias, first).json()["previous_model_id"] is None
    assert api.get(f"/aliases/{alias}").headers["etag"] == f'"{first}"'
    for stale in (second, f'"{second}"', f'W/"{first}"', f'"x,{first}"', '"*"', ""):
        assert point(api, alias, second, stale).status_code == 412, stale
    assert api.delete(f"/aliases/{alias}", headers={"if-match": second}).status_code == 412
    assert history(api, alias) == [first]
    moved = point(api, alias, second, f'"other", "{first}"').json()
    assert (moved["model_id"], moved["previous_model_id"], moved["notes"]) == (second, first, [])
    assert point(api, alias, second, "*").is_success  # which is no move
    assert point(api, alias, first, second).is_success
    assert api.delete(f"/models/{second}").is_success
    assert api.delete(f"/aliases/{alias}", headers={"if-match": first}).is_success
    assert history(api, alias) == [first, second, first]
    assert api.get("/aliases/never/history").status_code == 404


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (b"a,other\np,yes\nq,no\n", "another target: 'other'"),
        (b"a,y\np,good\nq,bad\n", "answers 'bad'"),
        (b"new,y\np,yes\nq,no\n", "needs 'new'"),
        (b"A,unused,y\np,k,yes\nq,k,no\n", None),
        (b"b,y\np,yes\nq,no\n", None),
        (b"w,y\np,yes\nq,no\n", None),
    ],
)
def test_a_move_says_what_may_break(server, table, said):
    api = server.http
    old = train(api, b"a,b,w,y\np,p,1,yes\nq,q,2,no\n", ignore="b", weight="w")
    point(api, "noted", old["id"])
    notes = point(api, "noted", train(api, table)["id"]).json()["notes"]
    assert [said in note for note in notes] == [True] * bool(said)
    api.delete("/aliases/noted")


def test_a_renamed_model_is_exported_and_found_under_its_new_name(api):
    before, after = uuid.uuid4().hex, uuid.uuid4().hex
    model = train(api, name=before)
    at = f"/models/{model['id']}"
    assert api.get(f"{at}/export?format=json").json()["name"] == before  # and now it is loaded
    assert api.patch(at, json={"name": after}).json() == model | {"name": after}
    assert api.get(f"{at}/export?format=json").json()["name"] == after
    found = [
        api.get("/models", params={"search": text}).json()["items"] for text in (before, after)
    ]
    assert found == [[], [model | {"name": after}]]
    for faulty in ({}, {"name": "x" * 201}, {"name": "x", "target": "y"}):
        assert api.patch(at, json=faulty).status_code == 422
    assert api.patch(at, json={"name": None}).json()["name"] is None
    assert api.patch(f"/models/{'0' * 24}", json={"name": "x"}).status_code == 404


def test_search_takes_any_text_as_text_and_pages(api):
    tag = uuid.uuid4().hex
    names = [f"{tag} {end}" for end in ("100%", "1000", "a_b", "a/b", "GRÖSSE Ж", "nul\0")]
    for name in names:
        train(api, name=name)
    train(api, f"a,Über{tag}\np,yes\nq,no\n".encode())

    def found(text, **paging):
        page = api.get("/models", params={"search": text} | paging).json()
        rest = found(text, **paging | {"cursor": page["next"]}) if page["next"] else []
        return [model["name"] for model in page["items"]] + rest

    for name, end in zip(names, ("100%", "1000", "A_", "a/", "größe ж", "nul\0"), strict=True):
        assert found(f"{tag} {end}") == [name]
    assert found(f"üBER{tag}") == [None]
    assert found(tag, limit=2) == [None, *reversed(names)]


def test_a_files_answers_can_come_without_its_cells(server):
    at = f"/models/{train(server.http)['id']}/predict"
    lean = server.http.post(at, content=TENNIS, headers={"prefer": "return=minimal"})
    whole = server.http.post(at, content=TENNIS)
    assert lean.text.splitlines() == [line.split(",", 5)[5] for line in whole.text.splitlines()]


def test_an_import_of_millions_of_tiny_rows_is_refused_unparsed(server):
    body = gzip.compress(b"[" + b"[]," * 17_000_000 + b"[]]", 1)
    reply = server.http.post("/models/import", content=body, headers={"content-encoding": "gzip"})
    assert reply.status_code == 413
    assert "rows need" in reply.json()["detail"]
