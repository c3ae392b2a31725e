"""From bytes to typed, encoded columns, and from scored rows back to bytes. It fits nothing."""

import os
from importlib import import_module

# Polars sets this for its allocator as it loads, and would leave it in its user's environment.
_ALLOCATOR_SETTING = "_RJEM_MALLOC_CONF"
_users_setting = os.environ.get(_ALLOCATOR_SETTING)
import_module("polars")
if _users_setting is None:
    os.environ.pop(_ALLOCATOR_SETTING, None)
else:
    os.environ[_ALLOCATOR_SETTING] = _users_setting
