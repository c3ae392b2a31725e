"""The web page, used as a person uses it."""

import csv
import io
import json
import random
import re
import shlex

import httpx
import pytest
from playwright.sync_api import Locator, Page, expect

from tests.support.needs import EXAMPLES

TENNIS = (EXAMPLES / "tennis.csv").read_text()
PHONE = {"width": 375, "height": 740}


def as_csv(rows) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def as_file(text: str, name: str = "table.csv"):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def train(server, table: str, **options):
    reply = httpx.post(f"{server.url}/models", content=table, params=options, timeout=120)
    assert reply.status_code == 201, reply.text
    return reply.json()


def open_model(page: Page, server, table: str = TENNIS, **options):
    model = train(server, table, **options)
    page.goto(f"{server.url}/#/models/{model['id']}")
    expect(node(page, "All rows")).to_be_visible()
    return model


def upload(page: Page, table: str, name: str = "table.csv") -> None:
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files(as_file(table, name))


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def node(page: Page, condition: str) -> Locator:
    return page.get_by_role("treeitem", name=f"{condition},")


def predict(page: Page, row: dict[str, str]) -> None:
    page.get_by_role("tab", name="Predict").click()
    for column, value in row.items():
        page.get_by_label(column, exact=True).fill(value)
    button(page, "Predict").click()


def downloaded(page: Page, name: str) -> str:
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path().read_text()


def scored(page: Page, table: str) -> list[dict[str, str]]:
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file to score").click()
    with page.expect_download() as download:
        chooser.value.set_files(as_file(table))
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def overlapping_nodes(page: Page) -> int:
    return page.locator(".node").evaluate_all(
        """nodes => {
            const boxes = nodes.map(node => node.getBoundingClientRect());
            const meet = (a, b) =>
                a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
            return boxes.filter(a => boxes.some(b => a !== b && meet(a, b))).length;
        }"""
    )


def test_the_page_forbids_inline_code_and_framing(server):
    policy = httpx.get(server.url).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_from_upload_to_tree_to_prediction(page, server):
    page.goto(server.url)
    upload(page, TENNIS, "tennis.csv")
    expect(page.get_by_text("14 rows · 5 columns")).to_be_visible()
    expect(page.get_by_label("Column to predict")).to_have_value("play")
    expect(page.get_by_label("Type of outlook")).to_contain_text("Category")
    button(page, "Train").click()

    expect(page.get_by_role("treeitem")).to_have_count(8)
    assert overlapping_nodes(page) == 0
    working = page.get_by_role("tabpanel", name="Working")
    expect(working).to_contain_text("− 9/14 log₂ 9/14 − 5/14 log₂ 5/14 = 0.940 bits")
    expect(working).to_contain_text("outlook wins with the greatest information gain: 0.247")
    node(page, "outlook = sunny").click()
    expect(working).to_contain_text("humidity wins with the greatest information gain: 0.971")
    expect(working.get_by_role("row", name="temperature")).to_contain_text("0.571")
    expect(page.get_by_role("region", name="Accuracy")).to_contain_text("64.3%")
    expect(page.get_by_role("region", name="Confusion matrix")).to_be_visible()

    predict(page, {"outlook": "sunny", "humidity": "high", "wind": "weak"})
    expect(page.locator(".reason")).to_contain_text("because outlook = sunny and humidity = high")
    expect(page.locator(".node.lit")).to_have_count(3)
    expect(node(page, "humidity = high")).to_contain_class("lit")


def test_a_blended_row_lights_each_branch_with_its_weight(page, server):
    open_model(page, server)
    predict(page, {"humidity": "high", "wind": "weak"})
    expect(node(page, "outlook = overcast")).to_have_attribute("data-weight", "29%")
    expect(page.locator(".node.leaf.lit")).to_have_count(3)
    button(page, "Clear").click()
    expect(page.locator(".node.lit")).to_have_count(0)


