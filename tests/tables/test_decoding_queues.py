"""A long decode holds up no smaller file, and stops when its work is cancelled."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil

from gaintree.domain.progress import Progress
from gaintree.errors import CancelledError
from gaintree.process.isolation import MOST_AT_ONCE
from gaintree.tables.decoding import decode
from tests.support.models import limits, text
from tests.support.processes import until
from tests.tables.making.savings import CLEAN, SAVINGS
from tests.tables.making.stalling import stall

LARGE = bytes(2**22)


def start_decode(threads, folder, progress):
    return threads.submit(progress.run, partial(decode, "file", stall, LARGE, limits(), folder))


def test_large_decodes_hold_up_no_small_file_and_stop_when_cancelled(tmp_path):
    running, waiting = Progress(), Progress()
    with ThreadPoolExecutor(MOST_AT_ONCE + 1) as threads:
        try:
            stalled = [start_decode(threads, tmp_path, running) for _ in range(MOST_AT_ONCE)]
            until(lambda: len(list(tmp_path.iterdir())) == MOST_AT_ONCE)
            queued = start_decode(threads, tmp_path, waiting)
            assert text(SAVINGS["Parquet"]) == text(CLEAN)

            waiting.cancel()
            assert isinstance(queued.exception(), CancelledError)
            assert not any(each.done() for each in stalled)
        finally:
            waiting.cancel()
            running.cancel()
    assert all(isinstance(each.exception(), CancelledError) for each in stalled)
    pids = [int(path.name) for path in tmp_path.iterdir()]
    assert len(pids) == MOST_AT_ONCE and not any(map(psutil.pid_exists, pids))
