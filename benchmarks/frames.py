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
    with serving() as server, Client(server.url) as client:
        model = client.train(training, algorithm="cart", max_depth=DEPTH, evaluate=False)
        for rows in (10_000, 100_000, 1_000_000):
            time_predict(server, client, model, many.head(rows))


def time_predict(server, client, model, frame):
    """The server's own time is that of a bare request with the same table, ready to send."""
    path = f"/models/{model.id}/predict"
    content = payload_of(frame, {}).content
    headers = {"accept": "application/json", "prefer": "return=minimal"}
    bare, reply = timed(
        lambda: checked(server.http.post(path, content=content, headers=headers)), 5
    )
    ours, answers = timed(lambda: client.predict(model, frame), 5)
    sent = orjson.loads(reply.content)["predictions"]
    assert [a.probabilities for a in answers] == [a["probabilities"] for a in sent]
    assert len(answers) == len(frame)
    beside = f"{duration(bare)}, the server alone"
    ratio = f"**{ours / bare:.1f}×** as long"
    row("`Client.predict`", f"{len(frame):,}", duration(ours), beside, ratio)


def time_estimator(frame, target, many, truth):
    words = frame.select_dtypes(exclude="number").columns.tolist()
    encoder = make_column_transformer((OrdinalEncoder(), words), remainder="passthrough")
    peer = make_pipeline(encoder, DecisionTreeClassifier(max_depth=DEPTH)).fit(frame, target)
    estimator = GaintreeClassifier(algorithm="cart", max_depth=DEPTH, prune=False)
    estimator.fit(frame, target)
    first_row, _ = time_predict_proba(estimator, peer, many.head(1), repeats=201)
    ours, theirs = time_predict_proba(estimator, peer, many, repeats=3)

    def accuracy(probabilities):
        return (estimator.classes_[probabilities.argmax(axis=1)] == truth).mean()

    assert np.array_equal(first_row[0], ours[0])
    assert accuracy(ours) > accuracy(theirs) - 0.01


def time_predict_proba(estimator, peer, frame, repeats):
    """Returns the probabilities of each."""
    ours, our_probabilities = timed(lambda: estimator.predict_proba(frame), repeats)
    theirs, their_probabilities = timed(lambda: peer.predict_proba(frame), repeats)
    beside = f"{duration(theirs)}, a scikit-learn pipeline"
    ratio = f"**{theirs / ours:.1f}×** as fast"
    row("`predict_proba`", f"{len(frame):,}", duration(ours), beside, ratio)
    return our_probabilities, their_probabilities


def run():
    heading("Work", "Rows", "Gaintree", "Beside", "Ratio")
    frame, target = mixed(20_000, seed=0)
    many, truth = mixed(1_000_000)
    time_client(frame.assign(y=target), many)
    time_estimator(frame, target, many, truth)
