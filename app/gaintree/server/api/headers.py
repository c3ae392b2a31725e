"""What a request's Prefer, If-Match, If-None-Match and Content-Encoding headers ask for."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from gaintree.domain.messages import quote
from gaintree.errors import InvalidInputError

COMPRESSIONS = frozenset({"gzip", "x-gzip", "deflate"})
# The possessive quantifiers keep a long header from taking long to match.
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"?')
_TAG = re.compile(r'(?:"[^"]*+"?|[^\s,"])++')
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_PIECE_BYTES = 2**14  # of input at a time; it grows a thousandfold at most


def preferences(headers: Iterable[str]) -> set[str]:
    """Each by its name, and by `name=value`. RFC 7240 also allows parameters, and quoting."""
    found = set()
    for header in headers:
        for part in _QUOTED.sub("", header).split(","):
            without_parameters = part.partition(";")[0]
            preference = re.sub(r"\s", "", without_parameters).lower()
            name = preference.partition("=")[0]
            found |= {preference, name}
    return found


def entity_tags(headers: list[str]) -> set[str] | None:
    """Those of If-Match, quoted or bare. A weak one keeps its W/, so it matches nothing."""
    if not headers:
        return None
    return {re.sub(r'^"(\w+)"$', r"\1", tag) for tag in _TAG.findall(",".join(headers))}


def weak_entity_tags(headers: list[str]) -> set[str]:
    """Those of If-None-Match, for which a weak tag matches too."""
    return entity_tags([header.replace('W/"', '"') for header in headers]) or set()


def is_compressed(headers: Headers) -> bool:
    """Whether the body is. An encoding that cannot be undone is a 415."""
    stated = ", ".join(headers.getlist("content-encoding"))
    names = [name.strip() for name in stated.lower().split(",")]
    encodings = [name for name in names if name not in ("", "identity")]
    if not encodings:
        return False
    if len(encodings) > 1 or encodings[0] not in COMPRESSIONS:
        raise HTTPException(
            415,
            f"The Content-Encoding {quote(stated)} is not supported. Compress the body once, with "
            "gzip or deflate, or send it plain and without that header.",
            {"Accept-Encoding": "gzip, deflate"},
        )
    if headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(
            415,
            "A form cannot have a Content-Encoding. Leave that out, and gzip the file itself.",
            {"Accept-Encoding": "identity"},
        )
    return True


def decompressed(body: bytes, check_size: Callable[[int], None]) -> bytes:
    """It is measured first, so that one which is too large is never held."""
    size = 0
    for piece in _pieces(body):
        size += len(piece)
        check_size(size)
    return b"".join(_pieces(body))


def _pieces(body: bytes) -> Iterator[bytes]:
    stream = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        for start in range(0, len(body), _PIECE_BYTES):
            yield stream.decompress(body[start : start + _PIECE_BYTES])
            while rest := stream.unused_data:  # gzip files may be joined end to end
                stream = zlib.decompressobj(_GZIP_OR_ZLIB)
                yield stream.decompress(rest)
        if stream.eof:
            return
    except zlib.error:
        pass
    raise InvalidInputError(
        "The request's body is damaged, cut short, or not compressed as its Content-Encoding says."
    )