@pytest.mark.parametrize(
    ("options", "texts"),
    [
        ({"algorithm": "c45"}, ["outlook wins with the greatest gain ratio, 0.156"]),
        ({"algorithm": "cart"}, ["1 − (9/14)² − (5/14)² = 0.459", "drop in Gini impurity: 0.102"]),
        ({"class_weight": "balanced"}, ["− 7/14 log₂ 7/14 − 7/14 log₂ 7/14 = 1.000 bits"]),
    ],
)
def test_the_working_follows_the_algorithm(page, server, options, texts):
    open_model(page, server, **options)
    for text in texts:
        expect(page.locator(".working")).to_contain_text(text)
    expect(page.locator(".working")).not_to_contain_text("Its gain counts as")


def test_a_regression_tree(page, server):
    table = as_csv([("x", "y"), *((x % 10, 1.5 if x % 10 < 5 else 3.5) for x in range(40))])
    open_model(page, server, table, algorithm="cart")
    expect(page.locator(".working")).to_contain_text("1/40 Σ (y − 2.5)² = 1")
    expect(page.get_by_role("region", name="R² on unseen rows")).to_be_visible()
    predict(page, {"x": "7"})
    expect(page.locator(".answer strong")).to_have_text("3.5")


def test_options_settle_a_file_and_reach_the_model(page, server):
    days = [(f"{day % 9 + 1:02}/02/2024", day % 2, "ab"[day % 9 < 4]) for day in range(18)]
    page.goto(server.url)
    upload(page, as_csv([("day", "noise", "kind"), *days]))
    expect(page.get_by_role("alert")).to_contain_text("date_order")
    page.get_by_label("Date order").select_option("dmy")
    expect(page.get_by_label("Type of day")).to_contain_text("Date")
    page.get_by_label("Type of noise").select_option("ignore")
    expect(page.get_by_text("noise is left out")).to_be_visible()
    button(page, "Train").click()
    expect(node(page, "day ≤ 2024-02-04")).to_be_visible()
    expect(page.get_by_role("region", name="Notes")).to_contain_text("noise")


def test_refusals_are_shown(page, server, expected_statuses):
    expected_statuses.update({404, 422})
    page.goto(server.url)
    upload(page, "")
    expect(page.get_by_role("alert")).not_to_be_empty()
    expect(page.get_by_label("Separator")).to_be_visible()
    page.goto(f"{server.url}/#/models/absent")
    expect(page.get_by_role("alert")).to_contain_text("absent")


def test_a_job_shows_its_progress_and_can_be_cancelled(page, server):
    """The job is a stand-in, since a real one would end before the click."""

    def job(route):
        status = "cancelled" if route.request.method == "DELETE" else "running"
        route.fulfill(json={"id": "j", "status": status, "progress": 0.4, "model_id": None})

    page.route(re.compile("/jobs"), job)
    page.goto(server.url)
    button(page, "Try the tennis example").click()
    button(page, "Train").click()
    expect(page.get_by_text("Training: 40%")).to_be_visible()
    button(page, "Cancel").click()
    expect(page.get_by_text("Training is cancelled.")).to_be_visible()
    expect(button(page, "Train")).to_be_focused()


def test_hostile_texts_stay_text(page, server):
    column, markup, sql = 'a<b&"c"', "<img src=x onerror=alert(1)>", "'); DROP TABLE t;--"
    rows = [(sql, "R&D"), (markup, markup), ("100%", "__proto__")] * 4
    page.goto(server.url)
    upload(page, as_csv([(column, "y"), *rows]), f"{markup}.csv")
    expect(page.get_by_role("cell", name=markup).first).to_be_visible()
    assert page.locator("main img").count() == 0
    button(page, "Train").click()

    expect(node(page, "All rows").locator(".title")).to_have_text(column)
    expect(page.locator(".leaf .title")).to_have_text(["R&D", "__proto__", markup])
    predict(page, {column: sql})
    expect(page.locator(".answer strong")).to_have_text("R&D")
    assert page.locator("main img").count() == 0
    command = shlex.split(page.get_by_label("curl command").inner_text())
    assert json.loads(command[-1]) == {"rows": [{column: sql}]}

    page.get_by_role("link", name="Models").click()
    expect(page.get_by_role("link", name=markup).first).to_be_visible()
    assert page.locator("main img").count() == 0


