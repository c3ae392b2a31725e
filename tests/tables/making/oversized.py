"""Run as a program: read files that are past a limit, under caps on memory and time."""

import gzip
import re
import resource
from pathlib import Path

import polars as pl

from gaintree.errors import TooLargeError
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.reading import read_table
from tests.tables.making.savings import ods, ods_cell, parquet, zipped


def packed(opening, repeated, millions, closing=b""):
    return (
        gzip.compress(opening) + gzip.compress(repeated * 10**6) * millions + gzip.compress(closing)
    )


def repeats(rows, columns):
    cell = ods_cell("x" * 100, f'table:number-columns-repeated="{columns}"')
    return ods([[cell]], f'table:number-rows-repeated="{rows}"')


usual = {"max_bytes": 2**30, "max_rows": 50_000_000, "max_columns": 4000, "max_cells": 3 * 10**8}
files = [
    (repeats(1_000_000, 16), {"max_bytes": 2**20}),
    (repeats(1_000_000, 90), {}),
    (repeats(1_000_000, 16_000), {}),
    (packed(b"[", b"[1],", 60, b"[1]]"), {}),
    (packed(b"", b"{}\n", 60), {}),
    (packed(b"[", b"[1],", 10, b"[1]]"), {"max_rows": 1000}),
    (packed(b"", b"{}\n", 10), {"max_rows": 1000}),
    (packed(b"a,b\n", b"1,2\n", 500), {"max_bytes": 2**26}),
    (packed(b"a,b\n", b"1,2\n", 10), {"max_rows": 10**6}),
    (packed(b"a,b\n", b"1,2\n", 10), {"max_cells": 10**6}),
    (packed(b"", b"a,", 5, b"y\n1"), {}),
    (zipped({"table.csv": bytes(2**25)}), {"max_bytes": 2**24}),
    (parquet(pl.select(a=pl.repeat(1, 5_000_000), y=1)), {"max_rows": 10**6}),
]
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for data, changed in files:
    try:
        read_table(data, ReadOptions(), Limits(**usual | changed, max_classes=2))
    except TooLargeError:
        print("refused")
# ru_maxrss would count the memory of the process that started this one.
print(len(files), re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
