"""axe finds nothing serious on any view."""

import os

import pytest
from playwright.sync_api import Locator, expect

from tests.server.web.using import (
    PHONE,
    button,
    customers,
    predict,
    train,
    upload,
)
from tests.support.needs import ROOT

AXE = ROOT / ".axe/node_modules/axe-core/axe.min.js"


@pytest.fixture
def check(page):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is not installed")
    page.add_init_script(path=AXE)

    def check(shown: Locator) -> None:
        expect(shown).to_be_visible()
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        assert [
            (each["id"], [(at["html"], at["failureSummary"]) for at in each["nodes"][:3]])
            for each in found
            if each["impact"] in ("serious", "critical")
        ] == []

    return check


@pytest.mark.parametrize(("scheme", "is_phone"), [("light", False), ("dark", True)])
def test_every_view(page, server, check, scheme, is_phone):
    page.emulate_media(color_scheme=scheme)
    if is_phone:
        page.set_viewport_size(PHONE)
    other = train(server, customers(), target="spend", algorithm="forest", trees=5)
    page.goto(server.url)
    check(button(page, "Choose a file"))
    upload(page, customers())
    page.get_by_label("Column to predict").select_option("churn")
    for summary in page.locator("summary").all():
        summary.click()
    check(page.get_by_label("Effect of spend"))
    button(page, "Train").click()
    predict(page, {"plan": "weekly"})
    page.get_by_role("slider").press("End")
    check(page.locator(".reason"))
    page.get_by_role("tab", name="Node").click()
    page.get_by_text("Show the working").click()
    check(page.locator(".verdict"))
    button(page, "Picture").click()
    check(page.get_by_role("dialog"))
    page.keyboard.press("Escape")
    page.goto(f"{server.url}/#/models/{other['id']}")
    expect(page.locator(".picker")).to_be_visible()
    predict(page, {})
    check(page.locator(".reason"))
    page.get_by_role("link", name="Models").click()
    for at in (0, 1):
        page.locator(".models").get_by_role("checkbox").nth(at).check()
    check(button(page, "Compare"))
    button(page, "Compare").click()
    check(page.locator(".comparison"))
