"""What a test needs from outside: a program, or the reference data.

Without it the test is skipped, or under CI fails.
"""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
DATA = ROOT / os.environ.get("GAINTREE_DATA", "../shared")

needs_data = pytest.mark.needs_data  # `conftest.py` acts on it


def skip_or_fail(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name, *other_folders):
    """The path of a program."""
    folders = [*map(str, other_folders), os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if not found:
        skip_or_fail(f"{name} is not installed")
    return Path(found)
