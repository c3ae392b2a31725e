"""Clients that are generated from the document compile, and train, predict and export."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.server.openapi.examples import operations
from tests.support.models import TENNIS
from tests.support.needs import ROOT, program

CLIENTS = Path(__file__).parent / "clients"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def installed(pins, *command):
    """A folder in which the command has installed these pins. It is kept until they change."""
    folder = ROOT / ".generators" / pins.stem
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text() != pins.read_text():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        shutil.copy(pins, folder)
        run(*command, cwd=folder)
        shutil.copy(pins, stamp)
    return folder


def check_journey(outcome, http):
    model = f"/models/{outcome.pop('id')}"
    assert outcome == {
        "algorithm": "c45",
        "answer": "no",
        "steps": ["outlook", "humidity"],
        "scored": [line.rpartition(",")[2] for line in TENNIS.decode().splitlines()[1:]],
        "rules": http.get(f"{model}/export?format=rules").text,
        "refusal": 404,
    }


def test_openapi_python_client(server, tmp_path):
    pins = ROOT / "requirements/generator.txt"
    uv = (sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable)
    packages = installed(pins, *uv, "--no-deps", "--target", ".", "--requirement", pins)
    (tmp_path / "openapi.json").write_bytes(server.http.get("/openapi.json").content)
    (tmp_path / "config.json").write_text('{"post_hooks": []}')  # they only reformat the code
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": f"{packages}{os.pathsep}."}}
    run(
        *(sys.executable, "-m", "openapi_python_client", "generate", "--path", "openapi.json"),
        *("--config", "config.json", "--meta", "none", "--output-path", "generated"),
        **there,
    )
    said = run(sys.executable, CLIENTS / "journey.py", server.url, TENNIS.decode(), **there)
    outcome = json.loads(said)
    assert sorted(outcome.pop("operations")) == sorted(operations(server.http))
    check_journey(outcome, server.http)


def test_openapi_typescript(server, tmp_path):
    node, npm = program("node"), program("npm")
    install = (npm, "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund")
    packages = installed(CLIENTS / "package.json", *install) / "node_modules"
    (tmp_path / "node_modules").symlink_to(packages)
    (tmp_path / "openapi.json").write_bytes(server.http.get("/openapi.json").content)
    for name in ("package.json", "journey.ts"):
        shutil.copy(CLIENTS / name, tmp_path)
    generate, compile = packages / ".bin/openapi-typescript", packages / ".bin/tsc"
    run(node, generate, "openapi.json", "--output", "gaintree.ts", cwd=tmp_path)
    strictly = ("--strict", "--skipLibCheck", "--target", "es2022", "--module", "nodenext")
    run(node, compile, *strictly, "journey.ts", cwd=tmp_path)
    said = run(node, "journey.js", server.url, TENNIS.decode(), cwd=tmp_path)
    check_journey(json.loads(said), server.http)
