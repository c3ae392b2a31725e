import os

import pytest

from gaintree.domain import threads


@pytest.mark.parametrize(
    ("quota", "cores"),
    [("max 100000", 8), ("50000 100000", 1), ("250000 100000", 3), ("1600000 100000", 8)],
)
def test_a_containers_cpu_quota_bounds_the_threads(quota, cores, tmp_path, monkeypatch):
    (tmp_path / "cpu.max").write_text(f"{quota}\n")
    monkeypatch.setattr(threads, "_CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    assert threads.available_cores() == cores


def test_results_that_are_made_ahead_come_in_order_and_only_a_few_ahead(monkeypatch):
    monkeypatch.setattr(threads, "_size", 2)
    items = iter(range(100))
    results = threads.ahead(lambda item: 60 // (5 - item), items)
    assert [next(results) for _ in range(5)] == [12, 15, 20, 30, 60]
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert next(items) == 5 + threads.AHEAD


@pytest.mark.parametrize("size", [1, 3])
def test_a_shared_stack_takes_each_item_once(size, monkeypatch):
    monkeypatch.setattr(threads, "_size", size)
    taken = []

    def step(node):
        taken.append(node)
        return [2 * node, 2 * node + 1] if node < 256 else []

    threads.work_through(step, [2, 3])
    assert sorted(taken) == list(range(2, 512))


def test_a_failed_step_ends_the_work_of_every_thread(monkeypatch):
    monkeypatch.setattr(threads, "_size", 3)

    def step(item):
        if item == "endless":
            return [item]
        raise ValueError(item)

    with pytest.raises(ValueError, match="faulty"):
        threads.work_through(step, ["endless", "faulty"])
