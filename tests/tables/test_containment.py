"""A reader's crash, panic or use of memory costs one request a 4xx, and nothing else."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

import gaintree
from gaintree.errors import InvalidInputError
from gaintree.process import isolation
from gaintree.process.isolation import Caps, isolated
from tests.support.models import fit, text
from tests.support.processes import environment, until
from tests.tables.making.damage import ORIGINALS, send_damaged
from tests.tables.making.savings import CLEAN, INPUTS, SAVINGS


def test_a_process_is_kept_until_it_crashes_or_passes_a_cap():
    last = isolated(Caps(), os.getpid)
    assert isolated(Caps(), os.getpid) == last != os.getpid()
    for error, caps, *call in (
        (isolation.AbortError, Caps(), os.abort),
        (isolation.MemoryCapError, Caps(memory=2**24), bytearray, 2**32),
        (isolation.MemoryCapError, Caps(memory=2**24), os.urandom, 2**28),
        (isolation.TimeCapError, Caps(seconds=0.1), signal.pause),
    ):
        with pytest.raises(error):
            isolated(caps, *call)
        assert not psutil.pid_exists(last)
        last = isolated(Caps(), os.getpid)


@pytest.mark.parametrize("name", ["damaged-page.parquet", "impossible-date.xlsx"])
def test_a_file_that_crashes_its_reader_is_refused_and_the_next_is_read(name):
    with pytest.raises(InvalidInputError, match="is damaged") as refused:
        fit(INPUTS / name)
    assert refused.value.status == 422
    assert text(SAVINGS["Parquet"]) == text(CLEAN)


def test_as_a_job_it_fails_alone(server):
    with gaintree.Client(server.url) as client:
        bad, good = map(client.submit, (INPUTS / "damaged-page.parquet", SAVINGS["Parquet"]))
        with pytest.raises(gaintree.JobError, match="Parquet file is damaged"):
            client.wait(bad)
        assert client.wait(good).rows == 26


@pytest.mark.parametrize("form", ORIGINALS)
def test_damaged_files_give_no_5xx_and_predictions_go_on(server, form):
    statuses, predictions = send_damaged(server, form, 20)
    assert statuses[422] and predictions


def test_an_arff_file_with_millions_of_line_breaks_is_read():
    # Work that grew with the square of their number would pass the decoder's cap, and be refused.
    breaks = b"\n" * 1_000_000
    padded = SAVINGS["ARFF"].replace(b"@data", breaks + b"@data") + breaks
    assert text(padded) == text(SAVINGS["ARFF"])


def test_an_unclosed_list_of_values_in_an_arff_file_is_named_at_once():
    with pytest.raises(InvalidInputError, match="line 2 does not end in }"):
        fit(b"@relation r\n@attribute a {" + b"'x', " * 100 + b"\n@data\n")


def run(script):
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=environment(), capture_output=True, timeout=60)
    assert not done.stderr, done.stderr.decode()[-3000:]
    return done.stdout.decode().split()


def test_the_decoder_serves_no_fork_and_outlives_no_parent():
    script = """
import os, signal
from gaintree.process.isolation import Caps, isolated
print(isolated(Caps(), os.getpid), flush=True)
if not os.fork():
    print(isolated(Caps(), os.getpid), flush=True)
    os._exit(0)
os.wait()
print(isolated(Caps(), os.getpid), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    first, in_fork, again = map(int, run(script))
    assert first == again != in_fork

    def has_ended(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(lambda: has_ended(first) and has_ended(in_fork), 10)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_each_refusal_for_size_comes_under_a_cap_on_memory_and_time():
    *refusals, count, kilobytes = run("import tests.tables.making.oversized")
    assert refusals == ["refused"] * int(count)
    assert int(kilobytes) < 800_000
