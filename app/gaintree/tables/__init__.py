"""From bytes to encoded columns, and from scored rows back to bytes."""

import os
from importlib import import_module

# Polars sets this for its allocator as it loads, and leaves it in its user's environment.
_ALLOCATOR = "_RJEM_MALLOC_CONF"
_before = os.environ.get(_ALLOCATOR)
import_module("polars")
os.environ.pop(_ALLOCATOR, None)
os.environ.update({} if _before is None else {_ALLOCATOR: _before})
