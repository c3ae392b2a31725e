"""Skipping a test for want of a program or of the reference data."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
DATA = ROOT / os.environ.get("GAINTREE_DATA", "../shared")

needs_data = pytest.mark.skipif(
    not (DATA / "datasets").is_dir(), reason="the reference data is absent: set GAINTREE_DATA"
)


def program(name, *other_folders):
    """The path of a program. Without it a test is skipped, or under CI fails."""
    folders = [*map(str, other_folders), os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return Path(found)
