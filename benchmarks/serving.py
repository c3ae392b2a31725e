"""Serving rows of 20 mixed columns: one worker on one core, wrk on another

Gaintree has a key, its metrics and its request log on. Both trees have depth 12.
"""

import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import httpx
import numpy as np
import orjson
from skl2onnx import to_onnx
from sklearn.tree import DecisionTreeClassifier

from benchmarks.files import curl
from benchmarks.measuring import checked, duration, heading, row, serving
from benchmarks.tables import WORDS, as_csv, table
from tests.support.needs import program
from tests.support.processes import GAINTREE, Process, environment, free_port, until

KEY, SECONDS = "benchmark", 5
SERVER_CORE, LOAD_CORE = (
    ["taskset", "-c", str(core)] for core in sorted(os.sched_getaffinity(0))[:2]
)
_SCRIPT = """
wrk.method = "POST"
wrk.body = io.open("{body}", "rb"):read("*a")
wrk.headers["Content-Type"] = "application/json"
wrk.headers["Authorization"] = "Bearer {key}"
done = function(summary, latency)
  local e = summary.errors
  print("result", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e6,
        latency.max / 1e6, e.status + e.timeout + e.read + e.write + e.connect)
end
"""


def load(url, body, folder, connections=16, seconds=SECONDS):
    """Requests a second, and the 99th percentile and longest of their times."""
    (folder / "body.json").write_bytes(body)
    (folder / "load.lua").write_text(_SCRIPT.format(body=folder / "body.json", key=KEY))
    command = [
        *LOAD_CORE,
        program("wrk"),
        "-t1",
        f"-c{connections}",
        f"-d{seconds}s",
        "--timeout",
        "30s",
    ]
    printed = subprocess.run(
        [*command, "-s", folder / "load.lua", url], capture_output=True, text=True
    ).stdout
    rate, p99, longest, errors = map(float, re.search("result(.*)", printed)[1].split())
    assert errors == 0, printed
    return rate, p99, longest


def median_load(*given):
    return sorted(load(*given, seconds=3) for _ in range(3))[1]


def check_answers(url, sample):
    body = {"rows": sample.drop("y").to_dicts()}
    reply = checked(httpx.post(url, json=body, headers={"authorization": f"Bearer {KEY}"}))
    right = np.equal([p["value"] for p in reply.json()["predictions"]], sample["y"].to_list())
    assert right.mean() > 0.75


def save_peer_model(frame, folder):
    codes = {word: code for code, word in enumerate(WORDS)}
    columns = [(name, name.startswith("c")) for name in frame.columns[:-1]]
    cells = [frame[c].replace_strict(codes) if is_word else frame[c] for c, is_word in columns]
    cells = np.array(cells, np.float32).T
    tree = DecisionTreeClassifier(max_depth=12).fit(cells, frame["y"].to_numpy())
    (folder / "model.pickle").write_bytes(pickle.dumps((tree, columns, codes)))
    graph = to_onnx(tree, cells[:1], options={"zipmap": False})
    (folder / "model.onnx").write_bytes(graph.SerializeToString())


def peer_results(runtime, folder, sample, bodies):
    port = free_port()
    command = [*SERVER_CORE, sys.executable, "-m", "uvicorn", "benchmarks.peer_server:app"]
    env = environment() | {"PEER_MODEL": str(folder), "PEER_RUNTIME": runtime}
    peer = Process([*command, "--port", str(port), "--no-access-log"], folder, env)
    try:
        until(lambda: "Uvicorn running" in peer.log)
        url = f"http://127.0.0.1:{port}/predict"
        check_answers(url, sample)
        return [median_load(url, body, folder) for body in bodies]
    finally:
        peer.stop()


def beside(heavy, *given):
    """Single rows while a heavy request is repeated, and how long that request took."""
    done, times = threading.Event(), []

    def repeat():
        while not done.is_set() and len(times) < 100:
            times.append(float(heavy()))

    thread = threading.Thread(target=repeat)
    thread.start()
    result = load(*given, seconds=10)
    done.set()
    thread.join()
    return result, sorted(times)[len(times) // 2]


def shown(result):
    return f"{result[0]:,.0f}/s, p99 {duration(result[1])}"


def run():
    frame = table(100_000, 10, 10)
    sample = frame.head(1000)
    bodies = [orjson.dumps({"rows": frame.drop("y").head(n).to_dicts()}) for n in (1, 1000)]
    heading("Work", "Gaintree", "FastAPI, onnxruntime", "FastAPI, scikit-learn", "Ratio")
    with (
        tempfile.TemporaryDirectory() as name,
        serving(command=[*SERVER_CORE, *GAINTREE], api_key=KEY) as server,
    ):
        folder = Path(name)
        options = {"algorithm": "cart", "prune": False, "max_depth": 12, "evaluate": False}
        model = checked(server.http.post("/models", content=as_csv(frame), params=options)).json()[
            "id"
        ]
        url = f"{server.url}/models/{model}/predict"
        check_answers(url, sample)
        ours = [median_load(url, body, folder) for body in bodies]
        save_peer_model(frame, folder)
        peers = [
            peer_results(runtime, folder, sample, bodies)
            for runtime in ("onnxruntime", "scikit-learn")
        ]
        for work, our, *theirs in zip(
            ("One row, 16 connections", "1,000 row objects"), ours, *peers, strict=True
        ):
            row(work, shown(our), *map(shown, theirs), f"**{our[0] / max(theirs)[0]:.1f}×**")

        (folder / "fit.csv").write_bytes(as_csv(table(1_000_000)))
        (folder / "batch.json").write_bytes(orjson.dumps({"rows": frame.drop("y").to_dicts()}))
        timing = ("-H", f"Authorization: Bearer {KEY}", "-o", os.devnull, "-w", "%{time_total}")
        for work, target, source in (
            (
                "1M-row fits",
                f"{server.url}/models?algorithm=cart&prune=false&evaluate=false",
                "fit.csv",
            ),
            ("100,000-row batches", url, "batch.json"),
        ):
            result, seconds = beside(
                lambda t=target, s=source: curl(t, folder / s, *timing), url, bodies[0], folder
            )
            detail = f"{shown(result)}, longest {duration(result[2])}"
            row(f"One row, beside {work} ({duration(seconds)} each)", detail, "", "", "")
