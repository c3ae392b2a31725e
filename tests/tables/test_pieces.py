"""A long file is scored a piece at a time, and the reply is that of the whole."""

import gzip
import io
from functools import cache

import numpy as np
import pytest

import gaintree
from gaintree.errors import InvalidInputError
from gaintree.library import scoring
from gaintree.library.predictor import Predictor
from gaintree.library.uploads import Upload
from gaintree.python import local
from gaintree.tables import pieces
from tests.support.models import fit, limits, to_csv

ROWS = 600
NAMES = ["size", "colour", "day", "note"]


@pytest.fixture(autouse=True)
def _short_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 4000)
    monkeypatch.setattr(pieces, "_MOST_GROWTH", 1)


def rows():
    random = np.random.default_rng(0)
    return [
        [
            f"{random.normal():.2f}",
            ["red", "green", "blue"][random.integers(3)],
            f"{random.integers(1, 29):02}/{random.integers(1, 13):02}/2024",
            f"note {at}",
        ]
        for at in range(ROWS)
    ]


@cache
def predictor():
    table = [[*r, str((float(r[0]) > 0) + (r[1] == "red") + (r[2][3:5] > "06"))] for r in rows()]
    model = fit(to_csv([[*NAMES, "y"], *table]), algorithm="cart", ignore=["note"])
    assert [model.features[at].name for at in model.required] == NAMES[:3]
    return Predictor("0" * 24, model)


def changed(**cells):
    """The file, with cells such as `size_500="NA"`."""
    table = rows()
    for place, text in cells.items():
        name, row = place.split("_")
        table[int(row)][NAMES.index(name)] = text
    return to_csv([NAMES, *table])


def with_every(name, change):
    at = NAMES.index(name)
    return [NAMES, *([*r[:at], change(n, r[at]), *r[at + 1 :]] for n, r in enumerate(rows()))]


def lines(table, separator=",", form="{}"):
    return "".join(separator.join(map(form.format, row)) + "\n" for row in table).encode()


class Watched(io.BytesIO):
    was_read_whole = False

    def read(self, size=-1):
        self.was_read_whole |= size < 0
        return super().read(size)


def outcome(upload, output, within=None):
    try:
        reply = scoring.answer_upload(predictor(), upload, output, within or limits())
    except InvalidInputError as error:
        return type(error), str(error)
    return b"".join(reply.chunks), list(reply.counts.items())


def is_read_in_pieces(data, output="csv", within=None, **options):
    file = Watched(data)
    whole = outcome(Upload(data, [options]), output, within)
    assert outcome(Upload(b"", [options], file=file), output, within) == whole
    return not file.was_read_whole


IN_PIECES = {
    "plain": changed(),
    "odd cells": changed(size_300="NA", size_301="", colour_400="pink", size_599="1e9"),
    "a formula far down": changed(note_550="=1+1"),
    "UTF-8 far down": changed(note_550="Grüße aus Köln, schöne Füße"),
    "a byte order mark": b"\xef\xbb\xbf" + changed(),
    "gzip": gzip.compress(changed(), mtime=0),
    "titles": b'Sales of 5" disks\n\n' + changed(),
    "no last line break": changed().rstrip(),
    "empty last lines": lines([NAMES, *rows()]) + b"\n\n",
    "cells of many lines": to_csv(with_every("note", lambda n, t: f'{t}\n"a"\nb' * (n % 3))),
    "quoted blanks at the start": lines(
        with_every("note", lambda n, t: t if n > 9 else ""), ",", '"{}"'
    ),
    "quoted NA": lines(with_every("colour", lambda n, t: t if n % 50 else "NA"), ",", '"{}"'),
    "decimal commas": lines(with_every("size", lambda _, t: t.replace(".", ",")), ";"),
    "a trailing separator": lines([NAMES, *rows()]).replace(b"\n", b",\n"),
}
AS_A_WHOLE = {
    "months first, shown late": lines(
        with_every("day", lambda n, _: f"03/{25 if n == 590 else n % 12 + 1:02}/2024")
    ),
    "a decimal comma, shown late": lines(
        with_every("size", lambda n, _: "0,5" if n == 590 else f"{n % 9 + 1},{n:03}"), ";"
    ),
    "a word among the last numbers": changed(size_590="big"),
    "two faults": changed(day_100="never", size_590="big"),
    "a short last row": changed() + b"1,red\n",
    "an empty line": lines([NAMES, *rows()[:300], [], *rows()[300:]]),
    "swallowed rows": lines(with_every("note", lambda n, t: {400: '"a', 403: 'b"'}.get(n, t))),
    "an open quote": lines(with_every("note", lambda n, t: '"a' if n == 400 else t)),
    "Windows-1252": changed(note_550="Grüße aus Köln").decode().encode("cp1252"),
    "UTF-16": changed().decode().encode("utf-16"),
    "gzip cut short": gzip.compress(changed(), mtime=0)[:-20],
    "JSON Lines": b'{"size": 1, "colour": "red", "day": "2024-01-02"}\n' * ROWS,
}


@pytest.mark.parametrize("kind", [*IN_PIECES, *AS_A_WHOLE])
@pytest.mark.parametrize(
    ("output", "options"), [("csv", {"keep_dialect": True}), ("json", {"explain": True})]
)
def test_the_reply_or_the_refusal_is_that_of_the_whole_file(kind, output, options):
    data = (IN_PIECES | AS_A_WHOLE)[kind]
    assert is_read_in_pieces(data, output, **options) == (kind in IN_PIECES)


def test_limits_count_all_the_pieces():
    assert not is_read_in_pieces(changed(), within=limits(max_rows=ROWS - 1))
    assert not is_read_in_pieces(IN_PIECES["gzip"], within=limits(max_bytes=10_000))


def test_rows_are_counted_once_though_they_are_read_twice(monkeypatch):
    seen = []
    monkeypatch.setattr(Predictor, "observe", lambda _, batch: seen.append(batch.values.shape[1]))
    outcome(Upload(b"", file=io.BytesIO(changed())), "csv")
    assert len(seen) > 3
    assert sum(seen) == ROWS


def test_the_library_scores_a_long_file_to_another_or_over_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "LONG_FILE_BYTES", 1000)
    model, whole = gaintree.fit(changed(), target="colour", algorithm="cart"), io.BytesIO()
    source, other = tmp_path / "table.csv", tmp_path / "scored.csv"
    source.write_bytes(changed())
    counts = model.score(changed(), whole)
    assert model.score(source, other) == model.score(source, source) == counts
    assert other.read_bytes() == source.read_bytes() == whole.getvalue()
