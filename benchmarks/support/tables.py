"""Generated tables. The target depends on six columns, some together, and on noise."""

import io

import numpy as np
import orjson
import polars as pl

WORDS = ["north", "south", "east", "west", "centre"]


def table(rows, numbers=20, words=0, classes=2, blanks=0.0, levels=5, digits=4, seed=0):
    """With no classes the target, `y`, is a number."""
    random = np.random.default_rng(seed)
    labels = pl.Series(WORDS if levels == len(WORDS) else [f"k{n}" for n in range(levels)])
    columns, effects = {}, []
    for at in range(max(numbers, words)):
        if at < numbers:
            columns[f"x{at}"] = pl.Series(random.normal(size=rows).round(digits))
            effects.append(columns[f"x{at}"].to_numpy())
        if at < words:
            codes = random.integers(0, levels, rows)
            columns[f"c{at}"] = labels.gather(codes)
            effects.append(np.random.default_rng(at).normal(size=levels)[codes])
    a, b, c, d, e, f = effects[:6]
    signal = a + b * c + np.sin(2 * d) + e / 2 - np.abs(f) / 2 + random.normal(0, 0.5, rows)
    for name in columns if blanks else ():
        columns[name] = (
            columns[name].clone().scatter(np.flatnonzero(random.random(rows) < blanks), None)
        )
    if not classes:
        return pl.DataFrame(columns | {"y": signal.round(4)})
    ranks = signal.argsort().argsort() * classes // rows
    return pl.DataFrame(
        columns | {"y": pl.Series([f"class{n}" for n in range(classes)]).gather(ranks)}
    )


def as_csv(frame):
    out = io.BytesIO()
    frame.write_csv(out)
    return out.getvalue()


def as_rows(frame, size):
    return orjson.dumps({"rows": frame.drop("y").head(size).to_dicts()})


def tensors(frame):
    kinds = {pl.String: "BYTES", pl.Float64: "FP64"}
    inputs = [
        {"name": c.name, "shape": [len(c)], "datatype": kinds[c.dtype], "data": c.to_list()}
        for c in frame
    ]
    return orjson.dumps({"inputs": inputs})
