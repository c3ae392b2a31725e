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
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

int64 = cast(Callable[[Any], int], np.int64)

# Kernels allocate nothing, so they need no reference counts (`_nrt`), which cost compile time and
# slow every inner call. `fastmath` stays off because it breaks tests for NaN.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    # Numba watches only a kernel's own file, and would miss a change in a kernel that it calls.
    # It names the cache after the function, so a digest of their sources goes into the name.
    folder = Path(inspect.getfile(function)).parent
    function.__qualname__ += f"_{_sources_digest(folder)}"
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
def _sources_digest(folder: Path) -> str:
    """A digest of all that a kernel in `folder` may call: its own folder, and this one."""
    sources = sorted([*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")])
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:12]
