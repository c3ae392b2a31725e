"""Running a decoder that damaged or crafted input can crash, stall or balloon."""

from collections.abc import Callable
from typing import Any, TypeVar

from gaintree.domain.messages import quote
from gaintree.errors import InvalidInputError, TooLargeError
from gaintree.process.isolation import (
    AbortError,
    Caps,
    CrashError,
    MemoryCapError,
    TimeCapError,
    isolated,
)
from gaintree.tables.options import Limits

Result = TypeVar("Result")

_LEAST = Caps(memory=2**27, seconds=10)
_TIMES_THE_LIMIT = 4  # decoded cells exist in several forms at once
_TIMES_THE_FILE = 20_000  # no real table packs so well
_BYTES_A_SECOND = 2**24  # of that room
_SENT_BYTES_A_SECOND = 2**15


def damaged(kind: str, cause: object) -> InvalidInputError:
    said = quote(str(cause).partition("\n")[0])
    return InvalidInputError(f"The {kind} is damaged or cut short ({said}). Save it again.")


def decode(
    kind: str,
    work: Callable[..., Result],
    data: bytes,
    limits: Limits,
    *arguments: Any,
    states_its_size: bool = True,
) -> Result:
    """`work(data, limits, *arguments)`, in a process of its own.

    A file that `states_its_size` is measured by `work`, so an impossible allocation means damage.
    """
    room = min(_TIMES_THE_LIMIT * limits.max_bytes, _TIMES_THE_FILE * len(data))
    seconds = min(room // _BYTES_A_SECOND, len(data) // _SENT_BYTES_A_SECOND)
    caps = Caps(_LEAST.memory + room, _LEAST.seconds + seconds)
    try:
        return isolated(caps, work, data, limits, *arguments)
    except CrashError as error:
        if isinstance(error, TimeCapError):
            need = f"{caps.seconds:,} seconds"
        elif isinstance(error, MemoryCapError) or (
            isinstance(error, AbortError) and not states_its_size
        ):
            need = f"{caps.memory:,} bytes of memory"
        else:
            raise damaged(kind, error) from None
    raise TooLargeError(
        f"Reading the {kind} takes more than {need}, the limit that follows from its size and "
        "GAINTREE_MAX_BYTES. Send fewer rows or columns; in a sheet, clear any stray cell."
    )
