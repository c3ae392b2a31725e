"""Whole files over HTTP, 20 columns of numbers or of words

Memory is the peak above the idle process, and in brackets the whole peak. Each upload meets a fresh
server, and is sent by curl.
"""

import json
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import polars as pl

from benchmarks.support.measuring import duration, heading, megabytes, row, serving, timed
from benchmarks.support.tables import table

ID3 = "algorithm=id3&evaluate=false"
FULL_CART = "algorithm=cart&prune=false&evaluate=false"


def curl(url, source, *more):
    command = ["curl", "-sS", "--fail-with-body", "-X", "POST", "-T", source, url, *more]
    return subprocess.run(command, check=True, capture_output=True).stdout


def peer(*arguments):
    command = [sys.executable, "-m", "benchmarks.peers.script", *arguments]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def measured(server, work):
    idle = megabytes(server.process.pid, "VmRSS")
    seconds, result = timed(work, 1)
    return {
        "seconds": seconds,
        "idle": idle,
        "peak": megabytes(server.process.pid, "VmHWM"),
    }, result


def used(run):
    return run["peak"] - run["idle"]


def shown(run):
    return f"{duration(run['seconds'])}, {used(run):.0f} MB ({run['peak']:.0f})"


def upload(source, query):
    with serving() as server:
        return measured(server, lambda: curl(f"{server.url}/models?{query}", source))[0]


def repeated(source, times):
    header, _, rows = source.read_bytes().partition(b"\n")
    longer = source.with_name("longer.csv")
    with longer.open("wb") as file:
        file.writelines([header, b"\n", *[rows] * times])
    return longer


def check_scored(file, rows):
    """A full tree answers its own training rows rightly."""
    are_right = pl.col("prediction") == pl.col("y")
    counts = pl.scan_csv(file).select(pl.len(), are_right.sum()).collect(engine="streaming")
    assert counts.row(0) == (rows, rows)


def on_words(source, model):
    """Ours and the peer's. Both trees are grown in full, so both must know their rows."""
    with serving() as server:
        ours, reply = measured(server, lambda: curl(f"{server.url}/models?{ID3}", source))
        scores = curl(f"{server.url}/models/{json.loads(reply)['id']}/evaluate", source)
    theirs, sample = peer("train-words", source, model), pd.read_csv(source, nrows=10_000)
    target = sample.pop("y")
    assert json.loads(scores)["accuracy"] == 1
    assert pickle.loads(model.read_bytes()).score(sample, target) == 1
    return ours, theirs


def run():
    heading("Work", "Gaintree", "pandas and scikit-learn", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        source, model, out = (Path(folder, name) for name in ("table.csv", "model", "scored.csv"))

        def report(work, ours, theirs=None, file=source):
            beside = (
                (shown(theirs), f"**{theirs['seconds'] / ours['seconds']:.1f}×**")
                if theirs
                else ("", "")
            )
            row(f"{work} ({file.stat().st_size / 1e6:.0f} MB)", shown(ours), *beside)

        table(1_000_000).write_csv(source)
        with serving() as server:
            ours, reply = measured(server, lambda: curl(f"{server.url}/models?{FULL_CART}", source))
            report("1M rows to a stored full `cart`", ours, peer("train", source, model))
            server.stop()
            server.start()
            url = f"{server.wait().url}/models/{json.loads(reply)['id']}/predict"
            ours, _ = measured(server, lambda: curl(url, source, "-o", out))
            check_scored(out, 1_000_000)
            theirs = peer("score", source, model, out)
            report("Scoring 1M rows", ours, theirs)
            # The same rows ten times over, which is past the default limit on bytes.
            longer = repeated(source, 10)
            server.stop()
            server.env["GAINTREE_MAX_BYTES"] = str(2**31)
            server.start()
            server.wait()
            tenfold, _ = measured(server, lambda: curl(url, longer, "-o", out))
            check_scored(out, 10_000_000)
            report("Scoring 10M rows", tenfold, file=longer)
            longer.unlink()
        shares = f"**{used(ours) / used(theirs):.2f}×**; {used(tenfold) / used(theirs):.2f}× at 10M"
        row("Memory for scoring, as a share of the peer's at 1M rows", "", "", shares)
        table(500_000, numbers=0, words=20).write_csv(source)
        report("500,000 rows of words to a stored `id3`", *on_words(source, model))
        table(1_000_000).write_csv(source)
        report("1M rows with default options", upload(source, ""))
        table(1_000_000, digits=0).cast({pl.Float64: pl.Int8}).write_csv(source)
        report("1M rows of one digit, default options", upload(source, ""))
        for rows, label in ((300_000, "300,000"), (3_000_000, "3M")):
            table(rows).write_csv(source)
            report(f"{label} rows to a stored full `cart`", upload(source, FULL_CART))