def test_by_keyboard_alone(page, server):
    def tab_to(control: Locator) -> None:
        expect(control).to_be_visible()
        for _ in range(20):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                assert control.evaluate("c => getComputedStyle(c).outlineStyle") != "none"
                return
        pytest.fail(f"Tab never reaches {control}")

    page.goto(server.url)
    tab_to(button(page, "Try the tennis example"))
    page.keyboard.press("Enter")
    tab_to(button(page, "Train"))
    page.keyboard.press("Enter")
    tab_to(node(page, "All rows"))

    rain = node(page, "outlook = rain")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowLeft")
    expect(rain).to_have_attribute("aria-expanded", "false")
    expect(page.get_by_role("treeitem")).to_have_count(6)
    page.keyboard.press("ArrowRight")
    expect(rain).to_have_attribute("aria-expanded", "true")
    expect(rain).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Split on wind")).to_be_visible()

    tab_to(page.get_by_role("tab", name="Working"))
    page.keyboard.press("ArrowRight")
    tab_to(page.get_by_label("outlook", exact=True))
    page.keyboard.type("overcast\n")
    expect(page.locator(".answer strong")).to_have_text("yes")


def test_a_phone_never_scrolls_sideways(page, server):
    def assert_fits() -> None:
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    long = "a_very_long_name_without_any_break_" * 3
    rows = [(f"{long}{i % 6}", i % 5, f"{long}{i % 6}") for i in range(24)]
    page.set_viewport_size(PHONE)
    page.goto(server.url)
    assert_fits()
    upload(page, as_csv([(long, "b", f"{long}y"), *rows]), f"{long}.csv")
    expect(page.get_by_role("heading", name="First rows")).to_be_visible()
    assert_fits()
    button(page, "Train").click()
    expect(page.get_by_role("treeitem")).to_have_count(7)
    assert_fits()
    predict(page, {})
    expect(page.locator(".node.lit")).to_have_count(7)
    assert overlapping_nodes(page) == 0
    assert_fits()
    page.get_by_role("link", name="Models").click()
    expect(page.get_by_role("link", name=long).first).to_be_visible()
    assert_fits()


def test_every_export_downloads(page, server):
    model = open_model(page, server)
    url = f"{server.url}/models/{model['id']}/export"
    for name in ("Text", "Rules", "SVG", "DOT", "PMML", "JSON"):
        expected = httpx.get(url, params={"format": name.lower()}).text
        assert downloaded(page, f"Download {name}") == expected
    page.get_by_label("Table", exact=True).fill("days")
    for dialect in ("sqlite", "postgresql", "mysql", "mssql"):
        page.get_by_label("Database").select_option(dialect)
        expected = httpx.get(url, params={"format": "sql", "dialect": dialect, "table": "days"})
        assert downloaded(page, "Download SQL") == expected.text


def test_an_export_can_be_imported(page, server):
    model = train(server, TENNIS)
    document = httpx.get(f"{server.url}/models/{model['id']}/export?format=json").text
    page.goto(f"{server.url}/#/models")
    with page.expect_file_chooser() as chooser:
        button(page, "Import a JSON export").click()
    chooser.value.set_files(as_file(document, "tennis.json"))
    expect(page.get_by_role("treeitem")).to_have_count(8)
    assert model["id"] not in page.url


def test_a_file_can_be_dropped(page, server):
    page.goto(server.url)
    dragged = page.evaluate_handle(
        """text => {
            const dragged = new DataTransfer();
            dragged.items.add(new File([text], "dropped.csv"));
            return dragged;
        }""",
        TENNIS,
    )
    page.get_by_text("Drop a table here").dispatch_event("drop", {"dataTransfer": dragged})
    expect(page.get_by_text("14 rows · 5 columns")).to_be_visible()


