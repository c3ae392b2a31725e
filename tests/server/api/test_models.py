"""The API, on a live server over each database."""

import gzip
import io
import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from tests.support.models import SUNNY_DAY, TENNIS, from_csv, mixed_rows, to_csv

COLUMNS, *ROWS = from_csv(TENNIS)
OBJECTS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
AS_FORM = {"content-type": "application/x-www-form-urlencoded"}


def trained(api, table=TENNIS, **options):
    reply = api.post("/models", content=table, params=options)
    assert reply.status_code == 201, reply.text
    return reply.headers["location"]


@pytest.mark.parametrize(
    "request_",
    [
        {
            "files": {"file": ("t.csv", TENNIS)},
            "data": {"ignore": ["temperature", "wind"], "name": "n", "task": ""},
        },
        {
            "content": TENNIS,
            "headers": AS_FORM,
            "params": {"ignore": ["temperature", "wind"], "name": "n"},
        },
        {
            "content": gzip.compress(TENNIS),
            "params": {"ignore": ["temperature", "wind"], "name": "n"},
        },
        {"json": {"rows": OBJECTS, "ignore": ["temperature", "wind"]}, "params": {"name": "n"}},
        {
            "content": json.dumps(
                {"columns": COLUMNS, "rows": ROWS, "ignore": ["temperature", "wind"], "name": "n"}
            ),
            "headers": AS_FORM,
        },
    ],
    ids=["upload", "raw", "gzip", "objects", "arrays"],
)
def test_every_way_to_send_a_table_trains(api, request_):
    reply = api.post("/models", **request_)
    model = reply.json()
    assert (reply.status_code, reply.headers["location"]) == (201, f"/models/{model['id']}")
    assert (model["name"], model["algorithm"], model["classes"], model["rows"]) == (
        "n",
        "id3",
        ["no", "yes"],
        14,
    )
    assert [feature["name"] for feature in model["features"]] == ["outlook", "humidity"]
    assert api.get(reply.headers["location"]).json() == model


def test_the_first_and_later_predictions_are_the_same(api):
    model = trained(api)
    body = {"rows": [SUNNY_DAY, ["rain", "hot", "high", "weak"], SUNNY_DAY | {"outlook": "fog"}]}
    first, later = (api.post(f"{model}/predict", json=body) for _ in range(2))
    assert first.json() == later.json()
    assert first.json()["model_id"] == model.removeprefix("/models/")
    assert first.json()["predictions"][0] == {
        "value": "no",
        "probabilities": {"no": 1.0, "yes": 0.0},
    }
    assert [p["value"] for p in first.json()["predictions"]] == ["no", "yes", "yes"]
    explained = api.post(f"{model}/predict?explain=true", json=body).json()["predictions"]
    assert "outlook = sunny" in explained[0]["reason"]


def test_callers_at_the_same_moment_each_get_their_own_reply(api):
    model = trained(api)
    rows = [*OBJECTS, {"outlook": ["faulty"]}] * 20

    def answer(row):
        return (
            api.post(f"{model}/predict", json={"rows": [row]})
            .json()
            .get("predictions", [{}])[0]
            .get("value")
        )

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answer, rows)) == [row.get("play") for row in rows]


def test_a_file_comes_back_as_csv_or_as_accept_asks(api):
    model = trained(api)
    plain = api.post(f"{model}/predict", files={"file": ("t.csv", TENNIS)})
    assert plain.headers["content-type"].startswith("text/csv")
    truth = [row[-1] for row in ROWS]
    assert [row[5] for row in from_csv(plain.content)[1:]] == truth

    def asked(kind, **request):
        return api.post(f"{model}/predict", headers={"accept": kind}, **request)

    as_json = asked("text/csv;q=0.1, application/json", content=TENNIS).json()["predictions"]
    assert [(p["value"], p["row"]) for p in as_json] == list(zip(truth, OBJECTS, strict=True))
    as_parquet = asked("application/vnd.apache.parquet", content=TENNIS).content
    assert pl.read_parquet(io.BytesIO(as_parquet))["prediction"].to_list() == truth
    assert from_csv(asked("text/csv", json={"rows": [SUNNY_DAY]}).content)[1][3] == "no"


def test_a_long_file_is_streamed_whole(api):
    header, *rows = mixed_rows(500)
    model = trained(api, to_csv([header, *rows]), algorithm="cart", prune=False, evaluate=False)
    reply = api.post(f"{model}/predict", content=to_csv([header]) + to_csv(rows) * 800)
    scored = pl.read_csv(reply.content)
    assert "content-length" not in reply.headers
    assert scored["prediction"].to_list() == [row[-1] for row in rows] * 800


