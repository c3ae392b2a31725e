"""Gaintree installed outside the checkout, with the packages that it declares and no others."""

import subprocess
import sys

import httpx
import pytest

from tests.support.models import SUNNY_DAY, TENNIS
from tests.support.needs import ROOT, program
from tests.support.processes import Process, environment, free_port, until

USERS_APP = """
from fastapi import FastAPI
app = FastAPI(title="Theirs")
"""


def title_of_the_users_app(venv, folder, env):
    port = free_port()
    server = Process([venv / "bin/uvicorn", "app.main:app", "--port", str(port)], folder, env)
    try:
        until(lambda: "running on" in server.log)
        reply = httpx.get(f"http://127.0.0.1:{port}/openapi.json", trust_env=False)
        return reply.json()["info"]["title"]
    finally:
        server.stop()


def uv(*arguments):
    run = subprocess.run(
        [sys.executable, "-m", "uv", *map(str, arguments)], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_migrates_trains_and_predicts(source, start_server, tmp_path):
    if source == "wheel":
        uv("build", ROOT, "--out-dir", tmp_path / "dist", "--python", sys.executable)
        (package,) = (tmp_path / "dist").glob("*.whl")
    else:
        program("git")
        package = f"git+{ROOT.as_uri()}"
    venv = tmp_path / "venv"
    uv("venv", venv, "--python", sys.executable)
    uv(
        "pip",
        "install",
        "--python",
        venv,
        package,
        "--constraint",
        ROOT / "requirements/runtime.txt",
    )

    env = {name: value for name, value in environment().items() if name != "PYTHONPATH"}
    (kernels,) = venv.glob("lib/*/site-packages/gaintree/domain/kernels")
    if source == "git":  # as in a read-only install, nothing can be written beside the code
        for folder in (kernels, *kernels.glob("*/")):
            (folder / "__pycache__").touch()
        env["XDG_CACHE_HOME"] = env["HOME"] = str(tmp_path / "cache")
    assert not any(venv.glob("lib/*/site-packages/app"))
    (tmp_path / "app").mkdir()
    (tmp_path / "app/main.py").write_text(USERS_APP)
    assert title_of_the_users_app(venv, tmp_path, env) == "Theirs"
    (tmp_path / "app/__init__.py").touch()
    assert title_of_the_users_app(venv, tmp_path, env) == "Theirs"
    env["PYTHONPATH"] = str(tmp_path)  # their package is now in Gaintree's way too
    http = start_server(command=[venv / "bin/gaintree"], env=env).http
    model = http.post("/models", content=TENNIS).headers["location"]
    assert http.post(f"{model}/predict", json=SUNNY_DAY).json()["predictions"][0]["value"] == "no"
    assert all(
        http.get(path).is_success for path in ("/", "/openapi.json", f"{model}/export?format=svg")
    )
    assert any((tmp_path / "cache" if source == "git" else kernels).rglob("*.nbi"))