def test_a_key_that_is_refused_the_tree_can_still_predict(page, server, expected_statuses):
    expected_statuses.add(403)
    refusal = {"detail": "This key may only predict."}
    page.route(re.compile(r"/tree\?"), lambda route: route.fulfill(status=403, json=refusal))
    page.goto(f"{server.url}/#/models/{train(server, TENNIS)['id']}")
    button(page, "Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("may only predict")
    predict(page, {"outlook": "overcast"})
    expect(page.locator(".answer strong")).to_have_text("yes")


def test_a_server_with_a_key(page, start_server, expected_statuses):
    expected_statuses.add(401)
    server, urls = start_server(api_key="secret"), []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(server.url)
    button(page, "Try the tennis example").click()
    for key, why in (("wrong", "needs a key"), ("secret", "not valid")):
        expect(page.get_by_role("dialog")).to_contain_text(why)
        page.get_by_role("dialog").get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
    button(page, "Train").click()
    expect(node(page, "All rows")).to_be_visible()

    page.reload()
    assert "outlook" in downloaded(page, "Download Rules")
    page.get_by_label("Add a reason").check()
    rows = scored(page, TENNIS)
    assert [row["prediction"] for row in rows] == [row["play"] for row in rows]
    assert "because" in rows[0]["reason"]
    expect(page.get_by_label("curl command")).to_contain_text("$GAINTREE_API_KEY")
    assert "secret" not in page.content() + "".join(urls)
    assert page.evaluate("localStorage.length") == 0


def test_the_list_pages_and_deletes_after_asking(page, server):
    oldest = train(server, TENNIS, name="the oldest here", evaluate=False)
    for _ in range(20):
        train(server, TENNIS, evaluate=False)
    page.goto(f"{server.url}/#/models")
    expect(page.locator(".models li")).to_have_count(20)
    button(page, "Show older models").click()
    url = f"{server.url}/models/{oldest['id']}"

    button(page, "Delete the oldest here").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert httpx.get(url).status_code == 200
    button(page, "Delete the oldest here").click()
    button(page, "Delete model").click()
    expect(page.get_by_role("link", name="the oldest here")).to_have_count(0)
    assert httpx.get(url).status_code == 404


def test_a_large_tree_stays_small_in_the_document(page, server):
    draw = random.Random(0).randrange
    rows = [(draw(1000), draw(1000), f"class {draw(50)}") for _ in range(12_000)]
    trees = []
    page.on("request", lambda request: "/tree?" in request.url and trees.append(request.url))
    table = as_csv([("a", "b", "y"), *rows])
    model = open_model(page, server, table, algorithm="cart", prune=False)
    assert model["leaves"] > 10_000
    assert page.get_by_role("treeitem").count() < 20
    assert page.locator("*").count() < 1500

    predict(page, {"a": "500", "b": "500"})
    expect(page.locator(".node.leaf.lit")).to_be_in_viewport()
    assert page.get_by_role("treeitem").count() == 2 * page.locator(".node.lit").count() - 1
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
    expect(page.locator(".working")).to_contain_text("only for the first 200 splits")


def test_the_api_docs_work_offline_and_upload_a_file(page, server):
    page.goto(f"{server.url}/docs#/Models/train")
    operation = page.locator("#operations-Models-train")
    operation.get_by_role("button", name="Try it out").click()
    status = operation.locator(".live-responses-table tbody .response-col_status")
    for kind in ("application/json", "multipart/form-data"):
        operation.get_by_label("Request content type").select_option(kind)
        if kind != "application/json":
            expect(status).to_have_count(0)
            operation.locator("input[type=file]").set_input_files(EXAMPLES / "tennis.csv")
        operation.get_by_role("button", name="Execute").click()
        expect(status).to_have_text("201")
