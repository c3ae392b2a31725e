"""Work that shares the threads with other work, and work that is cancelled."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from gaintree.domain import threads
from gaintree.domain.learners import LEARNERS
from gaintree.domain.progress import Progress, check_cancelled
from gaintree.domain.trees import contributions
from gaintree.errors import CancelledError
from tests.domain.tables import generated, learned
from tests.support.processes import until


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setattr(threads, "_size", 3)


@contextmanager
def every_thread_busy():
    meeting = threading.Barrier(4, timeout=60)
    with ThreadPoolExecutor(1) as caller:
        large = caller.submit(threads.in_parallel, lambda _: [meeting.wait() for _ in "ab"], "abc")
        meeting.wait()
        yield
        meeting.wait()
        large.result()


def thread_of(_item):
    return threading.get_ident()


def test_work_goes_ahead_while_every_thread_is_busy():
    with every_thread_busy():
        assert threads.in_parallel(thread_of, range(5)) == [threading.get_ident()] * 5
        assert learned(LEARNERS["forest"], generated(60, 3), trees=4).n_trees == 4


def test_threads_that_become_idle_join_work_that_is_under_way():
    started, is_free, meeting = (threading.Event(), threading.Event(), threading.Barrier(3))

    def work(item):
        started.set()
        return is_free.wait(60) if item == 0 else meeting.wait(60)

    with ThreadPoolExecutor(1) as caller:
        with every_thread_busy():
            results = caller.submit(threads.in_parallel, work, range(4))
            started.wait()
        is_free.set()
        assert sorted(results.result()[1:]) == [0, 1, 2]


def test_a_thread_that_works_alone_asks_for_no_other(monkeypatch):
    monkeypatch.delattr(threads, "_helpers")
    with threads.working_alone():
        assert set(threads.in_parallel(thread_of, range(5))) == {threading.get_ident()}
        assert set(threads.ahead(thread_of, range(5))) == {threading.get_ident()}
    assert not threads.must_work_alone()


def test_the_error_is_that_of_the_first_item_even_if_another_fails_sooner():
    has_failed = threading.Event()

    def work(item):
        if item == 0:
            has_failed.wait(60)
        has_failed.set()
        raise KeyError(item)

    with pytest.raises(KeyError, match="0"):
        threads.in_parallel(work, range(100))


def test_cancelling_reaches_every_thread_and_no_other_work():
    progress, meeting, started = Progress(), threading.Barrier(3, timeout=60), []

    def work(item):
        started.append(item)
        meeting.wait()
        progress.cancel()
        until(check_cancelled)

    with pytest.raises(CancelledError):
        progress.run(lambda: threads.in_parallel(work, range(100)))
    assert sorted(started) == [0, 1, 2]
    assert threads.in_parallel(abs, [-1, -2, -3]) == [1, 2, 3]


def test_explanations_go_in_steps_that_change_nothing_and_can_be_cancelled(monkeypatch):
    data = generated(300, 3)
    forest, rows = learned(LEARNERS["forest"], data, trees=7), np.arange(300)
    totals = forest.totals(data.values, rows)

    def explain():
        return contributions.contributions(forest, data.values, rows, totals, rows % 3).by_column

    at_once = explain()
    monkeypatch.setattr(contributions, "_PAIRS_AT_ONCE", 1)
    monkeypatch.setattr(contributions, "_FEWEST_ROWS_AT_ONCE", 16)
    np.testing.assert_array_equal(explain(), at_once)

    progress, steps = Progress(), []
    monkeypatch.setattr(
        contributions, "add_contributions", lambda *_: steps.append(progress.cancel())
    )
    with pytest.raises(CancelledError):
        progress.run(explain)
    assert 1 <= len(steps) <= threads.thread_count()
