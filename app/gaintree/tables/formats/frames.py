"""A Polars frame as a table, whether it is a caller's own or was decoded from a Parquet file."""

import hashlib

import polars as pl

from gaintree.tables.formats.header import column_names
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import load
from gaintree.tables.parsing.parsers import as_text, check_plain
from gaintree.tables.table import Source, Table

_CELL_BYTES = 8


def read_frame(frame: pl.DataFrame, options: ReadOptions) -> Table:
    """The frame is left as it is. Its format is reported as `parquet`, which is how a client
    sends it, so that its model is the same in this process as on a server."""
    check_dtypes(frame.schema)
    names = column_names(frame.columns)
    categorical = frozenset(
        name
        for name, dtype in zip(names, frame.dtypes, strict=True)
        if dtype in (pl.Categorical, pl.Enum)
    )
    cells = named_by_place(frame).lazy()
    source = Source(names, cells, len(frame), {"format": "parquet"}, categorical=categorical)
    return load(source, options)


def frame_sha256(frame: pl.DataFrame) -> str:
    """A digest of the names, the types and a hash of each row. Polars may hash rows in another
    way in another of its releases."""
    types = [(name, dtype.base_type()) for name, dtype in frame.schema.items()]
    digest = hashlib.sha256(repr(types).encode())
    if not frame.is_empty():
        digest.update(named_by_place(frame).hash_rows(seed=0).to_numpy().tobytes())
    return digest.hexdigest()


def check_dtypes(schema: pl.Schema) -> None:
    for name, dtype in schema.items():
        check_plain(name, dtype)


def check_size(n_rows: int, n_columns: int, limits: Limits) -> None:
    limits.check_bytes(n_rows * n_columns * _CELL_BYTES)
    limits.check_shape(n_rows, n_columns)


def check_texts(frame: pl.DataFrame, limits: Limits) -> None:
    """A repeated text counts each time, though a file or a frame may hold it only once.

    A value that cannot be written as a text fails here, and not while the answers are written.
    """
    limits.check_bytes(sum(_text_bytes(column) for column in named_by_place(frame)))


def named_by_place(frame: pl.DataFrame) -> pl.DataFrame:
    """Polars would take a name such as `*` or `^a$` for a pattern."""
    renamed = frame.clone()  # it shares the cells
    renamed.columns = [str(place) for place in range(frame.width)]
    return renamed


def _text_bytes(column: pl.Series) -> int:
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return 0
    cells = pl.col(column.name)
    if column.dtype.is_temporal():  # if the two ends can be written, so can all between them
        cells = cells.min().append(cells.max())
    lengths = as_text(cells, column.dtype).str.len_bytes().cast(pl.Int64)
    return int(column.to_frame().select(lengths.sum()).item())
