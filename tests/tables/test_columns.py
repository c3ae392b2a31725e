"""What a column is taken to be."""

import math

import pytest

from gaintree.errors import InvalidInputError
from gaintree.library.options import TrainOptions
from gaintree.library.training.pipeline import prepare
from gaintree.tables.reading import read_table
from tests.support.models import fit, limits, text, to_csv


def column(cells, separator=",", name="x", **options):
    """The feature that these cells make, and its values as they would be shown."""
    table = to_csv(
        [[name, "y"], *([cell, "pn"[n % 2]] for n, cell in enumerate(cells))], delimiter=separator
    )
    given = TrainOptions(algorithm="cart", **options)
    found = prepare(read_table(table, given.for_reading(), limits()), given, limits())
    (feature,) = found.features
    return feature.type, [None if math.isnan(v) else feature.show(v) for v in found.data.values[0]]


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1,5", "2,5"], ";", [1.5, 2.5]),
        (["1.234,5", "2.000"], ";", [1234.5, 2000]),
        (["1,234.5", "2,000"], ",", [1234.5, 2000]),
        (["1.234", "2.345"], ",", [1.234, 2.345]),
        (["0.697", "1.234"], ";", [0.697, 1.234]),
        (["1 234,5", "−2", "1'000"], ";", [1234.5, -2, 1000]),
        (["$1,200.50", "($40)", "7"], ",", [1200.5, -40, 7]),
        (["12.3%", "5 %", "0"], ",", [0.123, 0.05, 0]),
        (["１２", "+3", ".5", "1e3", "4-"], ",", [12, 3, 0.5, 1000, -4]),
        (["1", "?", "", "NA", "n/a", "NaN", "null", "#N/A", "2"], ",", [1, *[None] * 7, 2]),
        (["2.000"] * 300 + ["1.234,5"], ",", [2000] * 300 + [1234.5]),
        (["7"] * 300 + ["1.234", "0.5"], ";", [7] * 300 + [1.234, 0.5]),
        ([f"{n} kg" for n in range(2, 14)], ",", list(range(2, 14))),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, separator, values):
    assert column(cells, separator) == ("numeric", values)


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["1.234", "2.345"], ";"), (["1,234", "5"], ","), (["1,234", "5"], "\t")],
)
def test_a_file_that_could_be_read_either_way_needs_decimal(cells, separator):
    with pytest.raises(InvalidInputError, match=r"line 2.*decimal"):
        column(cells, separator)
    assert {column(cells, separator, decimal=mark)[1][0] for mark in ".,"} == {1.234, 1234}
    assert column(cells, separator, categorical=["x"]) == ("categorical", cells)


def test_another_column_can_settle_the_decimal_mark():
    assert text("a;b;y / 1.000;0,5;p / 3.000;0,5;n", algorithm="cart").startswith("a <= 2000")
    assert text("a;b;y / 1.000;0.5;p / 3.000;0.5;n", algorithm="cart").startswith("a <= 2:")


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "07", "7"],
        ["7", "8"] * 200 + ["007"],
        ["2", "3", "4", "5more"],
        ["2", "3", "4", "2"] * 30 + ["5more"] * 2,
        ["NA", "EU", "None"],
        ["9007199254740993", "9007199254740992"],
        ["1.2.10", "1.3.11"],
        ["12%", "13", "14%", "15"],
    ],
)
def test_codes_are_categories_as_written(cells):
    assert column(cells) == ("categorical", cells)


@pytest.mark.parametrize(("stray", "count"), [("12kg", 1), ("inf", 1), ("unknown", 30)])
def test_text_among_numbers_is_refused_with_its_place_and_the_ways_out(stray, count):
    cells = [str(n % 50) for n in range(100_000)]
    cells[70_000 : 70_000 + count] = [stray] * count
    with pytest.raises(
        InvalidInputError, match=rf"line 70002, column 'x'.*'{stray}'.*missing.*categorical"
    ):
        column(cells)
    assert column(cells, missing=[stray])[1][69_999:70_001] == [49, None]
    assert column(cells, categorical=["x"])[1][69_999:70_001] == ["49", stray]


