"""Live servers, workers and databases for tests and benchmarks."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psycopg

from tests.support.needs import ROOT, program

GAINTREE = [sys.executable, "-m", "gaintree.cli"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, seconds=60, pause=0.02):
    """Wait for a condition to give something true, and return that."""
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, f"still not true after {seconds} s"
        time.sleep(max(pause, waited / 40))  # asking often would slow what is waited for
    return result


def environment(**settings):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GAINTREE_")}
    given = {f"GAINTREE_{name.upper()}": str(value) for name, value in settings.items()}
    return kept | given | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "app")])}


class Process:
    """A command in a process group of its own, with its output in a file."""

    def __init__(self, command, folder, env):
        self.command, self.folder, self.env = command, Path(folder), env
        handle, name = tempfile.mkstemp(".log", dir=folder)
        os.close(handle)
        self._log = Path(name)
        self.start()

    def start(self):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.env, stdout=log, stderr=log, process_group=0
            )

    @property
    def log(self):
        return self._log.read_text()

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(40)
        finally:
            self.kill()


class Server(Process):
    def __init__(self, folder, *arguments, command=GAINTREE, env=None, wait=True, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        key = settings.get("api_key")
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        serve = [*command, "serve", "--port", str(self.port), *arguments]
        super().__init__(serve, folder, env or environment(**settings))
        if wait:
            self.wait()

    def is_ready(self):
        assert self.process.poll() is None, self.log
        try:
            return self.http.get("/health/ready").status_code == 200
        except httpx.TransportError:
            return False

    def wait(self):
        until(self.is_ready, 120)
        return self

    def close(self):
        self.http.close()
        self.kill()  # stopping in good order takes a second, and has tests of its own

    def run(self, *arguments, **options):
        """Run the command line against this server and its database."""
        env = self.env | {"GAINTREE_URL": self.url}
        command = [*GAINTREE, *map(str, arguments)]
        return subprocess.run(
            command, cwd=self.folder, env=env, capture_output=True, text=True, **options
        )


class Postgres:
    """A throwaway cluster on a loopback port. Without `fsync` it survives all but a power cut."""

    def __init__(self, fsync=True):
        self._fsync = fsync
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self._bin = program("initdb", *installed).resolve().parent
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self._folder = Path(tempfile.mkdtemp(prefix="gaintree-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port, self._numbers = free_port(), itertools.count()
        self._run("initdb", "-U", "gaintree", "-A", "trust", "-E", "UTF8", "--locale=C", "-N")
        self.start()

    def _run(self, name, *arguments):
        command = [self._bin / name, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder} -c max_connections=300"
        options += f" -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "fast")

    def new_database(self):
        name = f"test_{next(self._numbers)}"
        address = f"postgresql://gaintree:hunter2@127.0.0.1:{self._port}"
        with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{address}/{name}"

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)
