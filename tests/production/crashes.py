"""Killing a server while it trains, and checking what it had promised."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.models import mixed_rows, to_csv
from tests.support.processes import until


def crash_repeatedly(server, rounds):
    """Returns how many models and jobs were promised, and how many of the jobs failed."""
    rows = mixed_rows(400)
    table, row = to_csv(rows), {"rows": [rows[1][:-1]]}
    models, jobs, chance = [], [], random.Random(0)

    def keep_training(path, promised, answered):
        with httpx.Client(base_url=server.url, timeout=60) as http:
            for _ in range(200):
                name = f"{path} {chance.random()}"
                try:
                    reply = http.post(
                        path, content=table, params={"algorithm": "c45", "name": name}
                    )
                except httpx.TransportError:
                    return
                assert reply.status_code in (201, 202, 429), reply.text
                if reply.is_success:
                    promised.append((reply.json()["id"], name))
                answered.set()
                time.sleep(0.15 if path == "/jobs" else 0)

    for round_ in range(rounds):
        answered = threading.Event()
        with ThreadPoolExecutor(3) as pool:
            callers = [("/models", models), ("/models", models), ("/jobs", jobs)]
            calls = [pool.submit(keep_training, *caller, answered) for caller in callers]
            answered.wait(60)
            # Now and then it lives long enough to have jobs under way.
            time.sleep(chance.uniform(0, 0.2) if round_ % 5 else chance.uniform(1.5, 2.5))
            until(lambda: models and len(jobs) > 2)
            server.kill()
            for call in calls:
                call.result()
        server.start()
        server.wait()

    http = server.http

    def has_ended(job_id):
        state = http.get(f"/jobs/{job_id}").json()
        return state["status"] not in ("queued", "running") and state

    ended = [(until(lambda job_id=job_id: has_ended(job_id), 120), name) for job_id, name in jobs]
    stored, page = [], {"next": ""}
    while page["next"] is not None:
        page = http.get("/models", params={"limit": 1000, "cursor": page["next"]}).json()
        stored += [(item["id"], item["name"]) for item in page["items"]]
    assert set(models) <= set(stored)
    for state, name in ended:
        made = [model_id for model_id, its_name in stored if its_name == name]
        assert (
            made == [state["model_id"]]
            if state["status"] == "succeeded"
            else state["error"] and not made
        )
    answers = {
        str(http.post(f"/models/{model_id}/predict", json=row).json()["predictions"])
        for model_id, _ in stored
    }
    assert len(answers) == 1, "every stored model is whole"
    return len(models), len(jobs), sum(state["status"] == "failed" for state, _ in ended)
