"""A model with ordered categories and `missing` by column, on the page."""

from playwright.sync_api import expect

from tests.server.web.using import as_csv, as_file, button, open_model

SIZES = ["small; or less", "usual", "big"]


def test_a_model_keeps_its_column_options_when_it_is_trained_again(page, server):
    rows = [(SIZES[n % 3], f"A{n % 4}", n % 5, "ab"[n % 3 == 2]) for n in range(40)]
    table = as_csv([("size", "grade", "age", "y"), *rows])
    first = open_model(
        page,
        server,
        table,
        algorithm="cart",
        ordered=["grade", '{"size": ["small; or less", "usual", "big"]}'],
        missing=["-9", '{"age": [0, "a;b"]}'],
        group="none",
    )
    expect(page.locator(".model-heading")).not_to_contain_text("[object")
    page.get_by_role("tab", name="Predict").click()
    page.locator("form.predict").get_by_label("size").focus()
    expect(page.locator("form.predict datalist option")).to_have_count(len(SIZES))

    button(page, "Change and train again").click()
    page.get_by_label("The table that").set_input_files(as_file(table))
    button(page, "Go on").click()
    expect(page.get_by_label("Type of size")).to_have_value("ordered")
    expect(page.get_by_text("the table has no")).to_have_count(0)
    page.get_by_label("Greatest depth").evaluate("field => field.closest('details').open = true")
    page.get_by_label("Greatest depth").fill("1")
    button(page, "Train").click()
    expect(page.locator(".model-heading")).to_contain_text("Greatest depth: 1")
    second = server.http.get(f"/models/{page.url.rpartition('/')[2]}").json()
    assert second["options"] == first["options"] | {"max_depth": 1}
