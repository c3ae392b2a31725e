"""Parquet files."""

import functools
import io
from typing import Any

import polars as pl
import thriftpy2
from thriftpy2.protocol.compact import TCompactProtocol

from app.domain.errors import InvalidInputError
from app.tables.formats.header import column_names
from app.tables.options import Limits
from app.tables.table import Source

_CELL_BYTES = 8
# Polars does not tell how large a file is unpacked, so these fields of the footer are read here.
_FOOTER = """
struct Sizes { 6: i64 unpacked }
struct Chunk { 3: Sizes sizes }
struct Group { 1: list<Chunk> chunks, 3: i64 rows }
struct Footer { 4: list<Group> groups }
"""


def read_parquet(data: bytes, limits: Limits) -> Source:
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
    return Source(column_names(given), frame, rows, {"format": "parquet"})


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
