"""The drawn tree, its nodes and its leaves."""

import random
import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.server.web.using import (
    as_csv,
    button,
    customers,
    downloaded,
    node,
    open_model,
    overlapping_nodes,
    predict,
)
from tests.support.needs import ROOT


def test_a_leaf_has_one_probability_everywhere_with_its_counts_beside_it(page, server):
    model = open_model(page, server, customers(), target="churn", max_leaves=3, evaluate=False)
    url = f"/models/{model['id']}"
    row = {"plan": "monthly", "age": "25"}
    (answer,) = server.http.post(f"{url}/predict?explain=true", json={"rows": [row]}).json()[
        "predictions"
    ]
    chance = f"{answer['probabilities']['yes']:.0%}"
    counts = f"{answer['path'][-1]['distribution']['yes']} of {answer['path'][-1]['rows']}"

    predict(page, row)
    expect(page.locator(".leaf.lit")).to_contain_text(f"P(yes) = {chance}{counts}")
    expect(page.locator(".reason")).to_contain_text(f"{chance}; {counts}")
    expect(page.locator(".leaves tbody tr").first).to_contain_text(
        re.compile(f"{counts}.*{chance}")
    )
    page.locator(".leaf.lit").click()
    expect(page.locator(".standing")).to_contain_text(f"churn is yes{chance}These rows: {counts}")
    assert f"P(yes) = {chance}" in server.http.get(f"{url}/export?format=svg").text
    expect(page.locator(".branch", has_text="or unknown")).to_have_count(1)
    expect(page.locator(".legend")).to_contain_text("churn")

    rules = page.locator(".leaves tbody th")
    button(page, "Lift").click()
    expect(page.get_by_role("columnheader", name="Lift")).to_have_attribute(
        "aria-sort", "descending"
    )
    button(page, "Lift").click()
    expect(rules.first).to_have_text("plan = yearly")


def test_all_can_be_unfolded_and_a_prediction_folds_nothing(page, server):
    names = [f"the_average_monthly_balance_in_{year}" for year in (2023, 2024)]
    table = as_csv([(*names, "y"), *((x % 5, x // 5, x + 0.5) for x in range(30))])
    open_model(page, server, table, algorithm="cart", prune=False, min_leaf=1, evaluate=False)
    title = node(page, "All rows").locator(".title span")
    assert title.evaluate("each => each.scrollHeight <= each.clientHeight + 1")
    button(page, "Unfold all").click()
    expect(page.locator(".node")).to_have_count(59)
    predict(page, {names[0]: "2,4", names[1]: "0"})
    expect(page.locator(".result .answer strong")).to_have_text("2.5")
    expect(page.locator(".node")).to_have_count(59)

    page.get_by_label(names[1], exact=True).fill("1,000")
    expect(page.locator(".result")).to_be_empty()
    expect(page.locator(".node.lit")).to_have_count(0)
    button(page, "Predict").click()
    expect(page.get_by_role("alert")).to_contain_text("could be 1000 or 1.000")


def test_a_wide_tree_unfolds_as_an_outline(page, server):
    table = as_csv([("x", "y"), *((x, x + 0.5) for x in range(64))])
    open_model(page, server, table, algorithm="cart", prune=False, min_leaf=1, evaluate=False)
    button(page, "Unfold all").click()
    expect(page.locator(".tree")).to_have_attribute("data-layout", "outline")
    expect(node(page, "x ≤ 15.5")).to_be_in_viewport()
    button(page, "Reset").click()
    expect(page.locator(".tree")).to_have_attribute("data-layout", "diagram")


def test_an_ensemble_shows_contributions_and_any_of_its_trees(page, server):
    model = open_model(page, server, customers(), target="churn", algorithm="boosting", trees=5)
    predict(page, {"plan": "monthly", "age": "25"})
    expect(page.locator(".result tbody tr").first).to_contain_text(re.compile(r"[a-z]+ .*\+"))
    tested = sum(feature["required"] for feature in model["features"])
    expect(page.locator(".result .signed")).to_have_count(tested)
    with page.expect_response(re.compile(r"/node\?tree=3")):
        page.get_by_role("spinbutton", name="Tree").fill("3")
        page.keyboard.press("Enter")
    expected = server.http.get(f"/models/{model['id']}/export?format=rules&tree=3").text
    assert downloaded(page, "Download Rules") == expected


def test_a_model_of_the_first_release_opens(page, start_server, tmp_path):
    with closing(sqlite3.connect(tmp_path / "gaintree.db")) as database:
        database.executescript((ROOT / "tests/production/released/0.1.0/database.sql").read_text())
    server = start_server(api_key="secret")  # the database has keys of its own
    page.add_init_script("sessionStorage.setItem('gaintree.key', 'secret')")
    models = server.http.get("/models").json()["items"]
    page.goto(f"{server.url}/#/models")
    expect(page.locator(".models li")).to_have_count(len(models))
    for model in models:
        page.goto(f"{server.url}/#/models/{model['id']}")
        expect(page.locator(".model-heading")).to_contain_text(model["id"])
        expect(page.locator(".standing")).to_be_visible()
        predict(page, {})
        expect(page.locator(".reason")).to_contain_text(model["target"])
        assert not re.search("undefined|NaN|Infinity", page.locator("main").inner_text())


def test_a_large_tree_stays_small_in_the_document(page, server):
    draw = random.Random(0).randrange
    rows = [(draw(1000), draw(1000), f"class {draw(50)}") for _ in range(12_000)]
    trees = []
    page.on("request", lambda request: "/tree?" in request.url and trees.append(request.url))
    table = as_csv([("a", "b", "y"), *rows])
    model = open_model(page, server, table, algorithm="cart", prune=False)
    assert model["leaves"] > 10_000
    assert page.get_by_role("treeitem").count() < 20
    assert page.locator("*").count() < 2500

    predict(page, {"a": "500", "b": "500"})
    expect(page.locator(".node.leaf.lit")).to_be_in_viewport()
    assert page.get_by_role("treeitem").count() < 2 * page.locator(".node.lit").count() + 20
    page.locator(".leaves").get_by_role("button", name="Show").last.click()
    expect(page.locator(".leaf[aria-selected=true]")).to_be_in_viewport()
    assert all("depth=" in url for url in trees)


def test_thousands_of_branches_come_a_page_at_a_time(page, server):
    rows = [(f"shop {i % 2000:04}", "ab"[i % 2]) for i in range(4000)]
    table = as_csv([("shop", "y"), *rows])
    open_model(page, server, table, algorithm="id3", categorical="shop", evaluate=False)
    page.get_by_role("treeitem", name="1,990 more").click()
    expect(node(page, "shop = shop 0010")).to_be_attached()
    predict(page, {"shop": "shop 1500"})
    expect(node(page, "shop = shop 1500")).to_contain_class("lit")
    assert page.get_by_role("treeitem").count() < 20


def test_a_path_hundreds_deep(page, server):
    table = as_csv([("x", "y"), *((x + 0.5, "ab"[x % 2]) for x in range(400))])
    model = open_model(page, server, table, algorithm="cart", prune=False, evaluate=False)
    assert model["depth"] == 399
    predict(page, {"x": "399.5"})
    expect(page.locator(".node.lit")).to_have_count(400)
    expect(page.locator(".node.leaf.lit")).to_be_in_viewport()
    assert overlapping_nodes(page) == 0
    page.locator(".node.lit:not(.leaf)").last.click()
    expect(page.get_by_role("tabpanel", name="Node")).to_contain_text(
        "only for the first 200 splits"
    )
