"""Decision trees that a person can read: `fit` and `load` in process, `Client` for a server."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gaintree.errors import (
    AccessError,
    BusyError,
    ConflictError,
    GaintreeError,
    InvalidInputError,
    JobError,
    NotFoundError,
    PreconditionError,
    ReplyError,
    UnreachableError,
)
from gaintree.process import forking  # noqa: F401 - it must see every fork

if TYPE_CHECKING:
    from gaintree.client import Client, Model
    from gaintree.python.local import LocalModel, fit, load
    from gaintree.types import (
        Alias,
        AliasMove,
        Drift,
        Evaluation,
        Feature,
        Job,
        MovedAlias,
        Prediction,
        Scored,
    )

__all__ = [
    "AccessError",
    "Alias",
    "AliasMove",
    "BusyError",
    "Client",
    "ConflictError",
    "Drift",
    "Evaluation",
    "Feature",
    "GaintreeError",
    "InvalidInputError",
    "Job",
    "JobError",
    "LocalModel",
    "Model",
    "MovedAlias",
    "NotFoundError",
    "PreconditionError",
    "Prediction",
    "ReplyError",
    "Scored",
    "UnreachableError",
    "fit",
    "load",
]

# Each name is imported when it is first used: the client needs no engine, and the engine no httpx.
_MODULES = {
    "Client": "gaintree.client",
    "Model": "gaintree.client",
    "LocalModel": "gaintree.python.local",
    "fit": "gaintree.python.local",
    "load": "gaintree.python.local",
}

# The pickles of release 0.2.0 look for `load` and `Model` in these modules.
sys.modules["gaintree.library.local"] = sys.modules["gaintree.results"] = sys.modules[__name__]

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'gaintree' has no attribute {name!r}")
        return getattr(import_module(_MODULES.get(name, "gaintree.types")), name)

    def __dir__() -> list[str]:
        return __all__
