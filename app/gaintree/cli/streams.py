"""Printing where the encoding lacks some characters, as that of a pipe on Windows does."""

import codecs
import io
import sys

_HANDLER = "gaintree.stand_ins"
_STAND_INS = str.maketrans({"→": "->", "…": "...", "²": "2"})


def tolerate_any_encoding() -> None:
    """The encoding stays, since it is the one that the reader expects."""
    codecs.register_error(_HANDLER, _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def _stand_in(error: UnicodeError) -> tuple[bytes, int]:
    """The command's own signs in ASCII, and any other character as an escape."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_STAND_INS)
    return text.encode("ascii", "backslashreplace"), error.end
