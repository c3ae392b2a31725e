"""Files in, files out."""

import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaintree.errors import InvalidInputError
from gaintree.tables import writing
from gaintree.tables.parsing import loading
from tests.support.models import (
    TENNIS,
    answers,
    fit,
    from_csv,
    mixed_rows,
    predictions,
    scored,
    to_csv,
)
from tests.tables.making.savings import SAVINGS


def test_rows_come_back_as_given_with_the_answers_added():
    given = [
        ["zip", "wind", "outlook", "humidity"],
        ["007", "1.50", " SUNNY", "high"],
        ["008", "", "", ""],
        ["", "", "", ""],
    ]
    header, first, second, spacer = from_csv(scored(fit(TENNIS), to_csv(given), explain=True))
    added = ["prediction", "probability_no", "probability_yes", "reason", "leaf"]
    assert header == [*given[0], *added]
    assert first[:7] == [*given[1], "no", "1.0", "0.0"]
    assert second[:5] == [*given[2], "yes"]
    assert spacer == [""] * len(header)
    assert "outlook = sunny" in first[7]


def test_order_holds_across_batches_in_every_output(monkeypatch):
    monkeypatch.setattr(loading, "BATCH_CELLS", 1)
    rows = mixed_rows(3500, blanks=0.02)
    model, table = fit(to_csv(rows), algorithm="c45"), to_csv(rows)
    expected = answers(model, [row[:-1] for row in rows[1:]])
    as_csv = from_csv(scored(model, table))
    assert [row[:7] for row in as_csv] == from_csv(table)
    assert [row[7] for row in as_csv[1:]] == answers(model, table) == expected
    assert (
        pl.read_parquet(io.BytesIO(scored(model, table, "parquet")))["prediction"].to_list()
        == expected
    )


@pytest.mark.parametrize(
    "saving", ["xlsx", "Parquet of narrow types", "JSON Lines", "ARFF", "German"]
)
def test_any_format_can_come_back_in_any(saving):
    model = fit(SAVINGS[saving], algorithm="cart", prune=False)
    rows = from_csv(scored(model, SAVINGS[saving]))[1:]
    assert [row[5] for row in rows] == [row[6] for row in rows]
    assert pl.read_parquet(io.BytesIO(scored(model, SAVINGS[saving], "parquet"))).shape == (26, 10)


def test_a_formula_stays_text_in_csv_and_nothing_else_changes():
    cells = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", "\t=1", "-5", "+", "-", "-1,5", "a=b"]
    model = fit("c,y / a,=x / b,n")
    table = to_csv([["c", "=note"], *(["a", cell] for cell in cells)])
    header, *rows = from_csv(scored(model, table))
    assert [row[1] for row in rows] == [f"'{cell}" for cell in cells[:5]] + cells[5:]
    assert (header[1], rows[0][2]) == ("'=note", "'=x")
    assert [p["row"]["=note"] for p in predictions(model, table)] == cells
    assert pl.read_parquet(io.BytesIO(scored(model, table, "parquet")))["=note"].to_list() == cells


def test_a_file_that_was_scored_before_keeps_its_columns():
    model = fit(TENNIS)
    assert from_csv(scored(model, scored(model, TENNIS)))[0][5::3] == ["prediction", "prediction_2"]


def test_a_file_with_no_rows_gives_no_predictions():
    model, table = fit(TENNIS), b"outlook,humidity,wind\n"
    assert len(from_csv(scored(model, table))) == 1
    assert predictions(model, table) == predictions(model, b"[]") == []


def test_a_files_own_evidence_decides_and_else_the_models_convention():
    german = fit("x;d;y / 0,5;13/01/2024;low / 2.000,5;13/01/2024;high")
    assert answers(german, "x;z / 1.500;a") == answers(german, [{"x": "1.500"}]) == ["high"]
    assert (
        answers(german, "x;z / 1.500;a / 0.25;a")
        == answers(german, "x,z / 1.500,a / 1,a")
        == ["low"] * 2
    )
    assert answers(german, "x / 1500,5 /  / 2,5")[::2] == ["high", "low"]
    british = fit("d,y / 13/01/2024,early / 13/11/2024,late")
    assert answers(british, "d,z / 01/12/2024,a") == answers(british, [["01/12/2024"]]) == ["late"]
    assert answers(british, "d,z / 01/12/2024,a / 12/25/2024,a") == ["early", "late"]
    assert answers(british, [["01/12/2024"]], date_order="mdy") == ["early"]
    with pytest.raises(InvalidInputError, match="date_order"):
        answers(fit("d,y / 2024-01-13,early / 2024-11-13,late"), [["01/12/2024"]])


