"""Gaintree installed outside the checkout, with the packages that it declares and no others."""

import shutil
import subprocess
import sys

import httpx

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


def installed(package, folder):
    """Beside a user's own package `app`, of either kind. Returns its environment and variables."""
    venv, pins = folder / "venv", ROOT / "requirements/runtime.txt"
    uv("venv", venv, "--python", sys.executable)
    uv("pip", "install", "--python", venv, package, "--constraint", pins)
    env = {name: value for name, value in environment().items() if name != "PYTHONPATH"}
    assert not any(venv.glob("lib/*/site-packages/app"))
    (folder / "app").mkdir()
    (folder / "app/main.py").write_text(USERS_APP)
    assert title_of_the_users_app(venv, folder, env) == "Theirs"
    (folder / "app/__init__.py").touch()
    assert title_of_the_users_app(venv, folder, env) == "Theirs"
    return venv, env | {"PYTHONPATH": str(folder)}  # their package is now in Gaintree's way too


def test_a_read_only_install_from_a_wheel_migrates_trains_and_predicts(start_server, tmp_path):
    uv("build", ROOT, "--out-dir", tmp_path / "dist", "--python", sys.executable)
    venv, env = installed(*(tmp_path / "dist").glob("*.whl"), tmp_path)
    (kernels,) = venv.glob("lib/*/site-packages/gaintree/domain/kernels")
    (kernels / "trees/__pycache__").touch()  # so nothing can be written beside this code
    for folder in ("exact", "histogram"):  # which would take a minute to compile again
        cache = f"{folder}/__pycache__"
        shutil.copytree(ROOT / "app/gaintree/domain/kernels" / cache, kernels / cache)
    env["XDG_CACHE_HOME"] = env["HOME"] = str(tmp_path / "cache")
    http = start_server(command=[venv / "bin/gaintree"], env=env).http
    model = http.post("/models", content=TENNIS).headers["location"]
    assert http.post(f"{model}/predict", json=SUNNY_DAY).json()["predictions"][0]["value"] == "no"
    exports = (f"{model}/export?format={format}" for format in ("svg", "python", "onnx"))
    assert all(http.get(path).is_success for path in ("/", "/docs", "/openapi.json", *exports))
    assert any((tmp_path / "cache").rglob("*.nbi"))


def test_an_install_from_git_has_every_file_and_migrates(tmp_path):
    listing = [program("git"), "ls-tree", "-r", "--name-only", "HEAD:app"]
    files = subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    venv, env = installed(f"git+{ROOT.as_uri()}", tmp_path)
    (packages,) = venv.glob("lib/*/site-packages")
    assert files and [name for name in files.split() if not (packages / name).exists()] == []
    command = [venv / "bin/gaintree", "keys", "create"]
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert run.stdout.startswith("gt_"), run.stderr
