"""A scored spreadsheet's totals and spacers get no answer, and a long file is as a short one."""

import io

import openpyxl
import polars as pl
import pytest

import gaintree
from gaintree.library import scoring
from gaintree.library.predictor import Predictor
from gaintree.library.uploads import Upload
from gaintree.tables import pieces
from tests.support.models import answers, fit, from_csv, limits, scored, to_csv
from tests.tables.making.savings import INPUTS
from tests.tables.test_pieces import NAMES, is_read_in_pieces, predictor, rows

TOTALS = INPUTS / "total-row.csv"


@pytest.fixture(autouse=True)
def _short_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 4000)
    monkeypatch.setattr(pieces, "_MOST_GROWTH", 1)


@pytest.mark.parametrize("algorithm", ["cart", "forest"])
def test_the_totals_have_a_blank_answer_in_every_form(algorithm):
    model = fit(TOTALS, algorithm=algorithm)
    *_, before, last = from_csv(scored(model, TOTALS, explain=True))
    assert before[3] in model.classes
    assert last[:2] == ["Total", "1947"] and set(last[2:]) == {""}
    assert answers(model, TOTALS)[-2:] == [before[3], None]
    frame = pl.read_parquet(scored(model, TOTALS, "parquet", explain=True))
    assert frame.row(-1)[:2] == ("Total", "1947") and set(frame.row(-1)[2:]) == {None}
    assert frame["prediction"].null_count() == 1


def test_the_library_and_the_client_agree(server):
    local = gaintree.fit(TOTALS, algorithm="cart", evaluate=False)
    assert local.predict_frame(TOTALS)["prediction"][-1] is None
    assert local.predict(TOTALS)[-1].value is None
    with gaintree.Client(server.url) as client:
        model = client.import_model(local.export("json"))
        assert client.predict(model, TOTALS)[-1].value is None
        assert client.predict_frame(model, TOTALS)["prediction"][-1] is None
        counts = client.score(model, TOTALS, io.BytesIO())
    assert (counts.unknown, counts.never_seen, counts.out_of_range) == (0, 0, 0)


def test_spacers_have_none_but_unknown_values_have_one():
    model = fit("x,w,y / 1,a,10 / 2,a,10 / 8,b,30 / 9,b,30", algorithm="cart", task="regression")
    table = 'x,w / 1,"a" / , /  , / ?,"?" / NA,NA / 9,"b" / Total, / ,'
    is_blank = [answer is None for answer in answers(model, table)]
    assert is_blank == [False, True, True, False, False, False, True, True]
    assert answers(model, 'x,w / 1,"a" / NA,NA / 9,"b"')[1] is not None
    assert None not in answers(model, [{"x": None, "w": None}])

    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["x", "w"], [1, "a"], [9, "b"], ["Total", None]):
        book.active.append(row)
    book.save(file)
    assert answers(model, file.getvalue()) == [10, 30, None]


def test_a_category_called_total_is_answered():
    model = fit("firm,y / Total,a / BP,b / Total,a / BP,b", algorithm="id3")
    assert answers(model, "firm,size / BP,1 / Total,2") == ["b", "a"]


@pytest.mark.parametrize("output", ["csv", "json"])
def test_a_long_file_is_still_read_in_pieces(output):
    table = rows()
    table[300] = ["", "", "", ""]
    data = to_csv([NAMES, *table, ["Total", "", "", "600"], ["", "", "", ""]])
    assert is_read_in_pieces(data, output)
    found = answers(predictor().model, data)
    assert [row for row, answer in enumerate(found) if answer is None] == [300, 600, 601]


def test_wherever_a_piece_ends_the_totals_are_those_of_the_whole_file():
    table = [["", *row[1:]] for row in rows()]
    total = ["", "Total", "", ""]
    in_pieces = [
        is_read_in_pieces(to_csv([NAMES, *table[:size], total, *following]))
        for size in range(152, 162)
        for following in ([], table[:3])
    ]
    assert any(in_pieces) and not all(in_pieces)
    assert not is_read_in_pieces(to_csv([NAMES, *table[:9], total, *table, total]))


def test_never_seen_values_are_named_from_every_piece():
    model = fit("a,b,y / p,r,0 / p,s,1 / q,r,1 / q,s,2", algorithm="id3", task="classification")
    table = [["p", "r"] for _ in range(4000)]
    table[5][1], table[2000][0], table[3990] = "t", "u", ["v", "w"]
    upload = Upload(b"", [{}], file=io.BytesIO(to_csv([["a", "b"], *table])))
    reply = scoring.answer_upload(Predictor("0" * 24, model), upload, "csv", limits())
    assert list(reply.never_seen.items()) == [("a", ["u", "v"]), ("b", ["t", "w"])]
