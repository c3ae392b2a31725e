import gzip
import io
import json
import tracemalloc

import openpyxl
import polars as pl
import pytest

from gaintree.errors import InvalidInputError, TooLargeError
from gaintree.exports.text import as_text
from tests.support.models import TENNIS, answers, fit, limits, text, to_csv
from tests.support.needs import DATA, needs_data
from tests.tables.making.savings import CLEAN, HEADER, ROWS, SAVINGS, parquet, workbook, zipped


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_gives_the_same_tree_and_predictions(saving):
    clean, other = (fit(table, algorithm="cart", prune=False) for table in (CLEAN, SAVINGS[saving]))
    assert [f.type for f in other.features] == [
        "categorical",
        "numeric",
        "date",
        "boolean",
        "numeric",
    ]
    assert len(clean.required) >= 4
    assert as_text(other) == as_text(clean)
    truth = [row[-1] for row in ROWS]
    assert answers(clean, SAVINGS[saving]) == answers(other, CLEAN) == truth


def test_chinese_in_gb18030_is_read():
    table = "天气,湿度,打球 / 晴朗,湿润,否 / 多云,正常,是 / 下雨,正常,是 / 晴朗,正常,是".replace(
        " / ", "\n"
    )
    assert text(table.encode("gb18030")) == text(table.encode())


@pytest.mark.parametrize("word", ["año", "£10", "Ørsted", "São Paulo", "crème brûlée"])
def test_one_western_letter_is_enough_for_windows_1252(word):
    model = fit(f"c,y\n{word},p\nother,n\n".encode("cp1252"))
    assert word in model.features[0].categories
    assert "cp1252" in model.notes[0]


def test_the_reply_says_how_the_file_was_read():
    table = "Report\n\nc;y\nsunny;p\nSunny;p\nsunny;p\nrain;n\nrain;\n".encode("utf-16")
    reading = fit(gzip.compress(table)).reading
    assert reading == {
        **{"format": "csv", "compression": "gzip", "encoding": "utf-16", "separator": ";"},
        **{"lines_skipped": 2, "rows_dropped": 1, "spellings_merged": 1},
    }


