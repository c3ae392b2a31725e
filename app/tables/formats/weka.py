"""ARFF, Weka's format."""

import io
import re

import arff

from app.domain.errors import InvalidInputError, quote
from app.tables.formats.header import column_names, no_rows
from app.tables.formats.records import frame_of, transposed
from app.tables.options import Limits
from app.tables.table import Source

_OPENING = re.compile(rb"(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
# The parser knows no dates. As strings they are recognised like those of any other file.
_DATE = re.compile(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""")


def looks_like_arff(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def read_arff(data: bytes, limits: Limits) -> Source:
    text = _DATE.sub(r"\1string", io.StringIO(data.decode(), newline=None).read())
    text = re.sub(r"(?im)^[ \t]*(@relation|@attribute)\s+", r"\1 ", text)
    limits.check_shape(text.count("\n"), len(re.findall("(?im)^@attribute", text)))
    try:
        found = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        raise InvalidInputError(f"The ARFF file is not valid: {_message(error)}") from None
    if not found["data"]:
        raise no_rows()
    names = column_names([name for name, _ in found["attributes"]])
    kinds = [kind for _, kind in found["attributes"]]
    return Source(
        names,
        frame_of(names, transposed(found["data"], len(names))),
        len(found["data"]),
        {"format": "arff"},
        categorical=frozenset(n for n, k in zip(names, kinds, strict=True) if isinstance(k, list)),
    )


def _message(error: Exception) -> str:
    try:
        return str(error)[:300]
    except (TypeError, ValueError):  # its template takes a % in the cell for a placeholder
        return f"line {quote(getattr(error, 'line', '?'))} does not fit the attributes."
