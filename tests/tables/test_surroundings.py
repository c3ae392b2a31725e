"""The decoder's process starts, and is watched, whatever its parent's surroundings."""

import os
import sys
from pathlib import Path

import psutil
import pytest

from gaintree.process import isolation
from gaintree.process.isolation import Caps, isolated
from tests.support.models import text
from tests.tables.making.savings import CLEAN, SAVINGS


@pytest.fixture(autouse=True)
def _new_processes():
    isolation._pool.close()
    yield
    isolation._pool.close()


def test_parquet_is_read_with_192_threads_and_a_path_in_sys_path(monkeypatch):
    expected = text(CLEAN)
    monkeypatch.setenv("POLARS_MAX_THREADS", "192")
    monkeypatch.setattr(sys, "path", [Path("lib"), *sys.path])
    assert text(SAVINGS["Parquet"]) == expected


def test_the_cores_of_a_large_machine_do_not_each_get_a_thread(monkeypatch):
    monkeypatch.delenv("POLARS_MAX_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 192)
    assert isolated(Caps(), os.getenv, "POLARS_MAX_THREADS") == "8"


def test_behind_a_launcher_it_is_the_interpreter_that_is_watched(monkeypatch, tmp_path):
    # As python.exe does in a virtual environment, it starts the interpreter and waits for it.
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    interpreter = psutil.Process(isolated(Caps(), os.getpid))
    assert interpreter.ppid() != os.getpid()
    with pytest.raises(isolation.MemoryCapError):
        isolated(Caps(memory=2**24), os.urandom, 2**28)
