"""Training and predicting without a server, and making tables."""

import csv
import io
from pathlib import Path

import numpy as np
import orjson

from gaintree.domain.models.nodes import describe_nodes
from gaintree.exports.text import as_text
from gaintree.library import scoring, training
from gaintree.library.predictor import Predictor
from gaintree.library.uploads import Upload
from gaintree.server.settings import Settings
from gaintree.tables.options import Limits
from tests.support.needs import EXAMPLES

TENNIS = (EXAMPLES / "tennis.csv").read_bytes()
SUNNY_DAY = {"outlook": "sunny", "humidity": "high", "wind": "weak"}


def limits(**changed):
    defaults = {name: Settings.model_fields[name].default for name in Limits.__annotations__}
    return Limits(**defaults | changed)


def as_bytes(table):
    """In a str, " / " parts the lines. Lists and dicts are sent as JSON."""
    if isinstance(table, Path):
        return table.read_bytes()
    if isinstance(table, str):
        return table.replace(" / ", "\n").encode() + b"\n"
    return table if isinstance(table, bytes) else orjson.dumps(table)


def fit(table, within=None, **options):
    upload = Upload(as_bytes(table), [{"evaluate": False} | options])
    return training.train(upload, within or limits())


def text(table, **options):
    return as_text(fit(table, **options))


def nodes(model):
    return list(describe_nodes(model, range(len(model.tree))))


def scored(model, table, output=None, **options):
    upload = Upload(as_bytes(table), [options])
    chunks = scoring.answer_upload(Predictor("0" * 24, model), upload, output, limits()).chunks
    return b"".join(chunks)


def predictions(model, table, **options):
    table = {"rows": table} if isinstance(table, list) else table
    return orjson.loads(scored(model, table, "json", **options))["predictions"]


def answers(model, table, **options):
    return [prediction["value"] for prediction in predictions(model, table, **options)]


def to_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue().encode()


def from_csv(data):
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


def mixed_rows(size, seed=0, blanks=0.0, classes=3):
    """A header and rows with every type of column. With no classes, the target is a number."""
    random = np.random.default_rng(seed)
    colours = ["red", "Green", "blue", "O'Brien", "Köln"]
    towns = ["a,a", "R&D", '5" disk', "100%"]
    rows = [["size", "count", "colour", "town", "member", "since", "y"]]
    for _ in range(size):
        x = random.normal()
        drawn = random.integers((30, len(colours), len(towns), 2, 300))
        count, colour, town, member, day = drawn.tolist()
        town_effect = -1 if towns[town] == "R&D" else 0
        noise = random.normal() / 3
        signal = x + count / 15 + colour % 2 + town_effect + member - day / 200 + noise
        since = str(np.datetime64("2023-06-01") + np.timedelta64(day, "D"))
        cells = [round(x, 4), count, colours[colour], towns[town], bool(member), since]
        target = f"c{int(np.clip(signal, 0, classes - 1))}" if classes else round(signal, 3)
        rows.append([None if random.random() < blanks else cell for cell in cells] + [target])
    return rows
