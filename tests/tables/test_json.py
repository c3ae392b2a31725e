"""A JSON value means the same in a file, in a request, and on the fast path."""

import codecs

import orjson
import pytest

import gaintree
from gaintree.errors import InvalidInputError
from gaintree.library.predictor import Predictor
from gaintree.library.scoring import answer_at_once, answer_upload
from gaintree.library.uploads import Upload
from tests.support.models import TENNIS, answers, fit, limits, scored


@pytest.mark.parametrize("digits", [20, 25, 45, 400])
def test_long_codes_sent_as_numbers_stay_apart(digits):
    one, other = b"9" * (digits - 1) + b"1", b"9" * (digits - 1) + b"2"
    model = fit(b'[{"code": %s, "y": "p"}, {"code": %s, "y": "n"}]' % (one, other))
    assert model.features[0].categories == (one.decode(), other.decode())
    body = b'{"rows": [{"code": %s}, {"code": %s}]}' % (other, one)
    assert answers(model, body) == ["n", "p"]
    assert answer_at_once(Predictor("0" * 24, model), [body], limits()) == [scored(model, body)]


@pytest.mark.parametrize("key", ["x", "c", "unused", "y", "stranger"])
@pytest.mark.parametrize(
    "value",
    [
        b"1e999",
        b"1" * 400,
        b"1" * 30,
        b'"\\ud800"',
        b'"\xff"',
        b"[" * 2000 + b"]" * 2000,
        b"[1]",
        b"2",
    ],
)
@pytest.mark.parametrize("count", [1, 2])
def test_the_fast_path_answers_only_as_the_other_does(key, value, count):
    model = fit("x,c,unused,y / 1.5,a,1,p / 2.5,a,1,n / 2.5,b,1,p / 3.5,a,1,n", algorithm="id3")
    row = b'{"x": 2.5, "c": "a", "%s": %s}' % (key.encode(), value)
    body = b'{"rows": [%s]}' % b",".join([row] * count)
    predictor = Predictor("0" * 24, model)
    (quick,) = answer_at_once(predictor, [body], limits())
    try:
        chunks = answer_upload(predictor, Upload(body, says_json=True), None, limits()).chunks
        assert quick == b"".join(chunks)
    except InvalidInputError:
        assert quick is None


def test_a_key_that_early_rows_lack_keeps_its_place():
    rows = [{"b": 1, "y": "p"}, {"a": 2, "b": 2, "y": "n"}, {"b": 3, "c": 1, "y": "n"}]
    assert fit(rows).columns == ("a", "b", "c")
    assert fit([{"a": 1}, {"a": 2, "y": "p"}]).target.name == "y"
    assert fit([*rows, *rows, {"b": 1, "y": "p", "note": "checked"}]).target.name == "y"


def test_an_export_saved_again_with_a_bom_is_read(server, tmp_path):
    document = gaintree.fit(TENNIS).export("json")
    marked = codecs.BOM_UTF8 + document.encode()
    (tmp_path / "model.json").write_bytes(marked)
    for source in (marked, marked.decode(), tmp_path / "model.json"):
        assert gaintree.load(source).export("json") == document
    assert orjson.loads(server.http.post("/models/import", content=marked).content)["leaves"] == 5