def test_a_number_can_stand_for_unknown():
    assert column(["1", "-999", "-999.0", "2"], missing=["-999"])[1] == [1, None, None, 2]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-01", "2024-03-25"],
        ["01.03.2024", "25.03.2024"],
        ["3/1/2024", "3/25/2024"],
        ["1/3/24", "25/3/24"],
        ["2024/3/1", "2024年3月25日"],
        ["1 Mar 2024", "March 25, 2024"],
    ],
)
def test_dates_are_ordered_and_print_as_dates(cells):
    assert column(cells) == ("date", ["2024-03-01", "2024-03-25"])
    tree = text(to_csv([["day", "y"], [cells[0], "p"], [cells[1], "n"]]))
    assert tree == "day <= 2024-03-13: p (1)\nday > 2024-03-13: n (1)\n"


def test_times_are_brought_to_utc():
    cells = ["2024-03-01T12:00:00+05:30", "3/25/2024 1:05 PM", "2024-03-01 12:00:00.5 -0100"]
    assert column(cells)[1] == ["2024-03-01 06:30:00", "2024-03-25 13:05:00", "2024-03-01 13:00:00"]


def test_dates_whose_day_and_month_could_swap_need_date_order():
    cells = ["01/02/2024", "03/04/2024"]
    with pytest.raises(InvalidInputError, match="date_order"):
        column(cells)
    assert [column(cells, date_order=order)[1][0] for order in ("dmy", "mdy")] == [
        "2024-02-01",
        "2024-01-02",
    ]


def test_an_impossible_date_is_refused():
    with pytest.raises(InvalidInputError, match="'2024-02-30' is not a date"):
        column([f"2024-02-{day}" for day in range(10, 31)])


def test_spellings_merge_into_the_commonest():
    table = "c,y / Sunny,p / sunny,p /  sunny ,p / rain,n"
    model = fit(table)
    assert model.features[0].categories == ("rain", "sunny")
    assert any("'Sunny'" in note and "merged" in note for note in model.notes)
    assert len(fit(table, case_sensitive=True).features[0].categories) == 3
    assert column(["yes", "no", "No", "no"])[1] == ["yes", "no", "no", "no"]


@pytest.mark.parametrize("cells", [["a", "A", "b"], ["AA", "Aa", "aa", "b"]])
def test_short_codes_that_differ_in_case_need_case_sensitive(cells):
    with pytest.raises(InvalidInputError, match=r"'x'.*case_sensitive"):
        column(cells)
    assert column(cells, case_sensitive=True)[1] == cells
    assert len(set(column(cells, case_sensitive=False)[1])) == 2


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("CustomerId", [5, 90, 17, 4], "id"),
        ("order no.", [5, 90, 17, 4], "id"),
        ("", [0, 1, 2, 3], "row number"),
        ("n", [3, 1, 2, 4, 10, 9, 8, 7, 6, 5], "row number"),
        ("who", [f"person {n}" for n in range(12)], "names or ids"),
        ("remark", [f"this is what was said at {n}" for n in range(12)], "free text"),
        ("site", ["main"] * 4, "constant"),
        ("n", [1, 2, 3, 4], None),
        ("salary", [n * n + 1000 for n in range(40)], None),
        ("paid", [5, 90, 17, 4], None),
        ("id", [0.5, 1.5, 2.5, 3.5], None),
        ("id", [1, 2, 2, 3], None),
        ("day", [f"2024-01-{day}" for day in range(10, 30)], None),
        ("flag", ["x", "", "x", ""], None),
    ],
)
def test_only_columns_that_cannot_generalise_are_left_out(name, cells, reason):
    table = to_csv(
        [[name, "c", "y"], *([cell, "ab"[n % 2], "pn"[n % 3 % 2]] for n, cell in enumerate(cells))]
    )
    ignored = fit(table).ignored
    assert len(ignored) == bool(reason)
    if reason:
        assert reason in ignored[0]["reason"]
        assert fit(table, categorical=[ignored[0]["name"]]).ignored == ()


@pytest.mark.parametrize("cells", [range(1, 21), [f"name {n}" for n in range(20)]])
def test_the_only_feature_is_never_left_out_as_an_id(cells):
    assert (
        fit(to_csv([["id", "y"], *([cell, "pn"[n // 10]] for n, cell in enumerate(cells))])).ignored
        == ()
    )


def test_a_row_of_totals_is_left_out():
    table = "shop,sales,y / a,1,2.5 / b,2,3.5 / a,4,1.5"
    model = fit(f"{table} / Total,7,7.5 / ,,")
    assert "The totals in line 5 were left out." in model.notes
    assert text(f"{table} / Total,7,7.5") == text(table)
    assert fit("loss,y / partial,p / total,n").as_summary().rows == 2
