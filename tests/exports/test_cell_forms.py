"""Periods, durations, t and f, and blanks by column: each export agrees, or gives no answer."""

import json

import pytest

from tests.exports.serving import DATABASES, SCRIPTS, Served, assert_same
from tests.support.models import to_csv

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")

DATES = [
    "01JAN2018", "5mar18", "31DEC99", "25MAR2024:07:30:00", "Jan-2018", "Sept 2019", "june, 2020",
    "01/2024", "2024-02", "2024/3", "2024年4月", "2024Q3", "Q4 2023", "2022H2", "2021m11",
    "2020-W01", "2021W53", "2024-03-25",
]  # fmt: skip
DURATIONS = [
    "2h 50m", "1d4h", "45 min", "1 hour and 5 minutes", "1.5h", "2h05", "-1h 30m", "0", "3M 0.25S",
    "02:51:00",
]  # fmt: skip


@pytest.fixture(scope="module", params=[DATES, DURATIONS], ids=["dates", "durations"])
def cut_everywhere(request, server):
    """A model with a class for each cell, and so a threshold on either side of it."""
    cells = request.param
    table = to_csv([["x", "y"], *([cell, f"c{n}"] for n, cell in enumerate(cells))])
    served = Served.train(server.http, table, algorithm="cart", prune=False)
    assert not served.model.features[0].has_labels
    assert served.model.tree.n_leaves >= len(cells) - 1  # some dates are the same day
    return served, [{"x": cell} for cell in cells]


def test_dates_and_durations_in_other_forms(cut_everywhere, engine, run):
    served, rows = cut_everywhere
    if engine == "pmml" and served.model.features[0].type == "time":
        return
    found = run(served, rows, {"x": "TEXT"})
    assert_same(rows, found, served.predict(rows), engine, may_refuse=engine not in SCRIPTS)
    assert found[-1]


@pytest.fixture(scope="module", params=[False, True], ids=["any case", "with case"])
def coded(request, server):
    rows = [
        [member, code, count, f"{member}{code}{count}"]
        for member in ("t", "f", "")
        for code in (1, 2, -9)
        for count in (0, -9)
    ]
    table = to_csv([["member", "code", "count", "y"], *rows, *[rows[0]] * 9])
    options = {"categorical": "code", "missing": json.dumps({"code": ["-9"], "count": ["0"]})}
    options |= {"algorithm": "cart", "prune": False, "case_sensitive": request.param}
    return Served.train(server.http, table, **options)


def test_letters_for_booleans_and_blanks_by_column(coded, engine, run):
    assert len(coded.model.required) == 3 and coded.model.features[0].is_boolean
    rows = [
        {"member": member, "code": code, "count": count}
        for member in ("t", "f", "T", True, "False", 1, None)
        for code, count in (("1", 0), ("-9", -9), ("-9.0", 0), ("0", -9))
    ]
    found = run(coded, rows, {"member": "TEXT", "code": "TEXT", "count": "INTEGER"})
    assert_same(rows, found, coded.predict(rows), engine)


@pytest.mark.parametrize("last", ["2025-01", "2025-01-01 07:30:00"], ids=["days", "moments"])
def test_months_and_quarters_get_an_answer(last, server, engine, run):
    months = [f"{year}-{month:02}" for year in (1999, 2010) for month in range(1, 13)]
    table = to_csv([["x", "y"], *([cell, f"c{n}"] for n, cell in enumerate([*months, last]))])
    served = Served.train(server.http, table, algorithm="cart", prune=False)
    assert served.model.features[0].type == "date" and served.model.tree.n_leaves == 25
    cells = [
        *months,
        last,
        " 2024-05 ",
        "2024Q1",
        "2024q2",
        "2024-Q3",
        "1999Q4",
        "2024-06-20",
        None,
    ]
    cells += [f"{year}{part}" for year in range(2000, 2014) for part in ("-01", "-12", "Q1")]
    rows = [{"x": cell} for cell in cells]
    assert_same(rows, run(served, rows, {"x": "TEXT"}), served.predict(rows), engine)
    if engine in (*DATABASES, "pmml"):
        no_periods = [{"x": cell} for cell in ("2024-13", "2024-00", "2024Q5", "1234-01")]
        assert run(served, no_periods, {"x": "TEXT"}) == [None] * 4
