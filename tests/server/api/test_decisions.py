"""Thresholds, drift and ensembles, as a caller meets them."""

import re
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from gaintree import Client
from tests.support.needs import EXAMPLES

CHURN, NEXT_MONTH = (EXAMPLES / f"{name}.csv" for name in ("churn", "churn-next-month"))
ROWS = pl.read_csv(NEXT_MONTH).drop("customer_id", "churn").head(40).to_dicts()


@pytest.fixture(scope="module", params=["auto", "c45", "forest", "boosting"])
def model(request, server):
    with Client(server.url) as client:
        job = client.submit(CHURN, algorithm=request.param, evaluate=False)
        return f"/models/{client.wait(job).id}"


@pytest.mark.parametrize("query", ["", "explain=true", "threshold=0.2", "explain=1&threshold=0.3"])
def test_rows_sent_at_once_get_the_answers_of_the_route(server, model, query):
    rows = [*ROWS, ROWS[0] | {"contract": None}, ROWS[1] | {"monthly_fee": 1e4, "payment": "new"}]
    by_route = server.http.post(f"{model}/predict?{query}&missing=none", json={"rows": rows})

    def alone(row):
        return server.http.post(f"{model}/predict?{query}", json={"rows": [row]}).json()

    with ThreadPoolExecutor(8) as pool:
        found = [reply["predictions"][0] for reply in pool.map(alone, rows)]
    assert found == by_route.json()["predictions"]
    assert all(("reason" in answer) == ("explain" in query) for answer in found)
    if threshold := re.search(r"0\.\d", query):
        is_risky = [answer["probabilities"]["yes"] >= float(threshold[0]) for answer in found]
        assert [answer["value"] == "yes" for answer in found] == is_risky


def test_tensors_sent_at_once_each_get_their_own_answers_or_fault(server, model):
    expected = server.http.post(f"{model}/predict", json={"rows": ROWS}).json()["predictions"]

    def infer(start):
        rows = ROWS[start : start + 1 + start % 3]
        rows = [row | {"monthly_fee": "much"} for row in rows] if start % 7 == 6 else rows
        inputs = [
            {
                "name": name,
                "shape": [len(rows)],
                "datatype": "BYTES",
                "data": [r[name] for r in rows],
            }
            for name in rows[0]
        ]
        return server.http.post(f"/v2{model}/infer", json={"id": str(start), "inputs": inputs})

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(infer, range(len(ROWS))))
    for start, reply in enumerate(replies):
        if start % 7 == 6:
            assert reply.status_code == 400 and "'much'" in reply.json()["error"]
            continue
        own, (values, shares) = expected[start : start + 1 + start % 3], reply.json()["outputs"]
        assert reply.json()["id"] == str(start)
        assert values["data"] == [answer["value"] for answer in own]
        assert shares["data"] == [p for answer in own for p in answer["probabilities"].values()]


def test_drift_names_the_column_that_moved(server, model):
    same, moved = (
        server.http.post(f"{model}/drift", content=path.read_bytes()).json()
        for path in (CHURN, NEXT_MONTH)
    )
    assert max(feature["psi"] for feature in same["features"]) < 1e-6
    first, second, *_ = moved["features"]
    assert first["name"] == "monthly_fee" and first["psi"] > 0.25 > 0.05 > second["psi"]
    assert any("'monthly_fee' has shifted much" in note for note in moved["notes"])


def test_a_scored_file_and_the_metrics_count_odd_values(server):
    summary = server.http.post("/models?evaluate=false", content=CHURN.read_bytes()).json()
    changes = [{}, {"contract": None}, *[{"contract": "weekly"}] * 2, *[{"monthly_fee": 1}] * 3]
    table = pl.DataFrame([ROWS[0] | change for change in changes]).write_csv()
    headers = server.http.post(f"/models/{summary['id']}/predict", content=table).headers
    kinds = ("", "unknown-", "never-seen-", "out-of-range-")
    assert [headers[f"gaintree-{kind}rows"] for kind in kinds] == ["7", "1", "2", "3"]
    counter = f'gaintree_out_of_range_values_total{{model="{summary["id"]}"}} 3.0'
    assert counter in server.http.get("/metrics").text
