"""Tables to train on, and the steps that a person takes on the page."""

import csv
import io
import random

from playwright.sync_api import Locator, Page, expect

from tests.support.needs import EXAMPLES

TENNIS = (EXAMPLES / "tennis.csv").read_text()
PHONE = {"width": 375, "height": 740}


def as_csv(rows) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def customers(rows: int = 400) -> str:
    """A rare class that is not the last column, and ages of which some are unknown."""
    chance, table = random.Random(0), [("customer", "churn", "plan", "age", "spend")]
    for at in range(rows):
        plan, age = chance.choice(["monthly", "yearly"]), chance.randrange(18, 80)
        risk = 0.02 if plan == "yearly" else 0.7 if age < 40 else 0.15
        churn = "yes" if chance.random() < risk else "no"
        table.append((f"c{at}", churn, plan, age if at % 10 else "", chance.randrange(200) / 2))
    return as_csv(table)


def as_file(text: str | bytes, name: str = "table.csv"):
    data = text.encode() if isinstance(text, str) else text
    return {"name": name, "mimeType": "text/csv", "buffer": data}


def train(server, table: str, **options):
    reply = server.http.post("/models", content=table, params=options)
    assert reply.status_code == 201, reply.text
    return reply.json()


def open_model(page: Page, server, table: str = TENNIS, **options):
    model = train(server, table, **options)
    page.goto(f"{server.url}/#/models/{model['id']}")
    expect(node(page, "All rows")).to_be_visible()
    return model


def upload(page: Page, table: str | bytes, name: str = "table.csv") -> None:
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files(as_file(table, name))


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def region(page: Page, name: str) -> Locator:
    return page.get_by_role("region", name=name, exact=True)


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
