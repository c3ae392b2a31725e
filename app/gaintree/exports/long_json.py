"""Writing and parsing a model's document in short steps.

One call of a JSON library holds the GIL until it ends, and with it every other thread. Nearly all
of a large document is the lists of numbers in its `tree` or `ensemble`, so those go a piece at a
time, to and from NumPy arrays. The work can be cancelled between pieces.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

import msgspec
import numpy as np
import orjson
from numpy.typing import NDArray

from gaintree.domain.progress import check_cancelled

PIECE_BYTES = 2**17
_PIECE_NUMBERS = 2**15
_PART_BYTES = 2**20
_DEEPEST_LIST = 3  # keys lead to it, as in tree.seen_categories.starts

# In valid JSON, a quote that follows a letter ends a string. So neither can match inside one.
_HOLDER = re.compile(rb'"(tree|ensemble)"\s{0,20}:\s{0,20}\{')
_LONGEST_HOLDER_MATCH = 60
# The end of an object; or a key, with a word for its value or with the bracket that opens it.
_MEMBER = re.compile(rb'[\s,]*+(?:\}|"(\w++)"\s*+:\s*+(?:[\[{]|"\w*+"|null))')
_WHOLE_NUMBERS = msgspec.json.Decoder(list[int])
_NUMBERS = msgspec.json.Decoder(list[float | None])


class _LongList(NamedTuple):
    path: tuple[str, ...]  # its keys
    start: int  # of the text between its brackets
    end: int


def in_parts(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Whole pieces joined into parts of about a megabyte, to be stored or sent."""
    part = bytearray()
    for piece in pieces:
        if len(part) >= _PART_BYTES:
            yield bytes(part)
            part.clear()
        part += piece
    yield bytes(part)


def json_pieces(value: object) -> Iterator[bytes]:
    """Joined, they are what `orjson` gives at once."""
    if isinstance(value, dict) and value:
        separator = b"{"
        for key, member in value.items():
            yield b"%s%s:" % (separator, orjson.dumps(key))
            yield from json_pieces(member)
            separator = b","
        yield b"}"
    elif isinstance(value, np.ndarray) and len(value) > _PIECE_NUMBERS:
        separator = b"["
        for start in range(0, len(value), _PIECE_NUMBERS):
            check_cancelled()
            yield separator + _dumps(value[start : start + _PIECE_NUMBERS])[1:-1]
            separator = b","
        yield b"]"
    else:
        yield _dumps(value)


def _dumps(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def parse_document(data: bytes, parse: Callable[[bytes], Any] = orjson.loads) -> Any:
    """What `parse` gives, but with each long list as an array, in which NaN stands for null.

    Text that does not come apart so is left to `parse`, which says what is wrong with it.
    """
    lists = list(_long_lists(data))
    if not lists:
        return parse(data)
    starts = [0, *(each.end for each in lists)]
    ends = [*(each.start for each in lists), len(data)]
    rest = b"".join([memoryview(data)[start:end] for start, end in zip(starts, ends, strict=True)])
    try:
        document = orjson.loads(rest)
        for each in lists:
            *parents, name = each.path
            holder = reduce(getitem, parents, document)
            if not isinstance(holder[name], list):  # its key is there twice
                return parse(data)
            holder[name] = np.concatenate(list(_arrays(data, each.start, each.end)))
    except (ValueError, LookupError, TypeError, OverflowError, msgspec.MsgspecError):
        return parse(data)
    return document


def with_extremes(value: object, levels: int = _DEEPEST_LIST) -> object:
    """For validation: in place of each parsed array, a list of its least and greatest numbers."""
    if isinstance(value, dict) and levels > 0:
        return {key: with_extremes(member, levels - 1) for key, member in value.items()}
    if not isinstance(value, np.ndarray):
        return value
    if value.ndim != 1 or len(value) == 0 or value.dtype not in (np.int64, np.float64):
        return value  # it is a caller's own, and validation refuses it
    least, greatest = value.min().item(), value.max().item()
    return [None] if np.isnan(least) else [least, greatest]


def up_to_array(value: object, path: tuple[str | int, ...]) -> tuple[str | int, ...]:
    """The path to a fault in `with_extremes(value)`, less any place among an array's extremes."""
    for length, key in enumerate(path, 1):
        value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, np.ndarray):
            return path[:length]
    return path


def _long_lists(data: bytes) -> Iterator[_LongList]:
    position = 0
    while position + PIECE_BYTES < len(data):
        holder = _HOLDER.search(data, position, position + PIECE_BYTES + _LONGEST_HOLDER_MATCH)
        if holder is None:
            position += PIECE_BYTES
            continue
        position = holder.end()
        path = [holder[1].decode()]
        while 0 < len(path) < _DEEPEST_LIST and (member := _MEMBER.match(data, position)):
            position = start = member.end()
            if member[0].endswith(b"}"):
                path.pop()
            elif member[0].endswith(b"{"):
                path.append(member[1].decode())
            elif member[0].endswith(b"["):
                end = data.find(b"]", start)
                if end < 0:
                    return
                if end - start > PIECE_BYTES:
                    yield _LongList((*path, member[1].decode()), start, end)
                position = end + 1


def _arrays(data: bytes, start: int, end: int) -> Iterator[NDArray[Any]]:
    """Of whole numbers where the text has only those."""
    while start <= end:
        check_cancelled()
        comma = data.find(b",", start + PIECE_BYTES, end)
        cut = end if comma < 0 else comma
        text = b"[%s]" % data[start:cut]
        try:
            numbers = np.array(_WHOLE_NUMBERS.decode(text), np.int64)
        except msgspec.ValidationError:
            numbers = np.array(_NUMBERS.decode(text), np.float64)
        if len(numbers) == 0:
            raise ValueError("A comma has no number after it.")
        yield numbers
        start = cut + 1
