"""From a table to a model, and round again."""

import io
import re

import openpyxl
from playwright.sync_api import expect

from gaintree.domain.learners import LEARNERS
from tests.server.web.using import (
    TENNIS,
    as_csv,
    as_file,
    button,
    customers,
    node,
    open_model,
    upload,
)


def test_options_settle_a_file_and_reach_the_model(page, server):
    days = [(f"{day % 9 + 1:02}/02/2024", day % 2, "ab"[day % 9 < 4]) for day in range(18)]
    page.goto(server.url)
    upload(page, as_csv([("day", "noise", "kind"), *days]))
    expect(page.get_by_role("alert")).to_contain_text("Set “Date order” to day first")
    expect(page.get_by_label("Date order")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Date order").select_option("dmy")
    expect(page.get_by_label("Type of day")).to_contain_text("Date")
    page.get_by_label("Type of noise").select_option("ignore")
    expect(page.get_by_text("noise is left out")).to_be_visible()
    button(page, "Train").click()
    expect(node(page, "day ≤ 2024-02-04")).to_be_visible()
    expect(page.get_by_role("region", name="Notes")).to_contain_text("noise")


def test_every_algorithm_is_offered_with_the_options_that_it_takes(page, server):
    page.goto(server.url)
    upload(page, customers())
    page.get_by_text("Tree options").click()
    menu = page.get_by_label("Algorithm")
    offered = menu.evaluate("menu => [...menu.options].map(option => option.value)")
    assert sorted(offered) == sorted(LEARNERS)
    for name, learner in LEARNERS.items():
        menu.select_option(name)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        expect(page.get_by_label("Greatest depth")).to_be_visible()
        for option in ("prune", "max_leaves", "trees", "learning_rate", "cut_penalty"):
            field = page.locator(f"[name={option}]")
            expect(field).to_be_visible(visible=option in learner.options)
        effect = page.get_by_label("Effect of age")
        expect(effect).to_be_visible(visible="increasing" in learner.options)


def test_refusals_are_shown(page, server, expected_statuses):
    expected_statuses.update({404, 422})
    page.goto(server.url)
    upload(page, "")
    expect(page.get_by_role("alert")).not_to_be_empty()
    expect(page.get_by_label("Separator")).to_be_visible()
    page.goto(f"{server.url}/#/models/absent")
    expect(page.get_by_role("alert")).to_have_text("There is no model or alias 'absent'.")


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
    page.get_by_text("Drop or paste a table here").dispatch_event("drop", {"dataTransfer": dragged})
    expect(page.get_by_text("14 rows · 5 columns")).to_be_visible()


def test_choices_outlast_other_file_options_and_other_views(page, server):
    page.goto(server.url)
    upload(page, customers())
    target, spend = page.get_by_label("Column to predict"), page.get_by_label("Type of spend")
    target.select_option("churn")
    spend.select_option("ignore")
    page.get_by_label("Effect of age").select_option("decreasing")
    page.get_by_text("File options").click()
    page.get_by_label("Separator").select_option(";")
    expect(page.locator("form .warning")).to_contain_text("has no churn, spend and age")
    page.get_by_label("Separator").select_option(",")
    expect(spend).to_have_value("ignore")
    with page.expect_response(re.compile("/preview.*encoding=cp1252")):
        page.get_by_label("Encoding").fill("cp1252")
        page.keyboard.press("Enter")
    expect(page.locator(".job")).to_have_count(0)
    page.get_by_role("link", name="Models").click()
    page.get_by_role("link", name="Set-up").click()
    button(page, "Train").click()

    heading = page.locator(".model-heading")
    for text in ("Predicts churn", "Leave out: spend", "Only lowers: age", "Encoding: cp1252"):
        expect(heading).to_contain_text(text)
    page.go_back()
    expect(target).to_have_value("churn")
    page.get_by_role("link", name="New tree").click()
    expect(page.get_by_text("Drop or paste a table here")).to_be_visible()


def test_train_again_at_another_size_and_compare(page, server):
    page.goto(server.url)
    upload(page, customers().replace("churn", "left"))
    page.get_by_label("Column to predict").select_option("left")
    button(page, "Train").click()
    page.get_by_role("button", name=re.compile("^2 leaves")).click()
    expect(page.locator(".model-heading")).to_contain_text("Most leaves: 2")
    expect(page.locator(".node")).to_have_count(3)
    page.get_by_role("button", name="Boosting").click()
    expect(page.locator(".model-heading")).to_contain_text("Boosting classification")
    button(page, "Compare").click()
    button(page, "Show both").click()
    expect(page.locator(".differs", has_text="Algorithm")).to_have_text("AlgorithmAutoBoosting")
    expect(page.locator(".differs", has_text="Most leaves")).to_be_visible()
    expect(page.get_by_role("row", name="AUC").first).to_be_visible()


def test_without_its_table_a_model_asks_for_it_and_keeps_its_options(page, server):
    table = as_csv([("w", "x", "y"), *((1 + x % 3, x % 7, "ab"[x % 7 < 3]) for x in range(40))])
    options = {"algorithm": "cart", "weight": "w", "class_weight": "a:3", "separator": ","}
    first = open_model(page, server, table, **options)
    button(page, "Change and train again").click()
    page.get_by_label("The table that").set_input_files(as_file(table))
    button(page, "Go on").click()
    page.get_by_label("Greatest depth").evaluate("field => field.closest('details').open = true")
    page.get_by_label("Greatest depth").fill("1")
    button(page, "Train").click()
    expect(page.locator(".model-heading")).to_contain_text("Greatest depth: 1")
    second = server.http.get(f"/models/{page.url.rpartition('/')[2]}").json()
    assert second["options"] == first["options"] | {"max_depth": 1}


def test_a_sheet_is_picked_from_a_list(page, server, expected_statuses):
    expected_statuses.add(422)
    data, workbook = io.BytesIO(), openpyxl.Workbook(write_only=True)
    for name, rows in (("May", 3), ("June", 5)):
        sheet = workbook.create_sheet(name)
        for row in [("x", "y"), *((x, "ab"[x % 2]) for x in range(rows))]:
            sheet.append(row)
    workbook.save(data)
    page.goto(server.url)
    upload(page, data.getvalue(), "months.xlsx")
    menu = page.get_by_label("Sheet")
    expect(menu).to_have_attribute("aria-invalid", "true")
    menu.select_option("June")
    expect(page.get_by_text("5 rows · 2 columns · XLSX · June")).to_be_visible()
    expect(menu.locator("option")).to_have_text(["Automatic", "May", "June"])
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_table_can_be_pasted_or_typed(page, server):
    page.goto(server.url)
    expect(button(page, "Type or paste")).to_be_visible()
    page.evaluate(
        """text => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            document.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
        }""",
        TENNIS.replace(",", "\t"),
    )
    expect(page.get_by_text("14 rows · 5 columns")).to_be_visible()
    page.get_by_role("link", name="New tree").click()
    button(page, "Type or paste").click()
    page.get_by_label("Table", exact=True).fill("x,y\n1,a\n2,b")
    button(page, "Use this table").click()
    expect(page.get_by_text("2 rows · 2 columns")).to_be_visible()


def test_a_wrong_field_that_is_folded_away_is_shown_and_marked(page, server):
    page.goto(server.url)
    button(page, "Try the tennis example").click()
    page.get_by_text("Tree options").click()
    page.get_by_label("Most leaves").fill("0")
    page.get_by_text("Tree options").click()
    button(page, "Train").click()
    expect(page.get_by_label("Most leaves")).to_be_focused()
    expect(page.get_by_label("Most leaves")).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("alert")).to_contain_text("Most leaves")
