"""How kernels are compiled and cached.

Three habits of the kernels come from Numba:

- An index in a hot loop is cast to `uint64`, which spares the test for a negative one.
- A constant or a narrow integer is passed as `int64(x)`. Otherwise the function that takes it is
  compiled again for each constant and each width.
- A function's compile time includes that of all it calls. So small steps are cheap to split off,
  but a further layer above a large function slows the first start.
"""

import functools
import hashlib
import inspect
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])

int64 = cast(Callable[[Any], int], np.int64)

# Kernels allocate nothing, so they need no reference counts (`_nrt`), which cost compile time and
# slow every inner call. `fastmath` stays off because it breaks tests for NaN.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# In characters, with the suffix that it has while it is being written.
LONGEST_CACHE_NAME = 100


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    # Numba watches only a kernel's own file, and would miss a change in a kernel that it calls.
    # It names the cache after the function, so a digest of their sources goes into the name.
    folder = Path(inspect.getfile(function)).parent
    function.__qualname__ += f"_{_sources_digest(folder)}"
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _OptionalCache(function)  # as `cache=True` does with Numba's own
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compile a small function into the kernels that call it."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


@functools.cache
def _sources_digest(folder: Path) -> str:
    """A digest of all that a kernel in `folder` may call: its own folder, and this one."""
    sources = sorted([*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")])
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:12]


class _CacheLocators:
    """Numba's own folders, in its order. Numba raises if it can write in none of them."""

    @staticmethod
    def from_function(function: Callable[..., Any], source: str) -> Any:
        """The locator of the first writable folder, or else of the first, to read what is there."""
        if not Path(source).exists():  # in an archive, for which Numba has other locators
            return None
        kinds = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
        if numba.config.CACHE_DIR:
            kinds.insert(0, caching.UserProvidedCacheLocator)
        locators = [kind(function, source) for kind in kinds]
        for locator in locators:
            if can_cache_in(locator.get_cache_path()):
                return locator
        return locators[0]


@functools.cache
def can_cache_in(folder: str) -> bool:
    """It tries a long name, since Windows by default refuses a path of 260 characters."""
    if folder.startswith("~"):  # the user has no home
        return False
    probe = Path(folder, uuid.uuid4().hex.ljust(LONGEST_CACHE_NAME, "x"))
    try:
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_CacheLocators, *caching.CacheImpl._locator_classes)


class _OptionalCache(caching.FunctionCache):  # type: ignore[misc]
    """A kernel that cannot be read is compiled, and one that cannot be written stays in memory."""

    _impl_class = _CacheImpl

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except OSError:
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if can_cache_in(self.cache_path):
            with suppress(OSError):  # the disk may be full
                super().save_overload(signature, compiled)
