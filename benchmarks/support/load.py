"""One server on one core, under wrk on another."""

import os
import re
import subprocess
from contextlib import contextmanager

from benchmarks.support.measuring import duration
from tests.support.needs import program
from tests.support.processes import Process, environment, until

KEY = "benchmark"
TURNS = 7
SERVER_CORE, LOAD_CORE = (
    ["taskset", "-c", str(core)] for core in sorted(os.sched_getaffinity(0))[:2]
)
_SCRIPT = """
wrk.method = "POST"
wrk.body = io.open("{body}", "rb"):read("*a")
wrk.headers["Content-Type"] = "application/json"
wrk.headers["Authorization"] = "Bearer {key}"
{headers}
done = function(summary, latency)
  local e = summary.errors
  print("result", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e6,
        latency.max / 1e6, e.status + e.timeout + e.read + e.write + e.connect)
end
"""


def load(folder, url, body, headers=None, seconds=1):
    """Requests a second, and the 99th percentile and longest of their times."""
    (folder / "body").write_bytes(body)
    lines = "\n".join(f'wrk.headers["{name}"] = "{text}"' for name, text in (headers or {}).items())
    (folder / "load.lua").write_text(_SCRIPT.format(body=folder / "body", key=KEY, headers=lines))
    command = [*LOAD_CORE, program("wrk"), "-t1", "-c16", f"-d{seconds}s", "--timeout", "30s"]
    printed = subprocess.run(
        [*command, "-s", folder / "load.lua", url], capture_output=True, text=True
    ).stdout
    rate, p99, longest, errors = map(float, re.search("result(.*)", printed)[1].split())
    assert errors == 0, printed
    return rate, p99, longest


def in_turns(ours, theirs, folder):
    """Of several pairs of runs, that with the median ratio. Each is a URL, a body and any headers.

    A machine's speed drifts, and taking turns keeps that out of the ratio.
    """
    pairs = [[load(folder, *given) for given in (ours, theirs)] for _ in range(TURNS)]
    return sorted(pairs, key=lambda pair: pair[0][0] / pair[1][0])[TURNS // 2]


def shown(result):
    return f"{result[0]:,.0f}/s, p99 {duration(result[1])}"


@contextmanager
def peer(command, folder, ready="Uvicorn running", **variables):
    process = Process([*SERVER_CORE, *command], folder, environment() | variables)
    try:
        until(lambda: ready in process.log)
        yield
    finally:
        process.stop()
