"""One reader for each file format."""

from collections.abc import Callable
from typing import NamedTuple

from gaintree.tables.formats.delimited.reader import read_delimited
from gaintree.tables.formats.json_text import looks_like_json
from gaintree.tables.formats.parquet import looks_like_parquet, read_parquet
from gaintree.tables.formats.records import read_json
from gaintree.tables.formats.weka import looks_like_arff, read_arff
from gaintree.tables.formats.workbook import WORKBOOKS, looks_like_workbook, read_workbook
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.table import Table


class Reader(NamedTuple):
    formats: tuple[str, ...]  # what it may report as `reading.format`
    recognises: Callable[[bytes], bool]
    read: Callable[[bytes, ReadOptions, Limits], Table]
    options: tuple[str, ...] = ()  # of those that only some formats take

    @property
    def is_text(self) -> bool:
        """A reader of text is given UTF-8."""
        return "encoding" in self.options


# The first that recognises a file reads it, binary formats before text.
READERS = (
    Reader(WORKBOOKS, looks_like_workbook, read_workbook, ("header", "skip", "sheet")),
    Reader(("parquet",), looks_like_parquet, read_parquet),
    Reader(("json", "jsonl"), looks_like_json, read_json, ("encoding",)),
    Reader(("arff",), looks_like_arff, read_arff, ("encoding",)),
    Reader(("csv",), lambda _: True, read_delimited, ("encoding", "separator", "header", "skip")),
)
FORMATS = {name: reader for reader in READERS for name in reader.formats}
