"""Parquet files."""

import polars as pl

from gaintree.tables.decoding import damaged, decode
from gaintree.tables.formats.header import column_names
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import load
from gaintree.tables.parsing.parsers import as_text, check_plain
from gaintree.tables.table import Source, Table

_KIND = "Parquet file"
_CELL_BYTES = 8


def looks_like_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and not data[4:5].isalnum() and data[4:5] not in b",;\t|_"


def read_parquet(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    names, arrow = decode(_KIND, _decoded, data, limits)
    return _table(names, pl.read_ipc(arrow), options)


def read_frame(frame: pl.DataFrame, options: ReadOptions) -> Table:
    """A frame of this process, read as its Parquet file would be."""
    for name, kind in frame.schema.items():
        check_plain(name, kind)
    by_place = {name: str(place) for place, name in enumerate(frame.columns)}
    return _table(column_names(frame.columns), frame.rename(by_place), options)


def _table(names: list[str], frame: pl.DataFrame, options: ReadOptions) -> Table:
    kinds = zip(names, frame.dtypes, strict=True)
    declared = frozenset(name for name, kind in kinds if kind in (pl.Categorical, pl.Enum))
    source = Source(names, frame.lazy(), len(frame), {"format": "parquet"}, categorical=declared)
    return load(source, options)


def _decoded(data: bytes, limits: Limits) -> tuple[list[str], bytes]:
    """The names, and the cells as an Arrow file, which is far quicker to hand over than a
    pickle."""
    try:
        scan = pl.scan_parquet(data)
        kinds = scan.collect_schema()
        for name, kind in kinds.items():
            check_plain(name, kind)
        rows = scan.select(pl.len()).collect().item()
        limits.check_bytes(rows * len(kinds) * _CELL_BYTES)
        limits.check_shape(rows, len(kinds))
        frame = scan.collect()
        frame.columns = [str(place) for place in range(frame.width)]
        limits.check_bytes(sum(map(_text_bytes, frame)))
    except pl.exceptions.PolarsError as error:
        raise damaged(_KIND, error) from None
    return column_names(kinds.names()), frame.write_ipc(None, compression="lz4").getvalue()


def _text_bytes(column: pl.Series) -> int:
    """The room that a column's texts take, though the file holds a repeated one only once.

    A value that cannot be written as a text fails here, and not while a reply is under way.
    """
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return 0
    cell = pl.col(column.name)
    if column.dtype.is_temporal():
        cell = cell.min().append(cell.max())
    lengths = as_text(cell, column.dtype).str.len_bytes().cast(pl.Int64)
    return int(column.to_frame().select(lengths.sum()).item())
