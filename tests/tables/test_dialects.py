"""Files that a plain reader would misread in silence, or refuse for the wrong reason."""

import io
import re

import openpyxl
import pytest

from gaintree.errors import InvalidInputError
from gaintree.tables.options import ReadOptions
from gaintree.tables.reading import read_table
from gaintree.tables.writing import as_records
from tests.support.models import answers, as_bytes, fit, from_csv, limits, scored, text, to_csv
from tests.tables.making.savings import INPUTS, ods, ods_cell, zipped


def cells(table, **options):
    """The names, and then the rows as they were read."""
    read = read_table(as_bytes(table), ReadOptions(**options), limits())
    return [read.names, *(list(row.values()) for part in as_records(read) for row in part)]


@pytest.mark.parametrize(
    ("name", "names", "first", "count"),
    [
        ("backslash-quote.csv", "item note y", ["a", '5" disk', "p"], 4),
        ("backslash-quote-score.csv", "sky note", ["sun", '5" disk'], 4),
        ("first-row-lacks-key.json", "sky wind play", [None, "weak", "yes"], 4),
        ("old.xls", "sky play", ["sun", "yes"], 3),
        ("one-csv.zip", "sky play", ["sun", "yes"], 3),
        ("orange.tab", "sky wind play", ["sun", "weak", "yes"], 6),
        ("orange-numbers.tab", "size kind", ["0.5", "a"], 12),
        ("pandas-split.json", "sky play", ["sun", "yes"], 3),
        ("r-write-table.tsv", "column_1 sky play", ["1", "sun", "yes"], 3),
        ("single-quotes.csv", "sky size play", ["sun", "1.5", "yes"], 3),
        ("spaces-and-tab.data", "mpg cyl name", ["18.0", "8", "big car"], 3),
        ("spaces.txt", "width depth ripe", ["0.7", "0.4", "1"], 3),
        (
            "title-of-several-cells.csv",
            "Datum Betrag Quote Ziel",
            ["21.02.2024", "855,36", "25,1", "nein"],
            4,
        ),
        ("two-header-rows.xlsx", "length width kind", [1.5, 0.5, "p"], 15),
    ],
)
def test_a_file_gives_its_names_and_every_row(name, names, first, count):
    header, *rows = cells(INPUTS / name)
    assert (header, rows[0], len(rows)) == (names.split(), first, count)
    summary = fit(INPUTS / name).as_summary()
    assert (summary.target, summary.rows) == (header[-1], count)


@pytest.mark.parametrize(
    ("written", "cell"),
    [
        (r'"say \"hi\", then go"', 'say "hi", then go'),
        (r'"5\""', '5"'),
        (r'"a\"b\\"', 'a"b\\'),
        (r'"C:\dir\"', "C:\\dir\\"),
        (r'"{""a"": ""\""""}"', r'{"a": "\""}'),
        ("'tis", "'tis"),
        ('"12 Main St, Apt 4\nSalem, OR"', "12 Main St, Apt 4\nSalem, OR"),
    ],
)
def test_a_quote_is_an_escape_only_where_nothing_else_makes_sense(written, cell):
    table = f"item,note,y / a,{written},p / b,x,n / a,{written},p"
    assert [row[1] for row in cells(table)[1:]] == [cell, "x", cell]


@pytest.mark.parametrize(
    "table",
    [
        'item,note,y / a,"5 disk,p / b,plain,n / a,"3 disk,p / b,plain,n',
        'item,note,y / a,",p / b,",n / a,x,p',
        'id,note / r1,"open / r2,plain / r3,"shut / r4,x',
        'note;x / "open;1 / plain;2 / shut";3 / x;4',
    ],
)
def test_rows_that_a_stray_quote_would_swallow_are_refused_by_line(table):
    with pytest.raises(InvalidInputError, match="quote opens on line 2"):
        cells(table)


def test_a_model_that_kept_single_quotes_in_its_categories_still_scores_its_file():
    table = "sky,play / 'sun',yes / 'rain',no / 'sun',yes"
    kept = fit([{"sky": "'sun'", "play": "yes"}, {"sky": "'rain'", "play": "no"}])
    assert [row[2] for row in from_csv(scored(kept, table))[1:]] == ["yes", "no", "yes"]


def test_a_curled_quote_or_dash_is_another_spelling():
    model = fit("c,y / O'Neil,p / O’Neil,p / O'Neil,p / 10–20,n")
    assert model.features[0].categories == ("10–20", "O'Neil")
    assert answers(model, [["10-20"], ["o’neil"]]) == ["n", "p"]


def test_a_bare_na_among_quoted_texts_or_booleans_is_unknown():
    model = fit(INPUTS / "r-na-target.csv")
    assert (model.classes, model.as_summary().rows) == (("a", "b"), 4)
    table = '"land","ok","y" / "NA",TRUE,"p" / NA,NA,"n" / "DE",FALSE,"n" / "say ""NA""",TRUE,"n"'
    land, ok = fit(table).features
    assert (land.categories, land.missing) == (("DE", "NA", 'say "NA"'), 1)
    assert (ok.type, ok.categories, ok.missing) == ("boolean", ("false", "true"), 1)
    assert [row[0] for row in from_csv(scored(fit(table), table))[1:3]] == ["NA", "NA"]
    assert fit('"land","y" / NA,p / DE,n').features[0].categories == ("DE", "NA")


def test_spaces_part_the_cells_where_every_comma_is_a_decimal_mark():
    assert text("width depth y / 0,7 0,4 p / 0,2 0,4 n / 0,8 0,3 p").startswith("width <= 0.4")


