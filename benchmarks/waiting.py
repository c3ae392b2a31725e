"""The longest wait of a plain prediction beside heavy work

One caller sends single rows, each as soon as the last is answered, for as long as the heavy work
lasts. The server has one worker, and may use every core.
"""

import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import orjson

from benchmarks.support.measuring import checked, duration, heading, row, serving
from benchmarks.support.tables import as_csv, as_rows, table
from tests.support.needs import program

LONGEST_WAIT = 0.1  # seconds
SMALL_TREE = {"algorithm": "cart", "max_depth": 6, "evaluate": False}
BOOSTED = {"algorithm": "boosting", "trees": 300, "max_leaves": 31, "evaluate": False}
LARGE_FOREST = "algorithm=forest&trees=60&min_leaf=1&evaluate=false"


def send(server, folder, path, source=None, reply="reply"):
    """By another process, so that the caller who is timed shares no GIL with it."""
    upload = ("-X", "POST", "-T", folder / source) if source else ()
    command = [program("curl"), "-sS", "--fail", *upload, "-o", folder / reply, server.url + path]
    subprocess.run(command, check=True)


def beside(name, work, *predictions):
    """Prints a row, and returns the longest wait. The kinds of prediction take turns."""
    waits = []
    started = time.perf_counter()
    with ThreadPoolExecutor(1) as thread:
        heavy = thread.submit(work)
        while not (waits and heavy.done()):
            for predict in predictions:
                sent = time.perf_counter()
                checked(predict())
                waits.append(time.perf_counter() - sent)
        heavy.result()
    row(name, duration(time.perf_counter() - started), f"{len(waits):,}", duration(max(waits)))
    return max(waits)


def run():
    frame = table(20_000, classes=0)
    heading("Heavy work", "It took", "Predictions beside it", "Longest wait")
    with tempfile.TemporaryDirectory() as name, serving() as server:
        folder = Path(name)
        (folder / "table.csv").write_bytes(as_csv(frame))
        (folder / "few.json").write_bytes(as_rows(frame, 20))
        (folder / "many.json").write_bytes(as_rows(frame, 5000))

        def predicting(options, size, query=""):
            trained = checked(server.http.post("/models", content=as_csv(frame), params=options))
            path = f"{trained.headers['location']}/predict{query}"
            predict = partial(server.http.post, path, content=as_rows(frame, size))
            checked(predict())  # so that the model is loaded
            return path, predict

        _, plain = predicting(SMALL_TREE, 1)
        explain, explained = predicting(BOOSTED, 12, "?explain=true")
        waits = []

        def measure(work, path, source=None, reply="reply", others=()):
            heavy = partial(send, server, folder, path, source, reply)
            waits.append(beside(work, heavy, plain, *others))

        measure("A default fit on 20,000 rows", "/models", "table.csv")
        measure(
            "The same, with 12 explained rows in turn", "/models", "table.csv", others=[explained]
        )
        measure("Explaining 5,000 rows of boosting", explain, "many.json")
        measure("Fitting and storing a large forest", f"/models?{LARGE_FOREST}", "table.csv")
        model = f"/models/{orjson.loads((folder / 'reply').read_bytes())['id']}"
        measure("Loading it", f"/v2{model}/ready")
        measure("Explaining 20 rows of it", f"{model}/predict?explain=true", "few.json")
        measure("Exporting it", f"{model}/export?format=json", reply="forest.json")
        megabytes = (folder / "forest.json").stat().st_size / 1e6
        measure(f"Importing it ({megabytes:.0f} MB)", "/models/import", "forest.json")
    assert max(waits) < LONGEST_WAIT, f"A prediction waited {duration(max(waits))}."
