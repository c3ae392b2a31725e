"""`Idempotency-Key`: a request that is sent again stores nothing more."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from gaintree.library.uploads import Upload
from gaintree.server.db import idempotency
from gaintree.server.services import idempotency as service
from gaintree.server.services.catalog import Catalog
from gaintree.server.services.idempotency import Idempotency, OvertakenError
from gaintree.server.services.keys import Keys
from gaintree.server.services.registry import Registry
from tests.support.models import TENNIS, fit, mixed_rows, to_csv

QUICK = {"algorithm": "id3", "evaluate": "false"}


@pytest.fixture
def key():
    return {"idempotency-key": uuid.uuid4().hex}


def count(api, name):
    return len(api.get("/models", params={"search": name}).json()["items"])


def test_the_same_request_gets_the_first_reply_and_another_is_refused(api, key):
    options = QUICK | {"name": key["idempotency-key"]}
    assert api.post("/models?target=ply", content=TENNIS, headers=key).status_code == 422
    first, *again = (
        api.post("/models", files={"file": TENNIS}, data=options, headers=key),
        api.post("/models", files={"file": TENNIS}, data=options, headers=key),  # a new boundary
        api.post("/models", content=TENNIS, params=dict(reversed(options.items())), headers=key),
    )
    assert "idempotent-replayed" not in first.headers
    for reply in again:
        assert (reply.status_code, reply.content) == (201, first.content)
        assert reply.headers["location"] == first.headers["location"]
        assert reply.headers["idempotent-replayed"] == "true"
    for path, table, given in (
        ("/models", TENNIS + b"\n", options),
        ("/models", TENNIS, options | {"max_depth": 1}),
        ("/jobs", TENNIS, options),
    ):
        refused = api.post(path, content=table, params=given, headers=key)
        assert (refused.status_code, "Idempotency-Key" in refused.text) == (422, True)
    assert count(api, options["name"]) == 1
    for unfit in ("", "k" * 256):
        assert api.post(
            "/models", content=TENNIS, headers={"idempotency-key": unfit}
        ).is_client_error


@pytest.mark.parametrize(("path", "status"), [("/jobs", 202), ("/models/import", 201)])
def test_jobs_and_imports_take_a_key(api, key, path, status):
    model = api.post("/models", params=QUICK, content=TENNIS).headers["location"]
    body = TENNIS if path == "/jobs" else api.get(f"{model}/export?format=json").content
    first, second = (api.post(path, content=body, headers=key) for _ in range(2))
    assert (first.status_code, second.status_code, first.content) == (
        status,
        status,
        second.content,
    )
    listed = api.get(path.removesuffix("/import")).json()["items"]
    assert listed[0]["id"] == first.json()["id"]
    api.delete(first.headers["location"])  # or a job's model would turn up in another test


def test_twenty_requests_at_once_to_two_replicas_give_one_model(start_server, postgres, key):
    url = postgres.new_database()
    # With room for one fit, a duplicate that did not wait would get a 429.
    replicas = [start_server(database_url=url, api_key="k", max_fits=1, wait=False) for _ in "ab"]
    apis, table = [replica.wait().http for replica in replicas], to_csv(mixed_rows(3000))

    def send(number):
        return apis[number % 2].post("/models?algorithm=cart", content=table, headers=key)

    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(send, range(20)))
    assert {(reply.status_code, reply.content) for reply in replies} == {(201, replies[0].content)}
    assert sum("idempotent-replayed" not in reply.headers for reply in replies) == 1
    assert count(apis[0], "") == 1

    keys = Keys.at(url)
    other = {"authorization": f"Bearer {keys.create('admin', 'deploys')['key']}"}
    keys.database.engine.dispose()
    theirs = apis[1].post("/models?algorithm=cart", content=table, headers=key | other).json()
    assert theirs["id"] != replies[0].json()["id"]

    def promote(number):
        model, sender = [(replies[0].json(), {}), (theirs, other)][number % 2]
        return apis[number % 2].put("/aliases/live", json={"model_id": model["id"]}, headers=sender)

    promote(0), promote(1)
    moves = apis[0].get("/aliases/live/history").json()["items"]
    assert [move["key"] for move in moves] == ["deploys", "GAINTREE_API_KEY"]

    def roll_back(number):
        body, expected = {"model_id": moves[1]["model_id"]}, {"if-match": moves[0]["model_id"]}
        return apis[number % 2].put("/aliases/live", json=body, headers=expected).status_code

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(roll_back, range(8))) == [200, *[412] * 7]


def attempt(database, lease_seconds):
    return Idempotency(database, lease_seconds).attempt("caller", "key", "train", Upload(TENNIS))


def test_a_silent_holder_is_replaced_and_then_stores_nothing(database):
    catalog, model = Catalog(database, Registry(database, 1)), fit(TENNIS, algorithm="id3")
    silent, retry = attempt(database, -1), attempt(database, 60)
    assert silent.lease() and retry.lease()
    assert not attempt(database, 60).lease()
    created = catalog.add(model, retry.record)
    with pytest.raises(OvertakenError):
        catalog.add(model, silent.record)
    silent.renew(), silent.release()
    assert (silent.first_result(), catalog.ids()) == (created, {created.id})
    assert not silent.lease()


def test_a_key_expires(database, monkeypatch):
    catalog, model = Catalog(database, Registry(database, 1)), fit(TENNIS, algorithm="id3")
    monkeypatch.setattr(service, "KEPT_HOURS", -1)
    sent = attempt(database, 60)
    for _ in range(2):
        assert sent.lease()
        catalog.add(model, sent.record)
    with database.transaction() as connection:
        idempotency.delete_expired(connection)
    assert (sent.first_result(), len(catalog.ids())) == (None, 2)
