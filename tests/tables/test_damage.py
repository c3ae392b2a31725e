"""Whatever arrives is read as a plain reader would read it, or refused. Nothing crashes."""

import contextlib
import csv
import io
import math

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaintree.domain.schema.dates import read_date
from gaintree.domain.schema.numbers import read_number
from gaintree.errors import GaintreeError
from gaintree.tables.formats import json_text
from gaintree.tables.options import ReadOptions
from gaintree.tables.reading import read_table
from gaintree.tables.writing import as_records
from tests.support.models import fit, limits, scored, to_csv
from tests.tables.making.savings import CLEAN, SAVINGS

PIECES = [
    b"",
    b",",
    b";",
    b'"',
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"1",
    b"-",
    b" ",
    b"e9",
    b"{",
    b"%",
    b".",
]


@pytest.fixture(scope="module")
def model():
    return fit(CLEAN)


@settings(max_examples=400)
@given(
    st.sampled_from(sorted(SAVINGS)),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from(PIECES)),
        min_size=1,
        max_size=3,
    ),
)
def test_a_damaged_file_is_read_or_refused(model, saving, changes):
    data = SAVINGS[saving]
    for place, length, piece in changes:
        at = int(place**2 * len(data))
        data = data[:at] + piece + data[at + length // 10 * length :]
    with contextlib.suppress(GaintreeError):
        assert fit(data, algorithm="cart", evaluate=False).tree.n_leaves
    with contextlib.suppress(GaintreeError):
        assert scored(model, data, explain=True)


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from(["a", "1", ",", ",", '"', '""', "\n", "\r\n", "p,q\n", '"r,s"']),
        max_size=14,
    )
)
def test_cells_are_those_that_the_csv_module_finds(pieces):
    body = "".join(pieces)
    try:
        table = read_table(f"x,y\n{body}".encode(), ReadOptions(",", header=True, skip=0), limits())
    except GaintreeError:
        return
    ours = (row.values() for part in as_records(table) for row in part)
    plain = (row[:2] for row in csv.reader(io.StringIO(body, newline="")))

    def filled(rows):
        """Where text follows a closing quote, the two differ on which quotes are in the cell."""
        bare = ([(cell or "").replace('"', "") for cell in row] for row in rows)
        return [row for row in bare if any(map(str.strip, row))]

    assert filled(ours) == filled(plain)


@settings(max_examples=300)
@given(
    st.sampled_from(
        [
            "0.5",
            "0,5",
            "3",
            "$1,234.50",
            "1.234,50 €",
            "2024-03-01 10:00:00",
            "2024-03-01T10:00:00.5Z",
        ]
    ),
    st.text("0123456789.,-+e $€", max_size=9)
    | st.datetimes().map(str)
    | st.from_regex(r"\A2024-0?[23]-[023][019][T ][012]?[04]:[056]0:[56]0(\.5)?Z?\Z"),
)
def test_polars_converts_a_cell_only_to_what_it_means_alone(head, cell):
    data = to_csv([["x", "y"], *[[head, "p"]] * 60, [cell, "p"]], delimiter=";")
    column = read_table(data, ReadOptions(), limits()).columns[0]
    value = column.cell(60)
    if isinstance(value, float):
        meaning = read_date(cell) if column.holds_timestamps else read_number(cell.strip())
        assert meaning, (head, cell)
        assert value == meaning.value(column.decimal)
        assert math.isfinite(value)


@pytest.mark.parametrize("text", ["plain", '"},{"', "],["])
@pytest.mark.parametrize(
    "around",
    [
        lambda r: r,
        lambda r: {"name": '"rows": [', "rows": r, "ignore": ["a"]},
        lambda r: {"rows": r},
    ],
)
def test_long_json_parsed_in_pieces_is_the_same_json(text, around, monkeypatch):
    monkeypatch.setattr(json_text, "_PIECE_BYTES", 40)
    sent = around([{"a": n, "b": text} for n in range(50)])
    for layout in (0, orjson.OPT_INDENT_2):
        assert json_text.parse_json(orjson.dumps(sent, option=layout), limits()) == sent