def test_a_columns_type_is_never_guessed_again():
    codes = fit("c,y / 007,spy / 7,prime / x,letter")
    assert answers(codes, "c,z / 007,a / 7,a") == ["spy", "prime"]
    with pytest.raises(InvalidInputError, match=r"line 3, column 'x'.*'large'"):
        answers(fit("x,y / 0.5,p / 2.5,n"), "x,z / 1,a / large,a")


def test_a_file_without_a_header_is_in_the_training_order():
    assert answers(fit(TENNIS), "sunny,hot,high,weak", header=False) == ["no"]


@pytest.fixture(scope="module")
def models():
    header, *rows = mixed_rows(250, blanks=0.05)
    table = to_csv([header, *([row[0], row[1] and row[1] % 4, *row[2:]] for row in rows)])
    return [fit(table, algorithm=name, prune=False) for name in ("id3", "c45", "cart", "auto")]


BLANKS = st.sampled_from([None, "", "?", " "])
NUMBERS = (
    st.floats(-3, 3)
    | st.integers(-1, 4)
    | st.sampled_from(["1", " 2.0 ", "1e0", "+1", "03", "NA", "nan", "−1"])
)
WORDS = st.sampled_from(
    [
        "red",
        "RED ",
        "green",
        "KÖLN",
        "a,a",
        "r&d",
        '5" disk',
        "100%",
        "NA",
        "1",
        "new\nline",
        7,
        "+1",
    ]
)
FLAGS = st.sampled_from([True, False, "TRUE", "false", 1, 0, "maybe"])
DAYS = st.dates().filter(lambda day: day.year > 999).map(str) | st.sampled_from(
    ["2023-09-09 23:59", "25.12.2023", "1 Sep 2023"]
)


@settings(max_examples=150)
@given(
    rows=st.lists(
        st.tuples(*(kind | BLANKS for kind in (NUMBERS, NUMBERS, WORDS, WORDS, FLAGS, DAYS))),
        min_size=1,
        max_size=6,
    ),
    which=st.integers(0, 3),
    separator=st.sampled_from(",;\t"),
)
def test_a_row_alone_as_json_and_the_same_row_in_a_file_agree(models, rows, which, separator):
    model = models[which]
    alone = [predictions(model, [list(row)])[0] for row in rows]
    in_file = predictions(model, to_csv([model.columns, *rows], delimiter=separator))
    for one, other in zip(alone, in_file, strict=True):
        assert one["probabilities"] == pytest.approx(other["probabilities"], abs=1e-11)
        assert (one["value"], len(one.get("notes", []))) == (
            other["value"],
            len(other.get("notes", [])),
        )


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("tail", ["", "\n\n", "~"])
def test_lines_that_are_copied_are_those_that_their_cells_would_give(
    separator, end, tail, monkeypatch
):
    labels = ['say "a"', "b,c", "d;e|f", "=g", "h i"]
    model = fit(
        {"columns": ["x", "y"], "rows": [[n, label] for n, label in enumerate(labels * 2)]},
        algorithm="cart",
        prune=False,
    )
    lines = [
        "x~note~more",
        *(f"{n}.5~ é #{n} ~{'z' * (n % 2)}" for n in range(-1, 9)),
        "~~",
        "3~a~b",
    ]
    file = (end.join(lines) + tail).replace("~", separator).encode()

    def outcomes():
        for keep_dialect in (False, True):
            try:
                yield scored(model, file, explain=True, keep_dialect=keep_dialect)
            except InvalidInputError as error:
                yield str(error)

    copied = list(outcomes())
    assert tail == "~" or all(b'"say ""a"""' in reply for reply in copied)
    monkeypatch.setattr(writing, "_unchanged_lines", lambda *_: None)
    assert list(outcomes()) == copied
