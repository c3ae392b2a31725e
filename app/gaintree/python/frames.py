"""The caller's frames as Polars frames, and answers as their kind of frame.

pandas is never imported unless the caller uses it.
"""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import polars as pl

from gaintree.errors import InvalidInputError
from gaintree.python.arguments import holds_arrow_lists, is_pandas
from gaintree.python.cells import as_sent, plain_cells

_PROBABILITY = "probability_"
_FIRST_CELLS = 100
_NUMBER_KINDS = "iufb"  # of NumPy's dtypes: integers, unsigned ones, floats and booleans


def as_polars(frame: Any, added: Mapping[str, Any] | None = None) -> pl.DataFrame:
    """A pandas or Polars frame, or a matrix, with the `added` arrays as further columns.

    Columns of numbers mostly share the caller's memory.
    """
    if isinstance(frame, pl.DataFrame):
        converted = frame
    elif is_pandas(frame):
        columns = {str(name): column for name, column in frame.items()}
        if len(columns) < len(frame.columns):
            raise InvalidInputError("The frame has two columns of one name. Rename one.")
        converted = from_columns(columns)
    else:
        converted = from_columns(dict(zip(matrix_names(frame), frame.T, strict=True)))
    return converted.with_columns(from_columns(added).get_columns()) if added else converted


def matrix_names(matrix: Any) -> list[str]:
    return [f"x{place}" for place in range(matrix.shape[1])]


def from_columns(columns: Mapping[str, Any]) -> pl.DataFrame:
    """Each is an array, or a Series of pandas or Polars."""
    return pl.DataFrame({name: _as_series(cells) for name, cells in columns.items()})


def as_parquet(frame: Any) -> bytes:
    file = io.BytesIO()
    as_polars(frame).write_parquet(file, compression="lz4")
    return file.getvalue()


def polars_rows(frame: pl.DataFrame) -> list[tuple[Any, ...]]:
    """Through text, a 32-bit 0.1 stays the 0.1 that was meant."""
    short_floats = (pl.Float32, pl.Float16)
    if not set(map(type, frame.dtypes)).isdisjoint(short_floats):
        frame = frame.with_columns(pl.col(short_floats).cast(pl.String).cast(pl.Float64))
    return frame.rows()


def factorize(column: Any) -> tuple[Any, list[Any]]:
    """A pandas column's distinct values, and each row's code among them. A blank's may be -1.

    Python objects are first told apart by their addresses: repeated texts are mostly one object,
    and hashing a number is several times as quick as hashing a text.
    """
    import numpy as np
    import pandas as pd

    holds_objects = column.dtype == object or getattr(column.dtype, "storage", None) == "python"
    if not holds_objects:
        codes, distinct = column.factorize()
        return codes, distinct.tolist()
    objects = np.asarray(column)
    addresses = np.frombuffer(objects.tobytes(), np.intp)
    codes, distinct_addresses = pd.factorize(addresses, size_hint=1024)
    row_of_code = np.empty(len(distinct_addresses), np.intp)
    row_of_code[codes] = np.arange(len(codes))
    distinct_objects = objects[row_of_code]
    if pd.api.types.infer_dtype(distinct_objects) != "string":
        return codes, distinct_objects.tolist()  # hashing would take 1 and True for one value
    text_codes, texts = pd.factorize(distinct_objects)
    return text_codes.take(codes), texts.tolist()


def answers_from_parquet(parquet: bytes, index: Any, model_id: str | None) -> Any:
    answers = pl.read_parquet(parquet)
    if model_id:
        answers = answers.with_columns(model_id=pl.lit(model_id))
    return answers_for_caller(answers, index)


def answers_for_caller(answers: pl.DataFrame, index: Any) -> Any:
    """The columns that scoring adds: a pandas frame on this index, or with none a Polars frame."""
    classes = [
        name.removeprefix(_PROBABILITY) for name in answers.columns if name.startswith(_PROBABILITY)
    ]
    if classes:
        codes = answers["prediction"].cast(pl.Enum(classes)).to_physical()
        answers = answers.with_columns(prediction=pl.Series(_typed_classes(classes)).gather(codes))
    if index is None:
        return answers
    import pandas as pd

    return pd.DataFrame({column.name: _for_pandas(column) for column in answers}, index)


def _for_pandas(column: pl.Series) -> Any:
    import pandas as pd

    if column.dtype != pl.String:
        return column.to_numpy()
    texts = column.unique()  # one object for each text, not for each row
    codes = column.cast(pl.Enum(texts)).to_physical().to_numpy()
    return pd.array(texts.to_list(), "str").take(codes)


def _typed_classes(classes: list[str]) -> Sequence[object]:
    """Booleans or numbers, if that is how every class is written. The code 007 stays a text."""
    if set(classes) <= {"false", "true"}:
        return [label == "true" for label in classes]
    for number_type in (int, float):
        with suppress(ValueError):
            numbers = [number_type(label) for label in classes]
            written = [str(number).removesuffix(".0") for number in numbers]
            if written == classes and all(abs(number) < 2**63 for number in numbers):
                return numbers
    return classes


def _as_series(cells: Any) -> pl.Series:
    if isinstance(cells, pl.Series):
        return cells
    return _from_pandas(cells) if is_pandas(cells) else _from_array(cells)


def _from_pandas(column: Any) -> pl.Series:
    dtype = column.dtype
    if holds_arrow_lists(dtype):
        return pl.Series(column.array.__arrow_array__())
    if dtype.kind in _NUMBER_KINDS:
        if not hasattr(dtype, "numpy_dtype"):
            return _from_array(column.to_numpy())
        # A nullable column keeps its blanks in a mask.
        zero = dtype.numpy_dtype.type(0)  # Arrow takes no int for a boolean
        numbers = pl.Series(column.to_numpy(dtype.numpy_dtype, na_value=zero))
        return numbers.set(pl.Series(column.isna().to_numpy()), None)
    if dtype.kind == "M" and dtype.type is not date and column.dt.tz is None:
        return pl.Series(column.to_numpy("datetime64[us]"))
    codes, distinct = factorize(column)
    if dtype == "object" and set(map(type, distinct)) != {str}:
        return _from_array(column.to_numpy())
    # The code -1 picks the last, which is a blank.
    return pl.Series([*plain_cells(distinct), None], strict=False).gather(codes)


def _from_array(cells: Any) -> pl.Series:
    if cells.dtype.kind in _NUMBER_KINDS:
        return pl.Series(cells, nan_to_null=True)
    values = cells.tolist()
    with suppress(TypeError, ValueError):  # they are not all texts
        return pl.Series(values, dtype=pl.String)
    if any(isinstance(value, date) for value in values[:_FIRST_CELLS]):
        # orjson turns a long column of dates into texts twice as quickly as Python does.
        return pl.Series(as_sent(values), strict=False)
    return pl.Series(plain_cells(values), strict=False)