def test_orange_declares_the_target_the_categories_and_what_is_no_feature():
    model = fit("kind\tzip\tsize\twho / d\td\tc\ts / class\t\t\tmeta / a\t1\t1.5\tx / b\t2\t2.5\ty")
    assert (model.target.name, [c["name"] for c in model.ignored]) == ("kind", ["who"])
    assert [feature.type for feature in model.features] == ["categorical", "numeric"]
    assert len(cells("p\tq / c\td / c\tc / d\td")) == 4


@pytest.mark.parametrize("separator", [" ", ",", ";"])
def test_rs_row_names_need_no_header_cell(separator):
    table = '"sky" "play" / "x" "sun" "yes" / "y" "rain" "no"'.replace('" "', f'"{separator}"')
    assert cells(table)[:2] == [["column_1", "sky", "play"], ["x", "sun", "yes"]]
    assert fit(table).ignored[0]["name"] == "column_1"


@pytest.mark.parametrize(
    "table",
    [
        "Leaf,Petal,Result / length,width,kind / 1,2,p / 3,4,n",
        "length,width,kind / cm,mm, / 1,2,p / 3,4,n",
        "length,kind / cm, / 1,p / 3,n",
        "Sales,North,Final / sky,wind,play" + " / sun,weak,yes / rain,strong,no" * 3,
    ],
)
def test_two_lines_that_could_be_the_header_need_skip(table):
    with pytest.raises(InvalidInputError, match=r"Lines 1 and 2.*skip=1"):
        fit(table)
    assert len(cells(table, skip=1)) + 1 == len(cells(table, header=True)) == table.count("/") + 1


def test_a_title_above_a_table_of_words_is_skipped_in_training_and_scoring():
    table = "sky,wind,play" + " / sun,weak,yes / rain,strong,no" * 2
    assert text(f"Report,as of,2024-05-01 / {table}") == text(table)
    assert cells("Report;2024; / sky;wind;play / sun;weak;yes")[0] == ["sky", "wind", "play"]
    assert scored(fit(table), f"Sales,North,Final / {table}") == scored(fit(table), table)


@pytest.mark.parametrize("table", [INPUTS / "no-header.data", "1,1,p / 2,3,n"])
def test_a_missing_header_is_named_before_a_repeated_name(table):
    with pytest.raises(
        InvalidInputError, match=r"^The table seems to have no header.*header=false"
    ):
        fit(table)


def test_a_merged_value_fills_its_range():
    regions = [row[0] for row in cells(INPUTS / "merged-cells.xlsx")[1:]]
    assert regions == ["north"] * 4 + ["south"] * 4 + ["east"] * 4

    book, out = openpyxl.Workbook(), io.BytesIO()
    rows = [
        ["Title"],
        ["Leaf", None, "y"],
        ["a", "b"],
        [1, None, "p"],
        [None, None, "n"],
        [2, 3, "n"],
    ]
    for row in rows:
        book.active.append([None, *row])
    for merged in ("B1:D1", "B2:C2", "D2:D3", "B4:C5"):
        book.active.merge_cells(merged)
    book.save(out)
    expected = [["a", "b", "y"], [1, 1, "p"], [1, 1, "n"], [2, 3, "n"]]
    assert cells(out.getvalue()) == expected

    spans = 'table:number-rows-spanned="2" table:number-columns-spanned="2"'
    covered = "<table:covered-table-cell/>"
    rows = [[ods_cell(1, spans), covered, ods_cell("p")], [covered, covered, ods_cell("n")]]
    assert cells(ods([map(ods_cell, "aby"), *rows, map(ods_cell, expected[3])])) == expected


def test_the_reply_names_the_workbooks_format_and_the_packing():
    assert fit(INPUTS / "old.xls").reading["format"] == "xls"
    assert fit(ods([map(ods_cell, "ay"), map(ods_cell, "bp")])).reading["format"] == "ods"
    assert fit(INPUTS / "one-csv.zip").reading["compression"] == "zip"


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"$FL2@(#) IBM SPSS STATISTICS" + bytes(200), "SPSS"),
        (b"<stata_dta><header><release>118</release>" + bytes(200), "Stata"),
        (b"\x72\x02\x01\x00\x02\x00" + bytes(200), "Stata"),
        (bytes(12) + b"\xc2\xea\x81\x60" + bytes(200), "SAS"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
        (zipped({"a.csv": "x", "b.csv": "y"}), "2 files: 'a.csv', 'b.csv'"),
    ],
)
def test_a_file_that_is_not_read_is_named(data, named):
    with pytest.raises(InvalidInputError, match=re.escape(named)):
        fit(data)


@pytest.mark.parametrize(
    ("table", "back"),
    [
        (b"x;note\n0,5;a,b\n", "0,5;a,b;低;1,0;0,0"),
        (b"x;note\n0.5;a\n", "0.5;a;低;1.0;0.0"),
        (b"x;note\n0;a\n", "0;a;低;1,0;0,0"),
        ("x\tnote\n0,5\ta\n".encode("utf-16"), "0,5\ta\t低\t1,0\t0,0"),
        ("x,note\n0.5,天气晴朗，湿度正常\n".encode("gb18030"), "0.5,天气晴朗，湿度正常,低,1.0,0.0"),
    ],
)
def test_a_scored_file_can_keep_its_dialect(table, back):
    model = fit(to_csv([["x", "y"], [0.5, "低"], [2.5, "高"]]))
    kept = scored(model, table, keep_dialect=True).decode()
    assert (kept[:2], kept.splitlines()[1]) == ("\ufeffx", back)
    assert scored(model, table).decode().startswith("x,note,prediction,")