def test_evaluate_scores_the_callers_own_table(api):
    model = trained(api)
    table = TENNIS + b"sunny,hot,high,weak,YES\nsunny,hot,high,weak,maybe\nsunny,hot,high,weak,\n"
    scores = api.post(f"{model}/evaluate", content=table).json()
    at_training = api.get(model).json()["evaluation"]
    assert scores.keys() - {"notes"} == at_training.keys() - {"leaf_cutoffs"}
    assert (scores["rows"], scores["accuracy"]) == (16, 14 / 16)
    assert scores["confusion_matrix"] == {
        "labels": ["no", "yes", "maybe"],
        "counts": [[5, 0, 0], [1, 9, 0], [1, 0, 0]],
    }
    assert "'play'" in api.post(f"{model}/evaluate", json={"rows": [SUNNY_DAY]}).json()["detail"]


def test_the_tree_is_flat_and_in_level_order(api):
    model = trained(api)
    nodes = api.get(f"{model}/tree").json()["nodes"]
    assert [node["parent"] for node in nodes] == [None, 0, 0, 0, 2, 2, 3, 3]
    assert nodes[3]["condition"] == {
        "feature": "outlook",
        "op": "=",
        "value": "sunny",
        "unknown": 0.357143,
        "text": "outlook = sunny",
    }
    assert nodes[3]["candidates"][0]["gain_ratio"] == pytest.approx(1)
    assert api.get(f"{model}/tree?node=3&depth=1").json()["nodes"] == [nodes[3], *nodes[6:]]


@pytest.mark.parametrize(
    ("query", "kind", "part"),
    [
        ("format=text", "text/plain", "outlook = overcast: yes"),
        ("format=rules", "text/plain", "IF outlook"),
        ("format=dot&depth=1", "text/vnd.graphviz", "folded"),
        ("format=svg", "image/svg+xml", "<svg"),
        ("format=sql&dialect=mssql&table=s.days", "application/sql", "FROM [s].[days]"),
        ("format=pmml", "application/xml", "<TreeModel"),
    ],
)
def test_each_export_has_its_media_type(api, query, kind, part):
    reply = api.get(f"{trained(api)}/export?{query}")
    assert reply.headers["content-type"].startswith(kind)
    assert part in reply.text


def test_a_model_moves_to_another_server(server, postgres_server):
    rows = mixed_rows(200, blanks=0.1)
    here = trained(server.http, to_csv(rows), name="nul \0 and é")
    reply = postgres_server.http.post(
        "/models/import", content=server.http.get(f"{here}/export?format=json").content
    )
    assert (reply.status_code, reply.json()["name"]) == (201, "nul \0 and é")
    there = reply.headers["location"]
    scored = [
        s.http.post(f"{m}/predict?explain=true", content=to_csv(rows)).text
        for s, m in ((server, here), (postgres_server, there))
    ]
    assert scored[0] == scored[1]


def test_listing_pages_through_every_model_newest_first(api):
    made = [trained(api, evaluate=False).removeprefix("/models/") for _ in range(5)]
    listed, page = [], api.get("/models?limit=2").json()
    while True:
        listed += [item["id"] for item in page["items"]]
        if page["next"] is None:
            break
        page = api.get("/models", params={"limit": 2, "cursor": page["next"]}).json()
    assert listed[:5] == made[::-1]
    assert listed == [item["id"] for item in api.get("/models?limit=1000").json()["items"]]


def test_a_deleted_model_is_gone_at_once(api):
    model = trained(api)
    assert api.post(f"{model}/predict", json={"rows": [SUNNY_DAY]}).status_code == 200
    assert api.delete(model).status_code == 204
    after = (
        api.get(model),
        api.delete(model),
        api.post(f"{model}/predict", json={"rows": [SUNNY_DAY]}),
    )
    assert [reply.status_code for reply in after] == [404] * 3


