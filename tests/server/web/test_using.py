"""Deciding with a model, taking it away, and keeping the list in order."""

import json
import re
import shlex

import httpx
from playwright.sync_api import expect

from gaintree.exports.drawing import CLASS_COLOURS, NUMBER_COLOUR
from tests.server.web.using import (
    TENNIS,
    as_file,
    button,
    customers,
    downloaded,
    node,
    open_model,
    predict,
    region,
    scored,
    train,
)


def test_a_cut_off_carries_into_the_form_files_and_exports(page, server):
    model = open_model(page, server, customers(), target="churn", max_leaves=3)
    predict(page, {"plan": "yearly", "age": "30"})
    expect(page.locator(".result .answer strong")).to_have_text("no")
    page.get_by_role("slider").press("End")
    positives = model["evaluation"]["per_class"]["yes"]["rows"]
    for text in ("Flagged400 · 100%", f"Caught{positives} · 100%", "Missed0 · 0%"):
        expect(region(page, "Cut-off")).to_contain_text(text)
    expect(page.locator(".result .answer strong")).to_have_text("yes")
    assert {row["prediction"] for row in scored(page, customers(20))} == {"yes"}
    assert "churn = no" not in downloaded(page, "Download Rules")
    expect(page.get_by_label("curl command")).to_contain_text("threshold=")
    button(page, "Back to the model's own").click()
    expect(page.locator(".result .answer strong")).to_have_text("no")


def test_odd_files_are_reported_when_scored_and_when_checked_for_drift(page, server):
    open_model(page, server, customers(), target="churn", max_leaves=3, evaluate=False)
    (example,) = json.loads(shlex.split(page.get_by_label("curl command").inner_text())[-1])["rows"]
    assert f",{example['age']}," in customers()
    other = customers().replace("monthly", "M").replace("yearly", "Ÿ")
    scored(page, other)
    warning = region(page, "Score a file").locator(".warning")
    expect(warning).to_contain_text(
        re.compile("400 rows had values never seen.*plan = [MŸ] and [MŸ]")
    )
    region(page, "Check for drift").locator("[type=file]").set_input_files(as_file(other))
    expect(region(page, "Check for drift")).to_contain_text("'plan' has shifted much")


def test_every_export_downloads(page, server):
    url = f"/models/{open_model(page, server)['id']}/export"
    for name in ("Text", "Rules", "DOT", "PMML", "JSON", "Python", "JavaScript", "ONNX"):
        with page.expect_download() as download:
            button(page, f"Download {name}").click()
        expected = server.http.get(url, params={"format": name.lower()}).content
        assert download.value.path().read_bytes() == expected
    page.get_by_label("Table", exact=True).fill("days")
    page.get_by_label("Database").select_option("mysql")
    wanted = {"format": "sql", "dialect": "mysql", "table": "days", "probabilities": True}
    assert downloaded(page, "Download SQL") == server.http.get(url, params=wanted).text


def test_a_picture_is_cut_to_a_depth_and_saved_as_svg_or_png(page, server):
    url = f"/models/{open_model(page, server)['id']}/export?format=svg&depth=1"
    button(page, "Picture").click()
    with page.expect_download() as download:
        button(page, "Save picture").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    button(page, "Picture").click()
    page.get_by_label("Depth").select_option("1")
    page.get_by_label("Format").select_option("svg")
    assert downloaded(page, "Save picture") == server.http.get(url).text


def test_drawings_have_the_colours_of_the_page(server):
    light = server.http.get("/static/css/base.css").text.partition("@media")[0]
    assert tuple(re.findall(r"--class-\d: (#\w+)", light)) == CLASS_COLOURS
    assert f"--accent: {NUMBER_COLOUR};" in light


def test_promote_roll_back_remove_rename_and_search(page, server):
    first = train(server, TENNIS, evaluate=False)
    server.http.put("/aliases/live", json={"model_id": first["id"]})
    second = open_model(page, server, evaluate=False, algorithm="c45")
    page.get_by_label("Alias", exact=True).fill("live")
    expect(button(page, "Roll back live")).to_be_visible()
    button(page, "Promote").click()
    button(page, "Move alias").click()
    expect(page.locator(".model-heading .badge")).to_have_text("live")
    assert server.http.get("/aliases/live").json()["model_id"] == second["id"]
    button(page, "Rename").click()
    page.get_by_label("Name", exact=True).fill("A needle")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="A needle")).to_be_visible()

    page.get_by_role("link", name="Models").click()
    page.get_by_label("Search").fill("needle")
    expect(page.locator(".models li")).to_have_text([re.compile(f"live.*C4.5.*{second['id']}")])
    button(page, "Roll back live").click()
    button(page, "Roll back").click()
    expect(region(page, "Aliases").get_by_role("link", name=first["id"])).to_be_visible()
    expect(page.locator(".models .badge")).to_have_count(0)
    button(page, "Remove live").click()
    button(page, "Remove alias").click()
    expect(button(page, "Remove live")).to_have_count(0)
    assert server.http.get("/aliases/live").status_code == 404


def test_the_list_pages_and_deletes_after_asking(page, server):
    oldest = train(server, TENNIS, name="the oldest here", evaluate=False)
    for _ in range(20):
        train(server, TENNIS, evaluate=False)
    page.goto(f"{server.url}/#/models")
    expect(page.locator(".models li")).to_have_count(20)
    button(page, "Show older models").click()
    url = f"{server.url}/models/{oldest['id']}"
    page.get_by_role("link", name="the oldest here").click()
    expect(node(page, "All rows")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("link", name="the oldest here")).to_be_in_viewport()

    button(page, "Delete the oldest here").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert httpx.get(url).status_code == 200
    button(page, "Delete the oldest here").click()
    button(page, "Delete model").click()
    expect(page.get_by_role("link", name="the oldest here")).to_have_count(0)
    assert httpx.get(url).status_code == 404


def test_an_export_can_be_imported(page, server):
    model = train(server, TENNIS)
    document = httpx.get(f"{server.url}/models/{model['id']}/export?format=json").text
    page.goto(f"{server.url}/#/models")
    with page.expect_file_chooser() as chooser:
        button(page, "Import a JSON export").click()
    chooser.value.set_files(as_file(document, "tennis.json"))
    expect(page.get_by_role("treeitem")).to_have_count(8)
    assert model["id"] not in page.url
