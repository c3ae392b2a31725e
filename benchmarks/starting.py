"""Starting"""

import subprocess
import tempfile

from benchmarks.support.measuring import duration, heading, row, timed
from tests.support.processes import GAINTREE, Server, environment


def run():
    heading("Work", "Time")
    with tempfile.TemporaryDirectory() as folder:
        env = environment() | {"NUMBA_CACHE_DIR": folder}
        for work, starts in (("The very first start, to ready", 1), ("A later start, to ready", 3)):
            times = []
            for _ in range(starts):
                seconds, server = timed(lambda: Server(folder, env=env), 1)
                server.close()
                times.append(seconds)
            row(work, duration(sorted(times)[starts // 2]))
    seconds, _ = timed(
        lambda: subprocess.run([*GAINTREE, "--help"], check=True, capture_output=True), 5
    )
    row("`gaintree --help`", duration(seconds))