def test_an_alias_stands_for_a_model_and_protects_it(api):
    old, new = (
        trained(api, **options).removeprefix("/models/") for options in ({}, {"max_depth": 1})
    )
    for model_id in (old, new, old):
        assert (
            api.put(
                "/aliases/live", content=json.dumps({"model_id": model_id}), headers=AS_FORM
            ).json()["model_id"]
            == model_id
        )
        assert (
            api.post("/models/live/predict", json={"rows": [SUNNY_DAY]}).json()["model_id"]
            == model_id
        )
    assert (
        api.get("/models/live").json()["id"] == api.get("/aliases/live").json()["model_id"] == old
    )
    assert "live" in [alias["name"] for alias in api.get("/aliases").json()["items"]]
    refused = api.delete(f"/models/{old}")
    assert (refused.status_code, "'live'" in refused.json()["detail"]) == (409, True)
    assert [
        api.delete(path).status_code
        for path in ("/aliases/live", f"/models/{old}", "/aliases/live")
    ] == [204, 204, 404]


def test_preview_shows_the_columns_and_any_problem(api):
    seen = api.post("/preview", content=b"id,x,y\n1,0.5,p\n2,1.5,n\n").json()
    assert [(c["type"], bool(c["ignored"])) for c in seen["columns"]] == [
        (None, True),
        ("numeric", False),
        ("categorical", False),
    ]
    assert (seen["first_rows"][0], seen["problem"]) == (["1", "0.5", "p"], None)
    assert "decimal" in api.post("/preview", content=b"x;y\n1.234;p\n2.345;n\n").json()["problem"]


@pytest.mark.parametrize(
    ("method", "path", "request_", "status", "named"),
    [
        ("POST", "/models", {"content": b"a,y\n"}, 422, "no rows"),
        ("POST", "/models", {}, 422, "no rows"),
        ("POST", "/models?target=ply", {"content": TENNIS}, 422, "'play'"),
        ("POST", "/models", {"content": TENNIS + b"sunny,no\n"}, 422, "Line 16"),
        (
            "POST",
            "/models",
            {"content": TENNIS.replace(b"\n", b""), "headers": AS_FORM},
            422,
            "--data-binary",
        ),
        ("POST", "/models", {"content": b'{"rows": [', "headers": AS_FORM}, 422, "JSON"),
        ("POST", "/models", {"json": "text"}, 422, "rows"),
        ("POST", "/models", {"json": {"rows": OBJECTS, "depth": 2}}, 422, "max_depth"),
        (
            "POST",
            "/models?algorithm=id3",
            {"json": {"rows": OBJECTS, "algorithm": "c45"}},
            422,
            "twice",
        ),
        ("POST", "/models?" + "x" * 20_000 + "=1", {"content": TENNIS}, 422, "no option"),
        (
            "POST",
            "/models",
            {"data": {"target": "play"}, "files": {"other": (None, "x")}},
            422,
            "file=@",
        ),
        (
            "POST",
            "/models",
            {"content": b"x", "headers": {"content-type": "multipart/form-data"}},
            422,
            "form",
        ),
        ("POST", "/models/import", {"json": {"format": "gaintree", "version": 99}}, 422, "version"),
        ("POST", "{model}/predict", {"json": {"rows": [{"outlok": "sunny"}]}}, 422, "'outlok'"),
        ("POST", "{model}/predict", {"content": b"outlok,humidity,wind\na,b,c\n"}, 422, "'outlok'"),
        ("POST", "{model}/predict", {"json": {"rows": 3}}, 422, "rows must be"),
        ("POST", "{model}/predict?explian=true", {"json": {"rows": []}}, 422, "explain"),
        ("GET", "{model}/export?format=pdf", {}, 422, "'pmml'"),
        ("GET", "{model}/export?format=text&dialect=mysql", {}, 422, "format=sql"),
        ("GET", "{model}/tree?node=99", {}, 422, "below 8"),
        ("GET", "/models?cursor=x", {}, 422, "cursor"),
        ("GET", "/models/nothing%00", {}, 404, "no model"),
        ("GET", "/jobs/nothing", {}, 404, "no job"),
        ("GET", "/nothing", {}, 404, "/docs"),
        ("PUT", "/aliases/a b", {"json": {"model_id": "x"}}, 422, "cannot be an alias"),
        ("PUT", "/aliases/fine", {"json": {"model_id": "0" * 24}}, 404, "no model"),
    ],
)
def test_bad_input_gets_a_problem_that_names_the_cause_and_stores_nothing(
    api, method, path, request_, status, named
):
    model = trained(api, evaluate=False)
    reply = api.request(method, path.replace("{model}", model), **request_)
    assert (reply.status_code, reply.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert reply.json()["status"] == status
    assert named in reply.json()["detail"]
    assert len(reply.content) < 10_000
    assert api.get("/models?limit=1").json()["items"][0]["id"] in model
