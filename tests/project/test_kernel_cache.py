"""Kernels work wherever their cache can or cannot be kept."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gaintree
from gaintree.domain.kernels.compiling import LONGEST_CACHE_NAME
from gaintree.domain.kernels.trees.checking import check_cells
from tests.support.models import SUNNY_DAY
from tests.support.needs import EXAMPLES, ROOT, program
from tests.support.processes import environment

KERNEL = """
from gaintree.domain.kernels.compiling import kernel

@kernel
def double(x):
    return 2 * x

assert double(21) == 42
print("loaded" if double.stats.cache_hits else "compiled")
"""
NO_HOME = "/dev/null"  # in which no folder can be made


def bound_by_permissions(command):
    """Root would write in a read-only folder."""
    if os.geteuid() == 0:
        return [program("setpriv"), "--bounding-set=-dac_override,-dac_read_search", *command]
    return command


def variables(home):
    ours = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    kept = {name: value for name, value in environment().items() if name not in ours}
    return kept | {"HOME": str(home)}


def run(script, env):
    command = bound_by_permissions([sys.executable, script])
    done = subprocess.run(command, cwd=script.parent, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def make_read_only(folder):
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)


@pytest.fixture
def script(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/double.py").write_text(KERNEL)
    return tmp_path / "code/double.py"


@pytest.fixture
def read_only_install(tmp_path):
    """The variables for a copy of the package, less the kernels that predict."""
    copy = tmp_path / "install"
    for folder in ("app", "alembic", "examples"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.rmtree(copy / "app/gaintree/domain/kernels/trees/__pycache__", ignore_errors=True)
    make_read_only(copy)
    return variables(NO_HOME) | {"PYTHONPATH": str(copy / "app")}


def test_a_model_loads_and_predicts_with_no_writable_folder(read_only_install, tmp_path):
    gaintree.fit(EXAMPLES / "tennis.csv", algorithm="id3").save(tmp_path / "model.json")
    script = tmp_path / "predict.py"
    script.write_text(
        f"import gaintree; print(gaintree.load('model.json').predict({SUNNY_DAY})[0].value)"
    )
    assert run(script, read_only_install) == "no"


def test_a_read_only_cache_is_read(script, tmp_path):
    """As in the image, when it is read-only or runs under another user id."""
    env = variables(NO_HOME) | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert run(script, env) == "compiled"
    make_read_only(tmp_path)
    assert run(script, env) == "loaded"


def test_a_cache_that_cannot_be_read_or_a_full_disk_does_no_harm(script):
    assert run(script, variables(NO_HOME)) == "compiled"
    (index,) = script.parent.rglob("*.nbi")
    index.chmod(0)
    assert run(script, variables(NO_HOME)) == "compiled"
    index.unlink()
    script.write_text(f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (0, 0)){KERNEL}")
    assert run(script, variables(NO_HOME)) == "compiled"


def test_where_a_path_would_be_too_long_the_users_cache_is_used(tmp_path):
    """Windows has the limit at 260 characters."""
    length = os.pathconf(tmp_path, "PC_PATH_MAX") - 50
    deep = tmp_path
    while len(str(deep)) < length:
        deep /= "d" * 10
    deep.mkdir(parents=True)
    (deep / "double.py").write_text(KERNEL)
    runs = [run(deep / "double.py", variables(tmp_path / "home")) for _ in range(2)]
    assert runs == ["compiled", "loaded"]


def test_no_kernels_file_has_a_longer_name_than_is_tried():
    names = [file.name for file in Path(check_cells.stats.cache_path).parents[1].rglob("*.nbc")]
    assert max(map(len, names)) + len(".tmp.0123456789abcdef") <= LONGEST_CACHE_NAME
