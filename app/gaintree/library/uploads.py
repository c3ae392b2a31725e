"""What a caller sent, on its way to being a table."""

import codecs
import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

from gaintree.errors import InvalidInputError, TooLargeError
from gaintree.library.options import FileOptionsType, Options, TrainOptions, checked
from gaintree.tables.formats.json_text import looks_like_json, parse_rows
from gaintree.tables.formats.records import Records, records_of
from gaintree.tables.options import Limits
from gaintree.tables.reading import read_table
from gaintree.tables.table import Table
from gaintree.tables.unpacking import GZIP

LONG_FILE_BYTES = 2**24  # a file to be scored is kept out of memory from here on
_TABLE_KEYS = ("rows", "columns")


@dataclass
class Upload:
    """The `TableSource` of a request's body, or of a file's bytes."""

    data: bytes
    given: Sequence[Mapping[str, Any]] = ()  # options from the query and the form
    is_attached: bool = False  # it came as a file in a form
    says_json: bool = False  # its media type does
    file: IO[bytes] | None = None  # in place of `data`, for a long file that is to be scored

    def read(
        self, kind: type[FileOptionsType], limits: Limits, expected_columns: tuple[str, ...] = ()
    ) -> tuple[Table, FileOptionsType]:
        if kind is TrainOptions:
            _ = self._digest  # started now, since `open` lets go of the bytes
        sent, options = self.open(kind, limits)
        return read_table(sent, options.for_reading(expected_columns), limits), options

    def sha256(self) -> str:
        return self._digest.result()

    @cached_property
    def _digest(self) -> Future[str]:
        """It is worked out on a thread, beside the parsing."""
        thread = ThreadPoolExecutor(1, "hash")
        digest = thread.submit(lambda data: hashlib.sha256(data).hexdigest(), self.data)
        thread.shutdown(wait=False)
        return digest

    def open(self, kind: type[Options], limits: Limits) -> tuple[bytes | Records, Options]:
        """The table and all the options. The upload lets go of its bytes, which may be many."""
        data = self._take_bytes()
        text = data.removeprefix(codecs.BOM_UTF8)
        is_json = looks_like_json(text) or (self.says_json and not data.startswith(GZIP))
        if not is_json:
            return data, checked(kind, *self.given)
        try:
            parsed = parse_rows(text, limits)
        except InvalidInputError as error:
            if isinstance(error, TooLargeError) or self.says_json or text.isascii():
                raise
            return data, checked(kind, *self.given)  # a file, perhaps in another encoding
        options_in_body = {}
        if isinstance(parsed, dict) and "rows" in parsed:
            options_in_body = {key: parsed[key] for key in parsed if key not in _TABLE_KEYS}
            parsed = {key: parsed[key] for key in parsed if key in _TABLE_KEYS}
        return records_of(parsed), checked(kind, *self.given, options_in_body)

    def _take_bytes(self) -> bytes:
        data = self.data
        self.data = b""
        if self.file:
            self.file.seek(0)
            return self.file.read()
        return data
