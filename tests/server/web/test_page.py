"""The web page, used as a person uses it."""

import json
import shlex

import httpx
import pytest
from playwright.sync_api import Locator, expect

from tests.server.web.using import (
    PHONE,
    TENNIS,
    as_csv,
    button,
    node,
    open_model,
    overlapping_nodes,
    predict,
    upload,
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
    working = page.get_by_role("tabpanel", name="Node")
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
    panel = page.get_by_role("tabpanel", name="Node")
    for text in texts:
        expect(panel).to_contain_text(text)
    expect(panel).not_to_contain_text("differs")
    expect(page.locator(".verdict")).to_be_visible(visible=options.get("algorithm") != "cart")


def test_a_regression_tree(page, server):
    table = as_csv([("x", "y"), *((x % 10, 1.5 if x % 10 < 5 else 3.5) for x in range(40))])
    open_model(page, server, table, algorithm="cart")
    expect(page.get_by_role("tabpanel", name="Node")).to_contain_text("1/40 Σ (y − 2.5)² = 1")
    expect(page.get_by_role("region", name="R² on unseen rows")).to_be_visible()
    predict(page, {"x": "7"})
    expect(page.locator(".result .answer strong")).to_have_text("3.5")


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
    expect(page.locator(".result .answer strong")).to_have_text("R&D")
    assert page.locator("main img").count() == 0
    command = shlex.split(page.get_by_label("curl command").inner_text())
    assert json.loads(command[-1]) == {"rows": [{column: sql}]}

    page.get_by_role("link", name="Models").click()
    expect(page.get_by_role("link", name=markup).first).to_be_visible()
    assert page.locator("main img").count() == 0


def test_by_keyboard_alone(page, server):
    def tab_to(control: Locator) -> None:
        expect(control).to_be_visible()
        for _ in range(30):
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

    tab_to(page.get_by_role("tab", name="Node"))
    page.keyboard.press("ArrowRight")
    tab_to(page.get_by_label("outlook", exact=True))
    page.keyboard.type("overcast\n")
    expect(page.locator(".result .answer strong")).to_have_text("yes")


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
    predict(page, {long: f"{long}5"})
    button(page, "Show the path in the tree").click()
    expect(page.locator(".leaf.lit")).to_be_in_viewport()
    assert overlapping_nodes(page) == 0
    assert_fits()
    page.get_by_role("link", name="Models").click()
    expect(page.get_by_role("link", name=long).first).to_be_visible()
    assert_fits()
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    expect(button(page, "API key")).to_be_in_viewport(ratio=1)
