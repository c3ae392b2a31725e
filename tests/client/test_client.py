import gc
import io

import pandas as pd
import polars as pl
import pytest

import gaintree
from gaintree import Client
from gaintree.client.predictions import predictions_in
from tests.support.models import SUNNY_DAY, from_csv, mixed_rows, to_csv
from tests.support.needs import EXAMPLES
from tests.support.processes import free_port


@pytest.fixture
def client(api):
    with Client(str(api.base_url)) as made:
        yield made


def test_a_path_records_and_data_frames_give_the_same_model(client, tmp_path):
    header, *rows = mixed_rows(120, blanks=0.05)
    path = tmp_path / "table.csv"
    path.write_bytes(to_csv([header, *rows]))
    frame = pd.read_csv(path, parse_dates=["since"])
    records = [dict(zip(header, row, strict=True)) for row in rows]
    tables = [
        path,
        str(path),
        path.read_bytes(),
        records,
        frame,
        frame.convert_dtypes(),
        pl.read_csv(path, try_parse_dates=True),
    ]
    models = [client.train(table, algorithm="c45", class_weight={"c1": 2}) for table in tables]
    assert len({client.export(model) for model in models}) == 1
    answers = [[p.probabilities for p in client.predict(models[0], table)] for table in tables]
    assert all(each == answers[0] for each in answers)
    assert client.evaluate(models[0], frame).accuracy > models[0].evaluation.baseline
    assert client.train(rows, columns=header, algorithm="c45").features[0].name == "size"


def test_a_models_whole_life(client):
    job, seen = client.submit(EXAMPLES / "tennis.csv", name="mine"), []
    model = client.wait(job, on_progress=seen.append)
    assert (model.name, model.leaves, seen[-1].status) == ("mine", 5, "succeeded")
    assert (next(client.jobs()).id, next(client.models())) == (job.id, model)
    assert client.set_alias("client", model) == client.alias("client") in client.aliases()
    (prediction,) = client.predict("client", SUNNY_DAY, explain=True)
    assert (prediction.value, len(prediction.path), prediction.notes) == ("no", 2, [])
    scored = io.BytesIO()
    client.score(model, EXAMPLES / "tennis.csv", scored)
    assert from_csv(scored.getvalue())[1][5] == "no"
    assert client.tree(client.import_model(client.export(model, "json"))) == client.tree(model)
    with pytest.raises(gaintree.ConflictError):
        client.delete(model)
    client.delete_alias("client")
    client.delete(model)
    with pytest.raises(gaintree.NotFoundError):
        client.model(model)


def test_promoting_rolling_back_retrying_and_finding(client, monkeypatch):
    table, quick = EXAMPLES / "tennis.csv", {"algorithm": "id3", "evaluate": False}
    old, again = (client.train(table, idempotency_key="schlüssel", **quick) for _ in range(2))
    new = client.train(table, target="wind", **quick)
    assert old == again != new
    assert client.rename(new, "Windy days").name == "Windy days"
    assert [model.id for model in client.models("windy D")] == [new.id]
    client.set_alias("safe", old)
    with pytest.raises(gaintree.ConflictError, match="no other model"):
        client.rollback("safe")
    with pytest.raises(gaintree.PreconditionError):
        client.set_alias("safe", new, if_match=new)
    assert "another target" in client.set_alias("safe", new, if_match=old).notes[0]
    seen = client.alias_history("safe")
    assert (client.rollback("safe").model_id, client.model(old).aliases) == (old.id, ["safe"])
    answered = [
        *client.predict("safe", SUNNY_DAY),
        client.score("safe", table, io.BytesIO()),
        client.evaluate("safe", table),
        client.drift("safe", table),
    ]
    assert {result.model_id for result in answered} == {old.id}
    assert set(client.predict_frame("safe", table)["model_id"]) == {old.id}
    with monkeypatch.context() as patch, pytest.raises(gaintree.PreconditionError):
        patch.setattr(client, "alias_history", lambda _: seen)  # it has moved since
        client.rollback("safe")
    client.delete(new)
    with pytest.raises(gaintree.NotFoundError, match="that model is deleted"):
        client.rollback("safe")
    client.delete_alias("safe")


def test_errors_are_typed_and_carry_the_servers_words(client):
    with pytest.raises(gaintree.InvalidInputError, match="Did you mean 'play'") as refused:
        client.train(EXAMPLES / "tennis.csv", target="ply")
    assert refused.value.status == 422
    with pytest.raises(gaintree.JobError, match="Did you mean 'play'"):
        client.wait(client.submit(EXAMPLES / "tennis.csv", target="ply"))
    with Client(client.url, "wrong") as stranger, pytest.raises(gaintree.AccessError):
        stranger.aliases()
    with Client(f"127.0.0.1:{free_port()}") as lost, pytest.raises(gaintree.UnreachableError):
        lost.aliases()


@pytest.mark.parametrize("is_collecting", [True, False])
def test_a_long_reply_leaves_the_garbage_collector_as_it_was(is_collecting):
    reply = b'{"predictions":[%s]}' % b",".join([b'{"value":"a"}'] * 20_000)
    (gc.enable if is_collecting else gc.disable)()
    try:
        assert predictions_in(reply) == [gaintree.Prediction("a")] * 20_000
        assert gc.isenabled() == is_collecting
    finally:
        gc.enable()
