"""ARFF, Weka's format."""

import io
import re
from itertools import compress

import arff

from gaintree.domain.messages import quote
from gaintree.errors import InvalidInputError
from gaintree.tables.decoding import decode
from gaintree.tables.formats.header import column_names, no_rows
from gaintree.tables.formats.records import frame_of, transposed
from gaintree.tables.options import Limits, ReadOptions
from gaintree.tables.parsing.loading import load
from gaintree.tables.table import Source, Table

_OPENING = re.compile(rb"(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
# The parser knows no dates. As strings they are recognised like those of any other file.
_DATE = re.compile(r"""(?im)^(@attribute (?:'[^']*'|"[^"]*"|\S+)[ \t]+)date\b.*$""")
# On these the parser's own pattern takes exponential time.
_UNCLOSED = re.compile(r"""(?im)^@attribute (?:'[^'\n]*'|"[^"\n]*"|\S+)[ \t]+\{(?!.*\}[ \t]*$)""")


def looks_like_arff(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def read_arff(data: bytes, options: ReadOptions, limits: Limits) -> Table:
    return load(decode("ARFF file", _source, data, limits), options)


def _source(data: bytes, limits: Limits) -> Source:
    text = _normalised(data)
    if unclosed := _UNCLOSED.search(text):
        line = text.count("\n", 0, unclosed.start()) + 1
        raise InvalidInputError(f"The ARFF file is not valid: line {line} does not end in }}.")
    limits.check_shape(text.count("\n"), len(re.findall("(?im)^@attribute", text)))
    try:
        parsed = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        raise InvalidInputError(f"The ARFF file is not valid: {_message(error)}") from None
    rows, attributes = parsed["data"], parsed["attributes"]
    if not rows:
        raise no_rows()
    names = column_names([name for name, _ in attributes])
    is_nominal = [isinstance(kind, list) for _, kind in attributes]
    return Source(
        names,
        frame_of(names, transposed(rows, len(names))),
        len(rows),
        {"format": "arff"},
        categorical=frozenset(compress(names, is_nominal)),
    )


def _normalised(data: bytes) -> str:
    """The text as the parser needs it: with plain line ends and spacing, and no dates."""
    text = io.StringIO(data.decode().rstrip(), newline=None).read()
    text = re.sub(r"(?im)^[ \t]*(@relation|@attribute)\s+", r"\1 ", text)
    return _DATE.sub(r"\1string", text)


def _message(error: Exception) -> str:
    try:
        return str(error)[:300]
    except (TypeError, ValueError):  # its template takes a % in the cell for a placeholder
        return f"line {quote(getattr(error, 'line', '?'))} does not fit the attributes."
