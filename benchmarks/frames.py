"""pandas frames through the client and the estimator, 10 number and 10 word columns"""

import io

import numpy as np
import orjson
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

from benchmarks.support.measuring import checked, duration, heading, row, serving, timed
from benchmarks.support.tables import as_csv, table
from gaintree import Client
from gaintree.python.payloads import payload_of
from gaintree.sklearn import GaintreeClassifier

DEPTH = 10


def mixed(rows, seed=1):
    """The features as pandas holds them, and the target."""
    frame = pd.read_csv(io.BytesIO(as_csv(table(rows, numbers=10, words=10, seed=seed))))
    return frame, frame.pop("y")


def time_client(training, many):
    """The server's own time is that of a bare request with the same table, ready to send."""
    with serving() as server, Client(server.url) as client:
        model = client.train(training, algorithm="cart", max_depth=DEPTH, evaluate=False)
        headers = {"accept": "application/json", "prefer": "return=minimal"}
        for rows in (10_000, 100_000, 1_000_000):
            frame = many.head(rows)
            request = {"content": payload_of(frame, {}).content, "headers": headers}
            path = f"/models/{model.id}/predict"
            bare, reply = timed(lambda p=path, r=request: checked(server.http.post(p, **r)), 5)
            ours, answers = timed(lambda frame=frame: client.predict(model, frame), 5)
            sent = orjson.loads(reply.content)["predictions"]
            assert [a.probabilities for a in answers] == [a["probabilities"] for a in sent]
            assert len(answers) == rows
            beside = f"{duration(bare)}, the server alone", f"**{ours / bare:.1f}×** as long"
            row("`Client.predict`", f"{rows:,}", duration(ours), *beside)


def time_estimator(frame, target, many, truth):
    words = frame.select_dtypes(exclude="number").columns.tolist()
    encoder = make_column_transformer((OrdinalEncoder(), words), remainder="passthrough")
    peer = make_pipeline(encoder, DecisionTreeClassifier(max_depth=DEPTH)).fit(frame, target)
    estimator = GaintreeClassifier(algorithm="cart", max_depth=DEPTH, prune=False)
    estimator.fit(frame, target)
    first_rows, accuracies = [], []
    for frame, repeats in ((many.head(1), 201), (many, 3)):
        ours, shares = timed(lambda frame=frame: estimator.predict_proba(frame), repeats)
        theirs, their_shares = timed(lambda frame=frame: peer.predict_proba(frame), repeats)
        first_rows.append(shares[0])
        beside = f"{duration(theirs)}, a scikit-learn pipeline", f"**{theirs / ours:.1f}×** as fast"
        row("`predict_proba`", f"{len(frame):,}", duration(ours), *beside)
    for found in (shares, their_shares):
        accuracies.append((estimator.classes_[found.argmax(axis=1)] == truth).mean())
    assert np.array_equal(*first_rows) and accuracies[0] > accuracies[1] - 0.01


def run():
    heading("Work", "Rows", "Gaintree", "Beside", "Ratio")
    frame, target = mixed(20_000, seed=0)
    many, truth = mixed(1_000_000)
    time_client(frame.assign(y=target), many)
    time_estimator(frame, target, many, truth)
