"""Running a decoder that damaged or crafted input can crash, stall or balloon."""

from collections.abc import Callable
from typing import Any, TypeVar

from gaintree.domain.messages import quote
from gaintree.domain.progress import check_cancelled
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

# A decoder always has this much, and an allowance that grows with the file.
_LEAST = Caps(memory=2**27, seconds=10)
_MEMORY_PER_BYTE_OF_LIMIT = 4  # decoded cells exist in several forms at once
_MEMORY_PER_BYTE_SENT = 20_000  # no real table packs so well
_MEMORY_PER_SECOND = 2**24
_BYTES_SENT_PER_SECOND = 2**15


def damaged(kind: str, cause: object) -> InvalidInputError:
    first_line = quote(str(cause).partition("\n")[0])
    return InvalidInputError(f"The {kind} is damaged or cut short ({first_line}). Save it again.")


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
    caps = _caps_for(len(data), limits)
    out_of_memory = f"{caps.memory:,} bytes of memory"
    try:
        return isolated(
            caps,
            work,
            data,
            limits,
            *arguments,
            input_bytes=len(data),
            check_cancelled=check_cancelled,
        )
    except TimeCapError:
        raise _too_large(kind, f"{caps.seconds:,} seconds") from None
    except MemoryCapError:
        raise _too_large(kind, out_of_memory) from None
    except CrashError as error:
        if isinstance(error, AbortError) and not states_its_size:
            raise _too_large(kind, out_of_memory) from None
        raise damaged(kind, error) from None


def _caps_for(size: int, limits: Limits) -> Caps:
    memory = min(_MEMORY_PER_BYTE_OF_LIMIT * limits.max_bytes, _MEMORY_PER_BYTE_SENT * size)
    seconds = min(memory // _MEMORY_PER_SECOND, size // _BYTES_SENT_PER_SECOND)
    return Caps(_LEAST.memory + memory, _LEAST.seconds + seconds)


def _too_large(kind: str, cap: str) -> TooLargeError:
    return TooLargeError(
        f"Reading the {kind} takes more than {cap}, the limit that follows from its size and "
        "GAINTREE_MAX_BYTES. Send fewer rows or columns; in a sheet, clear any stray cell."
    )
