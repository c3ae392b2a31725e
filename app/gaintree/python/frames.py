"""The caller's data frames, a column at a time. pandas is never imported unless they use it."""

import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from gaintree.errors import InvalidInputError
from gaintree.python.cells import plain_cells

_PROBABILITY = "probability_"


def _as_polars(frame: Any) -> pl.DataFrame:
    """A pandas or Polars frame, or a matrix, whose columns are then x0, x1, …"""
    if isinstance(frame, pl.DataFrame):
        return frame
    if not hasattr(frame, "columns"):
        return of_columns({f"x{at}": cells for at, cells in enumerate(frame.T)})
    columns = {str(name): column for name, column in frame.items()}
    if len(columns) < len(frame.columns):
        raise InvalidInputError("The frame has two columns of one name. Rename one.")
    return of_columns(columns)


def of_columns(columns: Mapping[str, Any]) -> pl.DataFrame:
    """Each is an array, or a Series of pandas or Polars."""

    def series(cells: Any) -> pl.Series:
        if isinstance(cells, pl.Series):
            return cells
        return _of_pandas(cells) if hasattr(cells, "iloc") else _of_array(cells)

    return pl.DataFrame({name: series(cells) for name, cells in columns.items()})


def as_parquet(frame: Any, added: Mapping[str, Any] | None = None) -> bytes:
    """`added` has arrays to put beside the frame's own columns."""
    packed = io.BytesIO()
    _as_polars(frame).with_columns(*of_columns(added or {})).write_parquet(
        packed, compression="lz4"
    )
    return packed.getvalue()


def polars_rows(frame: pl.DataFrame) -> list[tuple[Any, ...]]:
    """Through text, a 32-bit 0.1 stays the 0.1 that was meant."""
    if not {pl.Float32, pl.Float16}.isdisjoint(map(type, frame.dtypes)):
        frame = frame.with_columns(pl.col(pl.Float32, pl.Float16).cast(pl.String).cast(pl.Float64))
    return frame.rows()


def answers_frame(parquet: bytes, index: Any, model_id: str | None) -> Any:
    """A scored file's added columns: a pandas frame on this index, or with none a Polars frame."""
    answers = pl.read_parquet(parquet)
    names = (name for name in answers.columns if name.startswith(_PROBABILITY))
    if classes := [name.removeprefix(_PROBABILITY) for name in names]:
        codes = answers["prediction"].cast(pl.Enum(classes)).to_physical()
        answers = answers.with_columns(prediction=pl.Series(_typed(classes)).gather(codes))
    if model_id:
        answers = answers.with_columns(model_id=pl.lit(model_id))
    if index is None:
        return answers
    import pandas as pd

    def cells(column: pl.Series) -> Any:
        if column.dtype != pl.String:
            return column.to_numpy()
        texts = column.unique()  # one object for each text, not for each row
        codes = column.cast(pl.Enum(texts)).to_physical().to_numpy()
        return pd.array(texts.to_list(), "str").take(codes)

    return pd.DataFrame({column.name: cells(column) for column in answers}, index)


def factorized(cells: Any) -> tuple[Any, list[Any]]:
    """Of a pandas column. Python objects are first told apart by their addresses: repeated texts
    are mostly one object, and hashing a number is several times as quick as hashing a text."""
    import numpy as np
    import pandas as pd

    if cells.dtype != object and getattr(cells.dtype, "storage", None) != "python":
        codes, distinct = cells.factorize()
        return codes, distinct.tolist()
    objects = np.asarray(cells)
    codes, addresses = pd.factorize(np.frombuffer(objects.tobytes(), np.intp), size_hint=1024)
    a_row_of = np.empty(len(addresses), np.intp)
    a_row_of[codes] = np.arange(len(codes))
    if pd.api.types.infer_dtype(objects := objects[a_row_of]) != "string":
        return codes, objects.tolist()  # hashing would take 1 and True for one value
    merged, texts = pd.factorize(objects)
    return merged.take(codes), texts.tolist()


def _typed(classes: list[str]) -> Sequence[object]:
    """Booleans or numbers, if that is how every class is written. The code 007 stays a text."""
    if set(classes) <= {"false", "true"}:
        return [label == "true" for label in classes]
    kinds: tuple[Callable[[str], float], ...] = (int, float)
    for kind in kinds:
        with suppress(ValueError):
            numbers = [kind(label) for label in classes]
            written = [str(number).removesuffix(".0") for number in numbers]
            if written == classes and all(abs(number) < 2**63 for number in numbers):
                return numbers
    return classes


def _of_pandas(column: Any) -> pl.Series:
    kind = column.dtype
    if kind.kind in "iufb" and hasattr(kind, "numpy_dtype"):  # it marks its blanks apart
        cells = column.to_numpy(kind.numpy_dtype, na_value=0)
        return pl.Series(cells).set(pl.Series(column.isna().to_numpy()), None)
    if kind.kind == "M" and column.dt.tz is None:
        return pl.Series(column.to_numpy("datetime64[us]"))
    if kind.kind in "iufb":
        return _of_array(column.to_numpy())
    codes, distinct = factorized(column)
    if kind == "object" and set(map(type, distinct)) != {str}:
        return _of_array(column.to_numpy())
    # A blank's code is -1, which picks the last.
    return pl.Series([*plain_cells(distinct), None], strict=False).gather(codes)


def _of_array(cells: Any) -> pl.Series:
    if cells.dtype.kind in "iufb":
        return pl.Series(cells, nan_to_null=True)
    with suppress(TypeError):
        return pl.Series(cells.tolist(), dtype=pl.String)
    return pl.Series(plain_cells(cells.tolist()), strict=False)
