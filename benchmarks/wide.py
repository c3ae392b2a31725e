"""Everything else that users wait for, over HTTP, at one size and at ten times that size"""

import functools
import io

import orjson
import polars as pl

from benchmarks.support.measuring import checked, duration, heading, row, serving, timed
from benchmarks.support.tables import as_csv, table, tensors
from tests.support.models import TENNIS
from tests.support.processes import Postgres
from tests.tables.making.savings import parquet, workbook

FULL = {"algorithm": "cart", "prune": False, "evaluate": False}
C45, AUTO = {"algorithm": "c45", "evaluate": False}, {}
mixed = functools.partial(table, numbers=10, words=10)


def by_first_column(rows):
    """500 classes that can be learned. In the usual table, noise hides so fine a target."""
    return mixed(rows).with_columns(
        y="class" + ((pl.col("x0").rank("ordinal") - 1) * 500 // rows).cast(str)
    )


def panel(rows):
    """Five rows for each customer, over two years."""
    at = pl.int_range(rows, eager=True)
    days = (19_000 + at * 730 // rows).cast(pl.Date)
    added = {"customer": at % (rows // 5), "day": days, "w": 1 + at % 3}
    return pl.DataFrame(added).hstack(mixed(rows))


def json_lines(frame):
    out = io.BytesIO()
    frame.write_ndjson(out)
    return out.getvalue()


def json_rows(frame):
    return orjson.dumps({"rows": frame.to_dicts()})


TRAINING = [
    ("`auto`, evaluated", 1_000, lambda n: as_csv(mixed(n)), AUTO),
    ("`auto`, evaluated", 100_000, lambda n: as_csv(mixed(n)), AUTO),
    ("`auto`, regression, evaluated", 1_000, lambda n: as_csv(mixed(n, classes=0)), AUTO),
    ("`auto`, 2,000 columns, evaluated", 1_000, lambda n: as_csv(table(n, 1000, 1000)), AUTO),
    ("`auto`, 500 classes, evaluated", 10_000, lambda n: as_csv(by_first_column(n)), AUTO),
    (
        "`auto`, with entities, dates and weights",
        10_000,
        lambda n: as_csv(panel(n)),
        {"weight": "w"},
    ),
    (
        "`auto`, two monotone columns",
        10_000,
        lambda n: as_csv(mixed(n)),
        {"increasing": ["x0", "x2"]},
    ),
    ("`boosting`, evaluated", 10_000, lambda n: as_csv(mixed(n)), {"algorithm": "boosting"}),
    ("`forest`, evaluated", 10_000, lambda n: as_csv(mixed(n)), {"algorithm": "forest"}),
    ("`c45`", 100_000, lambda n: as_csv(mixed(n)), C45),
    ("`c45`, 30% blanks", 10_000, lambda n: as_csv(mixed(n, blanks=0.3)), C45),
    ("Full `cart`, 2,000 columns", 1_000, lambda n: as_csv(table(n, 1000, 1000)), FULL),
    ("Full `cart`, 500 classes", 10_000, lambda n: as_csv(mixed(n, classes=500)), FULL),
    (
        "Full `cart`, 10,000 categories",
        100_000,
        lambda n: as_csv(table(n, 18, 2, levels=10_000)),
        FULL,
    ),
    ("Full `cart`, 50% blanks", 100_000, lambda n: as_csv(mixed(n, blanks=0.5)), FULL),
    ("Full `cart`, sorted numbers", 100_000, lambda n: as_csv(table(n).sort("x0")), FULL),
    ("Full `cart`, tied numbers", 100_000, lambda n: as_csv(table(n, digits=0)), FULL),
    ("Full `cart`, regression", 100_000, lambda n: as_csv(mixed(n, classes=0)), FULL),
    ("Full `cart` from Parquet", 100_000, lambda n: parquet(mixed(n)), FULL),
    ("Full `cart` from JSON", 10_000, lambda n: json_rows(mixed(n)), FULL),
    ("Full `cart` from JSON Lines", 10_000, lambda n: json_lines(mixed(n)), FULL),
    (
        "Full `cart` from xlsx",
        5_000,
        lambda n: workbook([mixed(n).columns, *mixed(n).rows()]),
        FULL,
    ),
]


def compare(work, size, unit, seconds_for):
    small, large = seconds_for(size), seconds_for(10 * size)
    row(work, f"{size:,} {unit}", duration(small), duration(large), f"{large / small:.1f}×")


def train(http, data, options):
    return checked(http.post("/models", content=data, params=options)).json()


def time_training(http):
    for work, rows, make, options in TRAINING:

        def seconds_for(size, make=make, options=options):
            data = make(size)
            seconds, model = timed(lambda: train(http, data, options), 3 if size < 1e5 else 1)
            assert model["rows"] >= size and model["leaves"] > 1
            return seconds

        compare(work, rows, "rows", seconds_for)


def time_predicting(server):
    model = train(server.http, as_csv(mixed(20_000)), FULL | {"max_depth": 10})["id"]
    predict = f"/models/{model}/predict"
    options = {"algorithm": "boosting", "evaluate": False}
    boosted = f"/models/{train(server.http, as_csv(mixed(5000)), options)['id']}"
    for work, rows, path, make in (
        ("Predict JSON", 10_000, predict, json_rows),
        (
            "Predict JSON, 10% blanks",
            10_000,
            predict,
            lambda frame: json_rows(mixed(len(frame), blanks=0.1)),
        ),
        ("Predict JSON with `explain`", 1_000, f"{predict}?explain=true", json_rows),
        ("Score CSV with `explain`", 100_000, f"{predict}?explain=true", as_csv),
        (
            "Score CSV by `boosting`, with `explain`",
            1_000,
            f"{boosted}/predict?explain=true",
            as_csv,
        ),
        ("Drift", 100_000, f"/models/{model}/drift", as_csv),
        ("Open Inference Protocol", 1_000, f"/v2/models/{model}/infer", tensors),
    ):

        def seconds_for(size, path=path, make=make):
            data = make(mixed(size))
            seconds, reply = timed(lambda: checked(server.http.post(path, content=data)))
            answers = reply.content.count(b"class0") + reply.content.count(b"class1")
            assert answers >= size or reply.json()["rows"] == size
            return seconds

        compare(work, rows, "rows", seconds_for)


def time_big_models(server, database):
    @functools.cache
    def model(leaves):
        return train(server.http, as_csv(mixed(leaves, classes=0)), FULL)["id"]

    def cold(leaves):
        path, body = f"/models/{model(leaves)}/predict", json_rows(mixed(1, classes=0))
        return timed(lambda: checked(server.http.post(path, content=body)), 1)[0]

    def listing(models):
        while stored[0] < models:
            stored[0] += bool(train(server.http, TENNIS, {"evaluate": False}))
        return timed(lambda: checked(server.http.get("/models")), 9)[0]

    stored = [0]
    compare(f"First prediction of a cold model, {database}", 10_000, "leaves", cold)
    for path in (
        "tree",
        "leaves",
        *(
            f"export?format={f}"
            for f in ("text", "rules", "svg", "sql", "python", "onnx", "pmml", "json")
        ),
    ):
        if database == "SQLite":
            compare(
                f"`/{path}`",
                10_000,
                "leaves",
                lambda n, p=path: timed(
                    lambda: checked(server.http.get(f"/models/{model(n)}/{p}")), 1
                )[0],
            )
    compare(f"Listing, {database}", 1_000, "models", listing)


def run():
    heading("Work", "Size", "Time", "At 10× the size", "Growth")
    with serving() as server:
        time_training(server.http)
        time_predicting(server)
        time_big_models(server, "SQLite")
    cluster = Postgres()
    try:
        with serving(database_url=cluster.new_database()) as server:
            compare(
                "Full `cart`, stored in PostgreSQL",
                100_000,
                "rows",
                lambda n: timed(functools.partial(train, server.http, as_csv(mixed(n)), FULL), 1)[
                    0
                ],
            )
            time_big_models(server, "PostgreSQL")
    finally:
        cluster.close()
