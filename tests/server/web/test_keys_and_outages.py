"""A server with keys, behind a proxy with a path prefix, which is sometimes away."""

import random
import re

from playwright.sync_api import expect

from tests.server.web.using import (
    TENNIS,
    as_csv,
    button,
    customers,
    downloaded,
    node,
    scored,
    train,
    upload,
)


def enter_key(page, key: str) -> None:
    page.get_by_role("dialog").get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def sign_in(page, proxy, key: str = "secret") -> None:
    page.goto(proxy.url)
    button(page, "API key").click()
    enter_key(page, key)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_whole_way_with_an_admin_key(page, proxy, expected_statuses):
    expected_statuses.add(401)
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(proxy.url)
    button(page, "Try the tennis example").click()
    button(page, "Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("This server needs a key. Make one")
    button(page, "Try again").click()
    enter_key(page, "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("not valid")
    enter_key(page, "secret")
    expect(button(page, "Key: admin")).to_be_visible()
    expect(page.get_by_text("14 rows · 5 columns")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    button(page, "Train").click()
    expect(node(page, "All rows")).to_be_visible()

    page.reload()
    assert "outlook" in downloaded(page, "Download Rules")
    page.get_by_label("Add a reason").check()
    rows = scored(page, TENNIS)
    assert [row["prediction"] for row in rows] == [row["play"] for row in rows]
    assert "because" in rows[0]["reason"]
    expect(page.get_by_label("curl command")).to_contain_text("$GAINTREE_API_KEY")
    expect(page.get_by_label("curl command")).to_contain_text(f"{proxy.url}models/")
    assert all(url.startswith((proxy.url, "blob:")) for url in urls)
    assert "secret" not in page.content() + "".join(urls)
    assert page.evaluate("localStorage.length") == 0


def test_a_key_that_may_only_predict_gets_the_form_and_no_dialog(page, proxy, expected_statuses):
    expected_statuses.add(401)
    made = proxy.server.run("keys", "create", "--scope", "predict")
    sign_in(page, proxy, made.stdout.strip())
    page.goto(f"{proxy.url}#/models/{train(proxy.server, TENNIS)['id']}")
    expect(page.get_by_text("exports and training need an admin key")).to_be_visible()
    button(page, "Key: predict").click()
    page.keyboard.press("Enter")
    page.get_by_label("outlook", exact=True).fill("overcast")
    button(page, "Predict").click()
    expect(page.locator(".answer strong")).to_have_text("yes")


def test_the_preview_and_the_list_recover_when_the_server_is_back(page, proxy, expected_statuses):
    expected_statuses.update({401, 502})
    train(proxy.server, TENNIS, name="still here")
    sign_in(page, proxy)
    for step, shown in (
        (lambda: upload(page, TENNIS), "14 rows · 5 columns"),
        (page.get_by_role("link", name="Models").click, "still here"),
    ):
        with proxy.server_away():
            step()
            expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        expect(page.get_by_text(shown)).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_a_job_is_followed_through_a_reload_and_an_outage(page, proxy, expected_statuses):
    expected_statuses.update({401, 502})
    draw = random.Random(0).random
    table = as_csv([("a", "b", "y"), *((draw(), draw(), draw()) for _ in range(30_000))])
    sign_in(page, proxy)
    upload(page, table, "slow.csv")
    page.get_by_label("Algorithm").select_option("boosting")
    page.get_by_text("Tree options").click()
    page.get_by_label("Trees", exact=True).fill("10000")
    page.get_by_label("Most leaves").fill("100")
    button(page, "Train").click()
    expect(page.locator(".job")).to_contain_text(re.compile("Training|Waiting"))
    page.reload()
    expect(page.locator(".job")).to_contain_text("slow")
    with proxy.server_away():
        expect(page.locator(".job")).to_contain_text("Waiting for the server")
    button(page, "Cancel").click()
    expect(page.get_by_text("Training is cancelled.")).to_be_visible()
    assert proxy.server.http.get("/jobs").json()["items"][0]["status"] == "cancelled"


def test_the_main_journey_in_firefox(firefox, proxy, tmp_path):
    table = tmp_path / "customers.csv"
    table.write_text(customers())
    firefox.open(proxy.url)
    firefox.click("API key")
    firefox.type("//dialog//input", "secret")
    firefox.click("Save key")
    firefox.click("Key: admin")
    firefox.click("Cancel")
    firefox.type("//input[@type='file']", str(table))
    firefox.click_at("//select[@name='target']/option[.='churn']")
    firefox.click("Train")
    firefox.click_at("//button[starts-with(., '2 leaves')]")
    firefox.find("//*[.='Most leaves: 2']")
    firefox.click_at("(//*[@role='treeitem'])[2]")
    firefox.find("//h2[starts-with(., 'Leaf')]")
    firefox.click_at("//*[@role='tab'][.='Predict']")
    firefox.type("//form[contains(@class, 'predict')]//input", "yearly")
    firefox.click_at("//form//button[.='Predict']")
    firefox.find("//*[@class='result']//strong[.='no']")
    firefox.type("//input[@type='range']", firefox.END)
    firefox.find("//*[@class='result']//strong[.='yes']")
    firefox.type("//section[h2='Score a file']//input[@type='file']", str(table))
    assert firefox.downloaded("customers-scored.csv").count(b"\n") == 401
    firefox.click("Picture")
    firefox.click("Save picture")
    assert firefox.downloaded("customers.png").startswith(b"\x89PNG")
    firefox.click("Compare")
    firefox.click("Show both")
    firefox.find("//tr[@class='differs'][th='Most leaves']")
    firefox.back()
    firefox.find("//*[@role='tree']")
