"""Leaves as segments, a node's working, and what else the page is told."""

import json
import math
import random

import pytest

from tests.support.models import TENNIS


def trained(server, table, **options):
    reply = server.http.post("/models", content=table, params={"evaluate": False} | options)
    assert reply.status_code == 201, reply.text
    return f"/models/{reply.json()['id']}"


def noisy_numbers():
    draw = random.Random(0).randrange
    pairs = [(draw(100), draw(100)) for _ in range(300)]
    return "a,b,y\n" + "".join(f"{a},{b},{a * b / 99 + draw(20)}\n" for a, b in pairs)


def test_leaves_give_their_rule_rate_and_lift_in_the_order_asked(server):
    url = trained(server, TENNIS, algorithm="id3", positive="no")
    page = server.http.get(f"{url}/leaves?sort=rate&limit=2").json()
    assert page["leaves"] == 5
    assert [leaf["rule"] for leaf in page["items"]] == [
        ["outlook = sunny", "humidity = high"],
        ["outlook = rain", "wind = strong"],
    ]
    figures = [page["items"][0][key] for key in ("label", "count", "rows", "rate", "lift")]
    assert figures == ["no", 3, 3, 1, pytest.approx(14 / 5)]
    (last,) = server.http.get(f"{url}/leaves?descending=false&offset=4").json()["items"]
    assert (last["rule"], last["share"]) == (["outlook = overcast"], pytest.approx(4 / 14))


def test_the_working_counts_by_class_weights_and_the_rate_does_not(server):
    table = TENNIS.replace(b",yes\n", b",1\n").replace(b",no\n", b",0\n")
    url = trained(server, table, algorithm="id3", positive="0", class_weight='{"1.0": 5}')
    root = server.http.get(f"{url}/node").json()
    node = server.http.get(f"{url}/tree").json()["nodes"][0]
    working = root["working"]
    shares = [weight / working["weight"] for weight in working["class_weights"].values()]
    assert shares == pytest.approx([0.1, 0.9])
    assert -sum(p * math.log2(p) for p in shares) == pytest.approx(node["impurity"])
    assert working["gain"] == pytest.approx(node["candidates"][0]["gain"])
    assert (root["rate"], root["probability"]) == pytest.approx((5 / 14, 0.1))


def test_auto_reports_the_split_that_it_makes_and_a_leafs_own_mean(server):
    table = noisy_numbers()
    url = trained(server, table, max_leaves=2)
    root, left, _ = server.http.get(f"{url}/tree").json()["nodes"]
    rows = [list(map(float, line.split(","))) for line in table.splitlines()[1:]]
    column, cut = "ab".index(root["feature"]), left["condition"]["value"]
    sides = [[row[2] for row in rows if (row[column] <= cut) == side] for side in (True, False)]
    means, overall = [sum(side) / len(side) for side in sides], root["mean"]
    drop = sum(len(side) * (mean - overall) ** 2 for side, mean in zip(sides, means, strict=True))
    working = server.http.get(f"{url}/node").json()["working"]
    assert working["gain"] == pytest.approx(drop / len(rows))
    assert f"of {working['gain']:.4g};" in working["verdict"]
    assert "greatest" not in working["verdict"]
    leaf = server.http.get(f"{url}/node?node=1").json()
    assert (leaf["rate"], leaf["value"]) == pytest.approx((means[0], left["value"]))


def test_a_trees_own_cutoffs_flag_the_share_of_rows_that_they_state(server):
    draw = random.Random(0).random
    table = "x,y\n" + "".join(f"{x % 4},{'ab'[draw() < x % 4 / 5]}\n" for x in range(400))
    url = trained(server, table, algorithm="cart", prune=False, evaluate=True)
    cutoffs = server.http.get(url).json()["evaluation"]["leaf_cutoffs"]
    assert len(cutoffs) == 4
    for cutoff in cutoffs:
        asked = {"rows": [[0], [1], [2], [3]], "threshold": cutoff["threshold"]}
        answers = server.http.post(f"{url}/predict", json=asked).json()["predictions"]
        assert sum(each["value"] == "b" for each in answers) / 4 == cutoff["flagged"]
    assert cutoffs[0]["lift"] > 1.5
    assert (cutoffs[-1]["recall"], cutoffs[-1]["lift"]) == pytest.approx((1, 1))


def test_a_tree_of_an_ensemble_has_rules_and_no_working(server):
    url = trained(server, noisy_numbers(), algorithm="boosting", trees=2)
    assert server.http.get(f"{url}/node?tree=1&node=1").json()["working"] is None
    assert all(leaf["rule"] for leaf in server.http.get(f"{url}/leaves?tree=1").json()["items"])
    for query in ("node?tree=2", "node?node=99999", "leaves?threshold=0.5"):
        assert server.http.get(f"{url}/{query}").status_code == 422


def test_a_scored_file_names_its_never_seen_values(server):
    url = trained(server, TENNIS)
    assert (
        "gaintree-never-seen-values"
        not in server.http.post(f"{url}/predict", content=TENNIS).headers
    )
    reply = server.http.post(f"{url}/predict", content=TENNIS.replace(b"sunny", "晴れ".encode()))
    assert json.loads(reply.headers["gaintree-never-seen-values"]) == {"outlook": ["晴れ"]}


def test_a_feature_has_an_example_from_training_and_an_import_cannot_forge_one(server):
    url = trained(server, "n,kind,y\n" + "1,p,a\n3,q,b\n3,q,b\n3,q,a\n7,p,a\n" * 2)
    assert [each["example"] for each in server.http.get(url).json()["features"]] == [3, "q"]
    document = server.http.get(f"{url}/export?format=json").json()
    document["profiles"][1]["edges"] = [5.0, 6.0]
    assert server.http.post("/models/import", json=document).status_code == 422


def test_without_keys_the_caller_may_do_all(server):
    assert server.http.get("/key").json() == {"name": None, "scope": "admin"}
