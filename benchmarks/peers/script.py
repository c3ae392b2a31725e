"""What a scikit-learn user runs in one process.

`train FILE MODEL`, `train-words FILE MODEL` or `score FILE MODEL OUT`.
"""

import json
import os
import pickle
import sys
import time
from pathlib import Path

import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

from benchmarks.support.measuring import megabytes

step, source, model_file, *out = sys.argv[1:]
idle, started = megabytes(os.getpid(), "VmRSS"), time.perf_counter()
frame = pd.read_csv(source)
target = frame.pop("y")
if step == "train":
    Path(model_file).write_bytes(pickle.dumps(DecisionTreeClassifier().fit(frame, target)))
elif step == "train-words":
    pipeline = make_pipeline(OrdinalEncoder(), DecisionTreeClassifier(criterion="entropy"))
    Path(model_file).write_bytes(pickle.dumps(pipeline.fit(frame, target)))
else:
    model = pickle.loads(Path(model_file).read_bytes())
    shares = model.predict_proba(frame)
    frame["y"], frame["prediction"] = target, model.classes_[shares.argmax(axis=1)]
    frame[[f"probability_{label}" for label in model.classes_]] = shares
    frame.to_csv(out[0], index=False)
seconds = time.perf_counter() - started
print(json.dumps({"seconds": seconds, "idle": idle, "peak": megabytes(os.getpid(), "VmHWM")}))
