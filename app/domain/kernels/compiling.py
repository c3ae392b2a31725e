"""How kernels are compiled and cached."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts (`_nrt`), which cost compile time and
# slow every inner call. `fastmath` stays off because it breaks tests for NaN.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compile a small function into the kernels that call it."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


@functools.cache
def _folder_digest() -> bytes:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()


class _StampedByFolder:
    """Numba watches a kernel's own file only, and would miss a change in a kernel that it calls."""

    def get_source_stamp(self) -> tuple[object, bytes]:
        return super().get_source_stamp(), _folder_digest()  # type: ignore[misc]


class ChosenFolder(_StampedByFolder, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """`NUMBA_CACHE_DIR`, if it is set."""


class BesideTheCode(_StampedByFolder, caching.InTreeCacheLocator):  # type: ignore[misc]
    """`__pycache__`, if it can be written."""


class UsersCache(_StampedByFolder, caching.UserWideCacheLocator):  # type: ignore[misc]
    """The user's cache folder, for a read-only install."""


numba.config.CACHE_LOCATOR_CLASSES = ",".join(
    f"{__name__}.{locator.__name__}" for locator in (ChosenFolder, BesideTheCode, UsersCache)
)
