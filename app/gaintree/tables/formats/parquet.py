"""Parquet files."""

import functools
import io
from typing import Any

import polars as pl
import thriftpy2
from thriftpy2.protocol.compact import TCompactProtocol

from gaintree.errors import InvalidInputError
from gaintree.tables.formats.header import column_names
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import load
from gaintree.tables.table import Source, Table

_CELL_BYTES = 8
# Polars does not tell how large a file is unpacked, so these fields of the footer are read here.
_FOOTER = """
struct Sizes { 6: i64 unpacked }
struct Chunk { 3: Sizes sizes }
struct Group { 1: list<Chunk> chunks, 3: i64 rows }
struct Footer { 4: list<Group> groups }
"""


def looks_like_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and not data[4:5].isalnum() and data[4:5] not in b",;\t|_"


def read_parquet(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    rows, unpacked = _sizes(data)
    limits.check_bytes(unpacked)
    frame = pl.scan_parquet(data)
    given = frame.collect_schema().names()
    limits.check_bytes(rows * len(given) * _CELL_BYTES)
    limits.check_shape(rows, len(given))
    frame = frame.select(pl.nth(place).alias(str(place)) for place in range(len(given)))
    # A file holds a repeated text once, and the footer counts it once.
    lengths = [
        (pl.col(key).str if kind == pl.String else pl.col(key).cat).len_bytes().cast(pl.Int64).sum()
        for key, kind in frame.collect_schema().items()
        if kind in (pl.String, pl.Categorical, pl.Enum)
    ]
    if lengths:
        limits.check_bytes(sum(frame.select(lengths).collect(engine="streaming").row(0)))
    return load(Source(column_names(given), frame, rows, {"format": "parquet"}), options)


@functools.cache
def _footer_type() -> Any:
    return thriftpy2.load_fp(io.StringIO(_FOOTER), "parquet_thrift").Footer


def _sizes(data: bytes) -> tuple[int, int]:
    length = int.from_bytes(data[-8:-4], "little")
    footer = _footer_type()()
    try:
        TCompactProtocol(io.BytesIO(data[-8 - length : -8])).read_struct(footer)
        chunks = [chunk for group in footer.groups for chunk in group.chunks]
        rows = sum(max(0, group.rows) for group in footer.groups)
        return rows, sum(max(0, chunk.sizes.unpacked) for chunk in chunks)
    except Exception:  # damage shows up as almost any error
        raise InvalidInputError("The Parquet file is damaged or cut short.") from None
