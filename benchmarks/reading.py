"""From CSV bytes to encoded columns, 1M rows × 20 columns"""

import io

import pandas as pd

from app.tables.options import ReadOptions
from app.tables.preparing import Choices, prepare
from app.tables.reading import read_table
from benchmarks.measuring import duration, heading, row, timed
from benchmarks.tables import as_csv, table
from tests.support.models import limits


def encoded(data):
    read = read_table(data, ReadOptions(), limits())
    return prepare(read, Choices(algorithm="cart"), ReadOptions(), limits()).data


def by_pandas(data):
    frame = pd.read_csv(io.BytesIO(data))
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.factorize(frame[name], sort=True)[0]
    return frame


def run():
    heading("Columns", "Gaintree", "`pandas.read_csv` and `factorize`", "Ratio")
    for kind, shape in {
        "Numbers": {},
        "Words": {"numbers": 0, "words": 20},
        "Half of each, 5% blank": {"numbers": 10, "words": 10, "blanks": 0.05},
    }.items():
        data = as_csv(table(1_000_000, **shape))
        (our_time, ours), (their_time, theirs) = (
            timed(lambda r=r, d=data: r(d), 5) for r in (encoded, by_pandas)
        )
        assert (ours.target == theirs["y"]).all()
        assert pd.Series(ours.values[0]).equals(theirs.iloc[:, 0].astype(float))
        row(kind, duration(our_time), duration(their_time), f"**{their_time / our_time:.1f}×**")
