"""Killing a server while it trains, and checking what it had promised."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.models import mixed_rows, to_csv
from tests.support.processes import until

ROWS = mixed_rows(400)
TABLE = to_csv(ROWS)
MOST_REQUESTS = 200  # of one caller in a round
MODELS_PER_JOB = 4  # one caller sends a job after so many models, so that the queue keeps up
JOBS_UNDER_WAY_EVERY = 5  # rounds; in the others it may die before it has started a job


class Promises:
    """The id and the name of each model and job that the server has said it stored."""

    def __init__(self):
        self.models, self.jobs = [], []
        self._numbers = itertools.count()

    def send(self, http, path):
        name = f"{path} {next(self._numbers)}"
        reply = http.post(path, content=TABLE, params={"algorithm": "c45", "name": name})
        assert reply.status_code in (201, 202, 429), reply.text
        if reply.is_success:
            promised = self.jobs if path == "/jobs" else self.models
            promised.append((reply.json()["id"], name))


def crash_repeatedly(server, rounds):
    """Returns how many models and jobs were promised, and how many of the jobs failed."""
    promises, chance = Promises(), random.Random(0)
    for round_ in range(rounds):
        more_models = chance.randint(1, 3 * MODELS_PER_JOB)
        train_and_kill(server, promises, more_models, round_ % JOBS_UNDER_WAY_EVERY == 0)
        server.start()
        server.wait()
    failed = check_promises(server.http, promises)
    return len(promises.models), len(promises.jobs), failed


def train_and_kill(server, promises, more_models, with_jobs_under_way):
    """Kills it after so many more models, while three callers keep sending."""

    def keep_sending(*paths):
        with httpx.Client(base_url=server.url, timeout=60) as http:
            for path in itertools.islice(itertools.cycle(paths), MOST_REQUESTS):
                try:
                    promises.send(http, path)
                except httpx.TransportError:
                    return

    def a_new_job_has_started():
        job_id, _ = promises.jobs[jobs_before]
        return server.http.get(f"/jobs/{job_id}").json()["status"] != "queued"

    models_before, jobs_before = len(promises.models), len(promises.jobs)
    with ThreadPoolExecutor(3) as pool:
        calls = [
            pool.submit(keep_sending, "/models"),
            pool.submit(keep_sending, "/models"),
            pool.submit(keep_sending, "/jobs", *["/models"] * MODELS_PER_JOB),
        ]
        try:
            until(lambda: len(promises.models) >= models_before + more_models)
            if with_jobs_under_way:
                until(lambda: len(promises.jobs) > jobs_before + 2)
                until(a_new_job_has_started)
        finally:
            server.kill()
        for call in calls:
            call.result()


def check_promises(http, promises):
    """Returns how many jobs failed."""

    def ended(job_id):
        def state_if_ended():
            state = http.get(f"/jobs/{job_id}").json()
            return None if state["status"] in ("queued", "running") else state

        return until(state_if_ended, 120)

    jobs = {name: ended(job_id) for job_id, name in promises.jobs}
    stored, page = [], {"next": ""}
    while page["next"] is not None:
        page = http.get("/models", params={"limit": 1000, "cursor": page["next"]}).json()
        stored += [(item["id"], item["name"]) for item in page["items"]]
    assert set(promises.models) <= set(stored)
    for name, job in jobs.items():
        made = [model_id for model_id, its_name in stored if its_name == name]
        if job["status"] == "succeeded":
            assert made == [job["model_id"]]
        else:
            assert job["error"] and not made
    row = {"rows": [ROWS[1][:-1]]}
    answers = {
        str(http.post(f"/models/{model_id}/predict", json=row).json()["predictions"])
        for model_id, _ in stored
    }
    assert len(answers) == 1, "every stored model is whole"
    return sum(job["status"] == "failed" for job in jobs.values())
