"""Running an export in its real engine.

Each gives a dict for a row, with `value`, `probabilities` and perhaps `leaf`; or None where the
export refuses that row.
"""

import json
import math
import os
import subprocess
import sys
from contextlib import closing

import numpy as np

from gaintree.domain.schema.text import cell_text
from tests.support.needs import program

_PYTHON = """
import json, sys
sys.path.insert(0, ".")
from model import predict
def answer(row):
    try:
        return predict(row)
    except ValueError:
        return None
print(json.dumps([answer(row) for row in json.load(sys.stdin)]))
"""
_JAVASCRIPT = """
import { readFileSync } from "node:fs";
import { predict } from "./model.mjs";
function answer(row) {
  try {
    return predict(row);
  } catch (error) {
    if (error.constructor !== Error) throw error;
    return null;
  }
}
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(answer)));
"""


def _run(command, folder, rows):
    done = subprocess.run(command, cwd=folder, input=json.dumps(rows).encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def in_python(export, rows, folder):
    (folder / "model.py").write_bytes(export)
    return _run([sys.executable, "-I", "-S", "-B", "-W", "error", "-c", _PYTHON], folder, rows)


def in_node(export, rows, folder):
    (folder / "model.mjs").write_bytes(export)
    return _run([program("node"), "--input-type=module", "-e", _JAVASCRIPT], folder, rows)


def in_onnxruntime(export, rows, features):
    """Numbers, dates and times go in as doubles."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnx
    import onnxruntime

    onnx.checker.check_model(export, full_check=True)
    session, feed = onnxruntime.InferenceSession(export), {}
    for given in session.get_inputs():
        feature, cells = features[given.name], [row[given.name] for row in rows]
        if not feature.has_labels:
            feed[given.name] = np.array([[feature.encode(cell)] for cell in cells])
        else:
            texts = [["" if cell is None else cell_text(cell)] for cell in cells]
            feed[given.name] = np.array(texts, object)
    values, *shares = (output.tolist() for output in session.run(None, feed))
    classes = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
    if not classes:
        return [None if math.isnan(value) else {"value": value} for value in values]
    assert [value == "" for value in values] == [math.isnan(row[0]) for row in shares[0]]
    found = [
        {"value": value, "probabilities": dict(zip(classes, row, strict=True))} if value else None
        for value, row in zip(values, shares[0], strict=True)
    ]
    return found if feed else found * len(rows)


def in_jpmml(export, rows, classes):
    program("java")
    from jpmml_evaluator import make_evaluator

    evaluate = make_evaluator(export, backend="jpype").verify().evaluate
    found = []
    for row in rows:
        theirs = evaluate({k: cell_text(v) if isinstance(v, bool) else v for k, v in row.items()})
        found.append(_answer(theirs, "predicted_y", classes))
    return found


def in_database(export, rows, connection, dialect, types, classes):
    """The table is `data`, and `types` has the type of each of its columns."""
    quote, mark = "`" if dialect == "mysql" else '"', "?" if dialect == "sqlite" else "%s"
    typed = [f"{quote}{n.replace(quote, quote * 2)}{quote} {kind}" for n, kind in types.items()]

    def stored(cell, kind):
        return cell_text(cell) if kind == "TEXT" and cell is not None else cell

    with closing(connection.cursor()) as cursor:
        cursor.execute("DROP TABLE IF EXISTS data")
        cursor.execute(f"CREATE TABLE data (n INTEGER, {', '.join(typed)})")
        cursor.executemany(
            f"INSERT INTO data VALUES ({', '.join([mark] * (len(typed) + 1))})",
            [(n, *(stored(row[k], types[k]) for k in types)) for n, row in enumerate(rows)],
        )
        cursor.execute(export.decode())
        names = [column[0] for column in cursor.description]
        assert names[: len(types) + 2] == ["n", *types, "prediction"]
        fetched = [dict(zip(names, row, strict=True)) for row in sorted(cursor.fetchall())]
    return [_answer(row, "prediction", classes) for row in fetched]


def _answer(outputs, name, classes):
    shares = {c: outputs[f"probability_{c}"] for c in classes if f"probability_{c}" in outputs}
    if outputs.get(name) is None:
        assert not any(shares.values())
        return None
    leaf = {"leaf": outputs["leaf"]} if "leaf" in outputs else {}
    return {"value": outputs[name], "probabilities": shares} | leaf
