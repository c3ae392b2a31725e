"""/docs, as a new user meets it."""

import json

from playwright.sync_api import expect

from tests.support.needs import EXAMPLES


def opened(page, name):
    operation = page.locator(f"#operations-{name}")
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    return operation


def choose(operation, file):
    operation.get_by_label("Request content type").select_option("multipart/form-data")
    operation.locator("input[type=file]").set_input_files(file)


def executed(operation):
    with operation.page.expect_response(lambda reply: reply.request.method == "POST") as caught:
        operation.get_by_role("button", name="Execute").click()
    assert caught.value.ok, caught.value.text()
    return caught.value.json()


def test_examples_and_ones_own_files_are_tried_without_getting_in_each_others_way(
    page, server, tmp_path
):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{server.url}/docs")
    train = opened(page, "Models-train")
    execute = train.get_by_role("button", name="Execute")
    assert execute.bounding_box()["y"] - train.bounding_box()["y"] < 800
    example = executed(train)

    own = tmp_path / "fish.tsv"
    own.write_text((EXAMPLES / "fish.csv").read_text().replace(",", "\t"))
    choose(train, own)
    train.get_by_label("more options").check()
    separator = train.get_by_placeholder("separator")
    separator.fill("tab")
    separator.blur()  # Swagger UI then takes the value at once, without its usual delay
    summary = executed(train)
    assert (summary["name"], summary["options"]["separator"]) == (None, "\t")

    train.get_by_label("Request content type").select_option("application/json")
    expect(train.locator("textarea.body-param__text")).to_contain_text('"name": "example"')
    assert json.loads(train.locator("textarea.body-param__text").input_value())["rows"]
    assert executed(opened(page, "Predictions-predict"))["model_id"] == example["id"]

    export = tmp_path / "model.json"
    export.write_bytes(server.http.get(f"/models/{summary['id']}/export?format=json").content)
    importing = opened(page, "Models-import_model")
    choose(importing, export)
    assert executed(importing)["target"] == summary["target"]

    page.get_by_role("link", name="Back to Gaintree").click()
    expect(page).to_have_url(f"{server.url}/")
