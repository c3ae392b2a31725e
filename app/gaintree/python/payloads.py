"""A caller's table as the bytes that the client sends, and the answers to it as a frame.

`frames` is imported only where it is needed, since Polars is slow to load and most calls need none.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gaintree.process.forking import with_polars
from gaintree.python.arguments import (
    TableLike,
    answers_index,
    api_options,
    is_empty_pandas,
    is_polars_frame,
    is_taken_by_columns,
    rows_of,
    series_as_frame,
)
from gaintree.python.cells import rows_json


class Payload(NamedTuple):
    content: bytes | Path
    options: dict[str, Any]
    is_json: bool = False


def payload_of(table: TableLike, options: Mapping[str, Any]) -> Payload:
    given = api_options(options)
    if isinstance(table, str | os.PathLike):
        return Payload(Path(table), given)
    if isinstance(table, bytes):
        return Payload(table, given)
    table = series_as_frame(table)
    if is_taken_by_columns(table):
        return Payload(_as_parquet(table), given)
    rows, columns = rows_of(table, options)
    if columns is None:
        content = b'{"rows":%s}' % rows_json(rows)
    else:
        content = b'{"rows":%s,"columns":%s}' % (rows_json(rows), rows_json(columns))
    return Payload(content, given, is_json=True)


def frame_of_answers(
    table: TableLike, score: Callable[[TableLike], tuple[bytes, str | None]]
) -> Any:
    """`score` gives the answers to a table as Parquet, and the id of the model that made them."""
    from gaintree.python import frames

    table = series_as_frame(table)
    index = answers_index(table)
    if is_empty_pandas(table):
        table = _as_parquet(table)
    parquet, model_id = score(table)
    return with_polars(frames.answers_from_parquet, parquet, index, model_id)


def _as_parquet(frame: Any) -> bytes:
    from gaintree.python import frames

    if is_polars_frame(frame):  # whoever holds one uses Polars in this process already
        return frames.as_parquet(frame)
    return with_polars(frames.as_parquet, frame)
