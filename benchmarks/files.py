"""Whole files over HTTP, 20 number columns

Memory is the peak above the idle process, and in brackets the whole peak. Each upload meets a fresh
server, and is sent by curl.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.measuring import duration, heading, megabytes, row, serving, timed
from benchmarks.tables import table

FULL_CART = "algorithm=cart&prune=false&evaluate=false"


def curl(url, source, *more):
    command = ["curl", "-sS", "--fail-with-body", "-X", "POST", "-T", source, url, *more]
    return subprocess.run(command, check=True, capture_output=True).stdout


def peer(*arguments):
    command = [sys.executable, "-m", "benchmarks.peer_script", *arguments]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def measured(server, work):
    idle = megabytes(server.process.pid, "VmRSS")
    seconds, result = timed(work, 1)
    return {
        "seconds": seconds,
        "idle": idle,
        "peak": megabytes(server.process.pid, "VmHWM"),
    }, result


def shown(run):
    return f"{duration(run['seconds'])}, {run['peak'] - run['idle']:.0f} MB ({run['peak']:.0f})"


def upload(source, query):
    with serving() as server:
        return measured(server, lambda: curl(f"{server.url}/models?{query}", source))[0]


def run():
    heading("Work", "Gaintree", "pandas and scikit-learn", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        source, model, out = (Path(folder, name) for name in ("table.csv", "model", "scored.csv"))

        def report(work, ours, theirs=None):
            beside = (
                (shown(theirs), f"**{theirs['seconds'] / ours['seconds']:.1f}×**")
                if theirs
                else ("", "")
            )
            row(f"{work} ({source.stat().st_size / 1e6:.0f} MB)", shown(ours), *beside)

        table(1_000_000).write_csv(source)
        with serving() as server:
            ours, reply = measured(server, lambda: curl(f"{server.url}/models?{FULL_CART}", source))
            report("1M rows to a stored full `cart`", ours, peer("train", source, model))
            server.stop()
            server.start()
            url = f"{server.wait().url}/models/{json.loads(reply)['id']}/predict"
            ours, _ = measured(server, lambda: curl(url, source, "-o", out))
            scored = pl.read_csv(out)
            assert len(scored) == 1_000_000 and scored["prediction"].equals(scored["y"])
            report("Scoring 1M rows", ours, peer("score", source, model, out))
        report("1M rows with default options", upload(source, ""))
        table(1_000_000, digits=0).cast({pl.Float64: pl.Int8}).write_csv(source)
        report("1M rows of one digit, default options", upload(source, ""))
        for rows, label in ((300_000, "300,000"), (3_000_000, "3M")):
            table(rows).write_csv(source)
            report(f"{label} rows to a stored full `cart`", upload(source, FULL_CART))
