"""Seeded inputs for the parsers that we wrote. Each must give a sound result, or a refusal."""

import functools
import math
import random
from contextlib import suppress

import numpy as np
import orjson

from gaintree import exports
from gaintree.domain.schema.features import CellError, Feature
from gaintree.errors import InvalidInputError
from gaintree.library import loading
from gaintree.library.predictor import Predictor
from gaintree.library.scoring import answer_at_once, answer_upload
from gaintree.library.uploads import Upload
from gaintree.server.api.inference.tensors import parse_request
from tests.support.models import fit, limits, mixed_rows, predictions, scored, to_csv
from tests.tables.making.damage import changed

LIMITS = limits()
_CELLS = [
    *("", "", " ", "a", "b", "name", "y", "d", "c", "class", "NA", '"NA"', "TRUE", "#", "Total"),
    *("1", "2", "1.5", "1,5", "007", "3K", "<1", "inf", "7:05", "1/2/2024", "2024-01-02 3:04"),
    *('"', '""', '"a"', '"a,b"', "'a'", "'", '"\\""', "\\", "\0", "é", "\u2028", "sep=;"),
]
_CELL_PIECES = [
    *"0123456789" * 2,
    *"..,,::--//+ eEKMTZ%$€()'\u202f\xa0１٣²",
    *("00", "12", "2024", "59", "999999999", "Mar", "pm", " days ", "PT", "年", "bn", "e308"),
]
_VALUES = [
    *(None, True, 0, 1, -1, 2, 0.5, 2**31, 2**63, 1e308, -1e308, 1e-320),
    *("", "a", "\0", "time", "date", "numeric", "BYTES", "FP16", "BOOL", [], {}, [[]], [0], ["a"]),
]


@functools.cache
def _model(algorithm):
    header, *rows = mixed_rows(60, blanks=0.1, classes=0 if algorithm == "cart" else 3)
    table = [["at", *header], *([f"{n % 24}:30", *row] for n, row in enumerate(rows))]
    return fit(to_csv(table), algorithm=algorithm, max_depth=3, evaluate=True), table


def _with_one_change(value, chance):
    """JSON in which one part, at any depth, is replaced, repeated or removed."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.03:
        return chance.choice(_VALUES)
    copy = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (roll := chance.random()) < 0.04:
        del copy[key]
    elif roll < 0.08 and isinstance(value, list):
        copy.append(value[key])
    else:
        copy[key] = _with_one_change(value[key], chance)
    return copy


def headers(chance):
    width, separator = chance.randint(1, 4), chance.choice(",,;\t |")
    columns = [chance.choices(_CELLS, k=chance.randint(1, 4)) for _ in range(width)]
    above = [
        chance.choices(_CELLS, k=chance.randint(0, width + 1)) for _ in range(chance.randrange(3))
    ]
    names = [list("wxyz"[:width])] if chance.random() < 0.7 else []
    rows = [list(map(chance.choice, columns)) for _ in range(chance.randrange(9))]
    lines = [separator.join(row) for row in (*above, *names, *rows)]
    data = chance.choice(("\n", "\n", "\r\n", "\r")).join([*lines, ""]).encode()
    options = chance.choice(
        [{}] * 4 + [{"header": False}, {"header": True}, {"skip": 1}, {"separator": separator}]
    )
    model = fit(data, LIMITS, algorithm="cart", prune=False, **options)
    assert 0 < model.as_summary().rows <= len(lines)
    assert scored(model, data, keep_dialect=True, **options)


def cells(chance):
    text = "".join(chance.choices(_CELL_PIECES, k=chance.randint(1, 9)))
    for kind in ("numeric", "date", "time"):
        feature = Feature("x", kind, decimal=".", date_order="dmy", has_time=True, is_scaled=True)
        with suppress(CellError):
            value = feature.encode(text)
            assert not math.isinf(value), text
            if not math.isnan(value) and (kind != "time" or abs(value) < 3e9):
                assert feature.encode(feature.show(value)) == value, text


def json_rows(chance):
    model, (header, *rows) = _model("c45")
    picked = chance.sample(rows, chance.randint(1, 3))
    objects = [dict(zip(header, row, strict=True)) for row in picked]
    sent = chance.choice([{"rows": objects}] * 3 + [objects, {"columns": header, "rows": picked}])
    body = orjson.dumps(_with_one_change(sent, chance))
    body = changed(body, chance) if chance.random() < 0.4 else body
    predictor = Predictor("0" * 24, model)
    (quick,) = answer_at_once(predictor, [body], LIMITS)
    reply = None
    try:
        reply = b"".join(answer_upload(predictor, Upload(body, says_json=True), None, LIMITS)[1])
    finally:
        assert quick in (None, reply), body
    if chance.random() < 0.2:
        assert fit(body, LIMITS, algorithm="cart").tree.n_leaves


def model_documents(chance):
    original, table = _model(chance.choice(("id3", "c45", "cart")))
    document = orjson.loads(exports.export(original, "json"))
    part = chance.choice(("tree", "tree", "features", "target", None))
    if part:
        document[part] = _with_one_change(document[part], chance)
    else:
        document = _with_one_change(document, chance)
    model = loading.load_foreign(document, LIMITS)
    assert orjson.dumps(model.as_summary())
    for form in exports.FORMATS:
        with suppress(InvalidInputError):
            assert exports.export(model, form)
    rows = [[None] * len(model.columns), *(row[:-1] for row in table[1:4])]
    for answer in predictions(model, rows, explain=True):
        assert answer["value"] is not None
        assert math.isclose(sum(answer.get("probabilities", {"": 1}).values()), 1, abs_tol=1e-5)


def tensors(chance):
    numbers, words = np.arange(4, dtype="<f4").tobytes(), b"\1\0\0\0a\2\0\0\0bc"
    inputs = [
        {"name": "a", "shape": [2, 1], "datatype": "FP64", "data": [[1.5], [2]]},
        {"name": "b", "shape": [2, 2], "datatype": "FP32", "parameters": {"binary_data_size": 16}},
        {"name": "c", "shape": [2], "datatype": "BYTES", "parameters": {"binary_data_size": 11}},
    ]
    request, binary = (
        {"id": "1", "inputs": inputs, "outputs": [{"name": "prediction"}]},
        numbers + words,
    )
    if chance.random() < 0.5:
        request = _with_one_change(request, chance)
    else:
        binary = changed(binary, chance)
    head = orjson.dumps(request)
    length = chance.choice([str(len(head))] * 9 + [None, "0", "-1", "٣", str(len(head) + 1)])
    parsed, columns = parse_request(head + binary, length, LIMITS)
    assert [len(column) for column in columns] == [math.prod(t.shape) for t in parsed.inputs]


TARGETS = {
    target.__name__: target for target in (headers, cells, json_rows, model_documents, tensors)
}


def fuzz(name, seeds):
    """Returns how many of the inputs were accepted. A failure names its seed."""
    accepted = 0
    for seed in seeds:
        try:
            TARGETS[name](random.Random(seed))
            accepted += 1
        except InvalidInputError:
            pass
        except BaseException as error:
            error.add_note(f"To repeat it: fuzz({name!r}, [{seed}])")
            raise
    return accepted
