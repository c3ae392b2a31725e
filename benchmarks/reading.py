"""From CSV bytes to encoded columns, 1M rows × 20 columns"""

import io
from functools import partial

import pandas as pd
from sklearn.preprocessing import OrdinalEncoder

from benchmarks.support.measuring import duration, heading, row, timed
from benchmarks.support.tables import as_csv, table
from gaintree.library.options import TrainOptions
from gaintree.library.training.pipeline import prepare
from gaintree.tables.reading import read_table
from tests.support.models import limits


def encoded(data, **options):
    given = TrainOptions(algorithm="cart", **options)
    return prepare(read_table(data, given.for_reading(), limits()), given, limits()).data


def by_pandas(data):
    frame = pd.read_csv(io.BytesIO(data))
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.factorize(frame[name], sort=True)[0]
    return frame


def by_scikit_learn(data):
    frame = pd.read_csv(io.BytesIO(data))
    words = frame.select_dtypes(exclude="number").columns
    frame[words] = OrdinalEncoder().fit_transform(frame[words])
    return frame


def run():
    heading("Columns", "Gaintree", "`read_csv`, `factorize`", "`read_csv`, `OrdinalEncoder`")
    for kind, shape in {
        "Numbers": {},
        "Words": {"numbers": 0, "words": 20},
        "Half of each, 5% blank": {"numbers": 10, "words": 10, "blanks": 0.05},
    }.items():
        data = as_csv(table(1_000_000, **shape))
        our_time, ours = timed(partial(encoded, data), 7)
        peers = [timed(partial(peer, data), 7) for peer in (by_pandas, by_scikit_learn)]
        for _, theirs in peers:
            assert (ours.target == theirs["y"]).all()
            assert pd.Series(ours.values[0]).equals(theirs.iloc[:, 0].astype(float))
        row(
            kind,
            duration(our_time),
            *(f"{duration(s)} (**{s / our_time:.1f}×**)" for s, _ in peers),
        )
