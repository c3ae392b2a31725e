"""Serving rows of 20 columns: one worker on one core, wrk on another

Gaintree has a key, its metrics and its request log on. Single trees have depth 12, and boosted
models 100 trees of 31 leaves.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import orjson
from skl2onnx import to_onnx
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks import waiting
from benchmarks.files import curl
from benchmarks.support.load import KEY, SERVER_CORE, in_turns, load, peer, shown
from benchmarks.support.measuring import checked, duration, heading, row, serving
from benchmarks.support.tables import WORDS, as_csv, as_rows, table, tensors
from tests.support.needs import ROOT
from tests.support.processes import GAINTREE, free_port

TREE = {"algorithm": "cart", "prune": False, "max_depth": 12, "evaluate": False}
BOOSTED = {"algorithm": "boosting", "trees": 100, "max_leaves": 31, "learning_rate": 0.1}
MLSERVER = ROOT / ".venv/mlserver/bin"
_FIT_FOR_MLSERVER = """
import joblib, numpy as np, sklearn.tree
table = np.load("table.npy")
tree = sklearn.tree.DecisionTreeClassifier(max_depth=12).fit(table[:, :-1], table[:, -1] == 1)
joblib.dump(tree, "model.joblib")
"""


def answered(url, body, headers=None):
    headers = {"authorization": f"Bearer {KEY}", "content-type": "application/json"} | (
        headers or {}
    )
    return checked(httpx.post(url, content=body, headers=headers))


def predicting(url, frame, size):
    """A request, once the answers there have been checked."""
    found = answered(url, as_rows(frame, 1000)).json()["predictions"]
    assert np.equal([p["value"] for p in found], frame["y"].head(1000).to_list()).mean() > 0.75
    return url, as_rows(frame, size)


def save_peer_model(model, frame, folder):
    codes = {word: code for code, word in enumerate(WORDS)}
    columns = [(name, name.startswith("c")) for name in frame.columns[:-1]]
    cells = [frame[c].replace_strict(codes) if is_word else frame[c] for c, is_word in columns]
    cells = np.array(cells, np.float32).T
    model.fit(cells, frame["y"].to_numpy())
    (folder / "model.pickle").write_bytes(pickle.dumps((model, columns, codes)))
    graph = to_onnx(model, cells[:1], options={"zipmap": False})
    (folder / "model.onnx").write_bytes(graph.SerializeToString())


@contextmanager
def under_uvicorn(module, folder, **variables):
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "uvicorn",
        f"benchmarks.peers.{module}:app",
        "--port",
        str(port),
    ]
    with peer([*command, "--no-access-log", "--no-proxy-headers"], folder, **variables):
        yield f"http://127.0.0.1:{port}/predict"


def compare(work, ours, name, theirs, folder):
    ours, theirs = in_turns(ours, theirs, folder)
    row(work, shown(ours), f"{name}: {shown(theirs)}", f"**{ours[0] / theirs[0]:.2f}×**")


def beside_fastapi(kind, url, model, runtimes, frame, folder):
    save_peer_model(model, frame, folder)
    for runtime in runtimes:
        variables = {"PEER_MODEL": str(folder), "PEER_RUNTIME": runtime}
        with under_uvicorn("server", folder, **variables) as other:
            for work, size in {"one row": 1, "1,000 rows": 1000}.items():
                ours, theirs = (predicting(each, frame, size) for each in (url, other))
                compare(f"{kind}, {work}", ours, f"FastAPI, {runtime}", theirs, folder)


def other_ways_to_one_row(server, model, frame, folder):
    url, infer = f"{server.url}/models/{model}/predict", f"{server.url}/v2/models/{model}/infer"
    plain = predicting(url, frame, 1)
    with under_uvicorn("empty", folder) as empty:
        compare("A tree, one row", plain, "An empty app", (empty, as_rows(frame, 1)), folder)
    explained = predicting(f"{url}?explain=true", frame, 1)
    compare("One row with `explain`", explained, "Plain", plain, folder)
    body = tensors(frame.drop("y").head(1))
    (expected,) = answered(*plain).json()["predictions"]
    assert answered(infer, body).json()["outputs"][0]["data"] == [expected["value"]]
    compare("One row through `/v2`", (infer, body), "Plain", plain, folder)


@contextmanager
def mlserver(frame, folder):
    np.save(folder / "table.npy", frame.with_columns(y=frame["y"] == "class1").to_numpy())
    subprocess.run([MLSERVER / "python", "-c", _FIT_FOR_MLSERVER], cwd=folder, check=True)
    ports = {f"{kind}_port": free_port() for kind in ("http", "grpc", "metrics")}
    settings = {"host": "127.0.0.1", "debug": False, "parallel_workers": 0} | ports
    model = {"name": "tree", "implementation": "mlserver_sklearn.SKLearnModel"}
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "model-settings.json").write_text(json.dumps(model))
    with peer([MLSERVER / "mlserver", "start", folder], folder, "Loaded model", PYTHONPATH=""):
        yield f"http://127.0.0.1:{ports['http_port']}/v2/models/tree/infer"


def matrices(server, folder):
    frame = table(30_000)
    model = checked(server.http.post("/models", content=as_csv(frame), params=TREE)).json()["id"]
    url, cells = f"{server.url}/v2/models/{model}/infer", frame.drop("y").head(1000).to_numpy()
    matrix = {"name": "input-0", "shape": list(cells.shape), "datatype": "FP64"}
    as_json = orjson.dumps({"inputs": [matrix | {"data": cells.ravel().tolist()}]})
    head = orjson.dumps({"inputs": [matrix | {"parameters": {"binary_data_size": cells.nbytes}}]})
    as_binary = (head + cells.tobytes(), {"Inference-Header-Content-Length": str(len(head))})
    truth = frame["y"].head(1000).to_numpy()
    with mlserver(frame, folder) as theirs:
        found = answered(theirs, as_json).json()["outputs"][0]["data"]
        assert np.equal(found, truth == "class1").mean() > 0.75
        for form, ours in {"JSON": (url, as_json), "binary": (url, *as_binary)}.items():
            found = answered(*ours).json()["outputs"][0]["data"]
            assert np.equal(found, truth.astype(str)).mean() > 0.75
            work = f"1,000 rows of numbers through `/v2`, {form}"
            compare(work, ours, "MLServer, JSON", (theirs, as_json), folder)


def beside_heavy_work(server, url, frame, folder):
    """Single rows while a heavy request is repeated."""
    (folder / "fit.csv").write_bytes(as_csv(table(1_000_000)))
    (folder / "batch.json").write_bytes(as_rows(frame, len(frame)))
    timing = ("-H", f"Authorization: Bearer {KEY}", "-o", os.devnull, "-w", "%{time_total}")
    fit = f"{server.url}/models?algorithm=cart&prune=false&evaluate=false"

    def repeat(target, source, done, times):
        while not done.is_set() and len(times) < 100:
            times.append(float(curl(target, folder / source, *timing)))

    for work, *request in (
        ("1M-row fits", fit, "fit.csv"),
        ("100,000-row batches", url, "batch.json"),
    ):
        done, times = threading.Event(), []
        thread = threading.Thread(target=repeat, args=(*request, done, times))
        thread.start()
        result = load(folder, url, as_rows(frame, 1), seconds=10)
        done.set()
        thread.join()
        detail = f"{shown(result)}, longest {duration(result[2])}"
        row(f"One row, beside {work} ({duration(np.median(times))} each)", detail, "", "")


def run():
    frame = table(100_000, 10, 10)
    heading("Work", "Gaintree", "Beside", "Ratio")
    with (
        tempfile.TemporaryDirectory() as name,
        serving(command=[*SERVER_CORE, *GAINTREE], api_key=KEY) as server,
    ):
        folder = Path(name)
        tree, boosted = (
            checked(server.http.post("/models", content=as_csv(frame), params=options)).json()["id"]
            for options in (TREE, BOOSTED | {"evaluate": False})
        )
        url, boosted_url = (f"{server.url}/models/{model}/predict" for model in (tree, boosted))
        runtimes = ("onnxruntime", "scikit-learn")
        beside_fastapi("A tree", url, DecisionTreeClassifier(max_depth=12), runtimes, frame, folder)
        booster = GradientBoostingClassifier(
            max_leaf_nodes=31, max_depth=None, max_features=5, subsample=0.2
        )
        beside_fastapi("Boosting", boosted_url, booster, runtimes[:1], frame, folder)
        other_ways_to_one_row(server, tree, frame, folder)
        matrices(server, folder)
        beside_heavy_work(server, url, frame, folder)
    print()
    waiting.run()
