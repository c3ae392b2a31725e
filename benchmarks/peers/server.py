"""A tree behind FastAPI as a careful engineer would write it: orjson, no validation, no log.

PEER_MODEL names a folder with the model. PEER_RUNTIME is onnxruntime or scikit-learn.
"""

import os
import pickle
from pathlib import Path

import numpy as np
import onnxruntime
import orjson
from fastapi import FastAPI, Request, Response

folder = Path(os.environ["PEER_MODEL"])
tree, columns, codes = pickle.loads((folder / "model.pickle").read_bytes())
classes = tree.classes_.tolist()
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(folder / "model.onnx", options)
is_onnx = os.environ["PEER_RUNTIME"] == "onnxruntime"
app = FastAPI()


@app.get("/health/ready")
async def ready():
    return {}


@app.post("/predict")
async def predict(request: Request):
    rows = orjson.loads(await request.body())["rows"]
    cells = [[codes[row[c]] if is_word else row[c] for c, is_word in columns] for row in rows]
    cells = np.array(cells, np.float32)
    shares = (
        session.run(["probabilities"], {"X": cells})[0] if is_onnx else tree.predict_proba(cells)
    )
    predictions = [
        {"value": classes[best], "probabilities": dict(zip(classes, row, strict=False))}
        for best, row in zip(shares.argmax(axis=1).tolist(), shares.tolist(), strict=True)
    ]
    return Response(orjson.dumps({"predictions": predictions}), media_type="application/json")
