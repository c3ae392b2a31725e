"""Parquet files."""

import polars as pl

from gaintree.tables.decoding import damaged, decode
from gaintree.tables.formats.frames import (
    check_dtypes,
    check_size,
    check_texts,
    named_by_place,
    read_frame,
)
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.table import Table

_KIND = "Parquet file"
_MAGIC = b"PAR1"


def looks_like_parquet(data: bytes) -> bool:
    """A delimited file may start with the same letters, as the name of its first column."""
    if not data.startswith(_MAGIC):
        return False
    following = data[len(_MAGIC) : len(_MAGIC) + 1]
    return not (following.isalnum() or following in b",;\t|_")


def read_parquet(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    names, arrow = decode(_KIND, _decoded, data, limits)
    frame = pl.read_ipc(arrow)
    frame.columns = names
    return read_frame(frame, options)


def _decoded(data: bytes, limits: Limits) -> tuple[list[str], bytes]:
    """The columns' names, and their cells as an Arrow file, which is far quicker to hand over than
    a pickle. The size is checked before the cells are decoded."""
    try:
        scan = pl.scan_parquet(data)
        schema = scan.collect_schema()
        check_dtypes(schema)
        check_size(scan.select(pl.len()).collect().item(), len(schema), limits)
        frame = named_by_place(scan.collect())
        check_texts(frame, limits)
    except pl.exceptions.PolarsError as error:
        raise damaged(_KIND, error) from None
    return schema.names(), frame.write_ipc(None, compression="lz4").getvalue()