@pytest.mark.parametrize("cell", ["a,a", "O'Brien", '5" disk', "two\nlines", "#1", "NA", "None"])
@pytest.mark.parametrize("first", ["x^2", "c"])
def test_cells_and_names_are_kept_as_written(cell, first):
    written = f'"{cell}"' if "," in cell or "\n" in cell else cell
    model = fit(f"{first},y / {written},p / b,n / {written},p")
    assert model.features[0].name == first
    assert set(model.features[0].categories) == {cell, "b"}


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ("a,b,y / 1,2,p / 1,2,3,n / 4,5,p", "Line 3 has 4 cells, but line 1 has 3"),
        ("a,b,y / 1,2,p /  / 1,n / 4,5,p", "Line 4 has 2 cells"),
        ('a,b,y / "1,\n1",2,p / 1,2, / 1,n', "Line 5 has 2 cells"),
        ("a,y / 1,2,p / 3,4,n", "Line 2 has 3 cells"),
        ("a,b,y" + " / 1,2,p" * 5000 + " / 1,2", "Line 5002 has 2"),
        ('a,y / b,p / c,"n / d,p', "line 3 and is never closed"),
        ("a,a,y / 1,2,p", "Two columns have the name 'a'"),
        ("a,b,y", "no rows"),
        (b"", "no rows"),
        (" / ", "no rows"),
        ({"rows": []}, "no rows"),
        (b"a,y1,p2,n", "--data-binary"),
        ("a:b:y / 1:2:p", "separator"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 4, "picture"),
        (gzip.compress(TENNIS)[:-20], "gzip file is damaged"),
        (SAVINGS["Parquet"][:-30], "Parquet file is damaged"),
        (SAVINGS["xlsx"][:-200], "xlsx"),
        (b'{"rows": [{"a": 1,}]}', "JSON is not valid at line 1"),
        (b'{"a": 1, "y": 2}\n{"a": }', "line 2"),
        (b'{"rows": [{"a": NaN, "y": 1}]}', "Send null"),
        (b'// exported\n{"a": 1, "y": 2}\n{"a": 2, "y": 3}', "no comments"),
        (b"[" * 100_000, "limit of 1,024"),
        ({"rows": [{"a": [1], "y": 1}]}, "Row 1 has a list"),
        ({"columns": ["a", "y"], "rows": [[1, 2], [1]]}, "Row 2 has 1 values"),
        (parquet(pl.DataFrame({"a": [[1]], "y": [1]})), "'a' holds lists"),
        (b"@relation r\n@attribute a {x}\n@attribute y {p}\n@data\nz%,p", "ARFF"),
        ("sunny,p / rain,n / sunny,n / rain,p", "header"),
        ("1.5,2.5,p / 3.5,4.5,n", "header"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(table, named):
    with pytest.raises(InvalidInputError, match=named):
        fit(table)


def test_options_settle_what_is_ambiguous():
    assert fit("sunny,p / rain,n / sunny,p", header=False).as_summary().rows == 3
    assert fit("2023,2024,y / 1,2,p / 3,4,n", header=True).columns == ("2023", "2024")
    assert fit("a y / 1 p / 2 n", separator="space").columns == ("a",)
    assert fit("to,do,list / a,b,y / 1,2,p", skip=1).columns == ("a", "b")
    assert "да" in fit("a,y\n1,да\n".encode("cp1251"), encoding="cp1251").classes
    assert fit(TENNIS, target="Outlook").target.name == "outlook"


def test_two_sheets_with_tables_need_sheet():
    book = workbook([HEADER, *ROWS], other_sheet=[["a", "y"], [1, "p"]])
    with pytest.raises(InvalidInputError, match=r"'Other', 'Sheet'.*sheet"):
        fit(book)
    assert text(book, sheet="sheet") == text(book, sheet=2) == text(CLEAN)


def test_a_far_cell_that_is_only_formatted_is_no_part_of_the_table():
    book, out = openpyxl.load_workbook(io.BytesIO(SAVINGS["xlsx"])), io.BytesIO()
    book.active["XFD1048576"].number_format = "0.00"
    book.save(out)
    assert text(out.getvalue()) == text(CLEAN)


def with_a_stray_cell():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "packed",
    [
        lambda: gzip.compress(b"1,2\n" * 15_000_000),
        lambda: zipped({"xl/workbook.xml": "", "xl/sharedStrings.xml": bytes(60_000_000)}),
        lambda: zipped({"table.csv": b"1,2\n" * 15_000_000}),
        with_a_stray_cell,
        lambda: parquet(pl.select(a=pl.repeat(1, 5_000_000), y=1)),
        lambda: parquet(pl.DataFrame({"a": ["x" * 60_000_000], "y": [1]})),
        lambda: parquet(pl.select(a=pl.repeat("x" * 100_000, 600, dtype=pl.Categorical), y=1)),
    ],
    ids=["gzip", "xlsx", "zip", "xlsx range", "Parquet rows", "Parquet text", "Parquet dictionary"],
)
def test_a_file_that_unpacks_past_the_limit_is_refused_in_little_memory(packed):
    data = packed()
    tracemalloc.start()
    try:
        with pytest.raises(TooLargeError, match="GAINTREE_MAX_BYTES"):
            fit(data, limits(max_bytes=50_000_000))
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("limit", ["max_rows", "max_columns", "max_cells", "max_classes"])
@pytest.mark.parametrize("saving", ["tabs", "xlsx", "Parquet", "JSON Lines", "ARFF"])
def test_a_refusal_names_its_limit(limit, saving):
    with pytest.raises((TooLargeError, InvalidInputError), match=f"GAINTREE_{limit.upper()}"):
        fit(SAVINGS[saving], limits(**{limit: 2}))


def test_two_thousand_columns_are_within_the_limits():
    rows = [[(row * column) % 7 for column in range(2000)] + ["ab"[row % 2]] for row in range(12)]
    assert len(fit(to_csv([[*(f"c{n}" for n in range(2000)), "y"], *rows])).columns) == 2000


@needs_data
def test_every_reference_table_trains_with_the_types_that_its_values_show():
    for name, entry in json.loads((DATA / "datasets/index.json").read_text()).items():
        model = fit(
            DATA / "datasets" / entry["file"], task=entry["task"], algorithm="cart", max_depth=1
        )
        numeric = {feature.name for feature in model.features if feature.type == "numeric"}
        left_out = {column["name"] for column in model.ignored}
        # The values of deg-malig are 1, 2 and 3, which do not show that they are grades.
        assert numeric - {"deg-malig"} == set(entry["numeric"]) - left_out, name
        assert (model.target.name, model.as_summary().rows) == (entry["target"], entry["rows"])
        if name == "titanic":
            assert left_out >= {"PassengerId", "Name"}


@needs_data
@pytest.mark.parametrize("name", ["credit-g", "soybean", "vote", "weather.numeric"])
def test_an_arff_file_gives_the_tree_of_its_csv_twin(name):
    twin = text(DATA / f"datasets/{name}.csv", algorithm="c45")
    assert text(DATA / f"datasets/arff/{name}.arff", algorithm="c45") == twin
