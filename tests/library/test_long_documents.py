"""Documents whose lists are written and parsed in pieces, which are tiny here."""

import json

import numpy as np
import orjson
import pytest

from gaintree.domain.models.serialization.writing import document_of
from gaintree.domain.progress import Progress
from gaintree.errors import CancelledError, InvalidInputError
from gaintree.exports import FORMATS, export, long_json
from gaintree.library import loading
from gaintree.server.db.database import Database
from gaintree.server.services import catalog
from gaintree.server.services.registry import Registry
from tests.support.models import TENNIS, fit, limits
from tests.support.needs import ROOT

RELEASED = ROOT / "tests/production/released"
RELEASED_DOCUMENTS = ["0.1.0/document.json", "0.2.0/document.json", "0.2.0/ensemble.json"]
LOOKS_LIKE_A_TREE = '"tree":{"kind":[1,2,3,4,5,6,7]} é'


@pytest.fixture(autouse=True)
def tiny_pieces(monkeypatch):
    monkeypatch.setattr(long_json, "PIECE_BYTES", 4)
    monkeypatch.setattr(long_json, "_PIECE_NUMBERS", 2)


@pytest.fixture(scope="module", params=["cart", "c45", "forest", "boosting"])
def model(request):
    table = TENNIS + TENNIS.partition(b"\n")[2] * 9
    return fit(table, algorithm=request.param, name=LOOKS_LIKE_A_TREE)


def test_a_model_is_written_and_read_as_if_at_once(model):
    text = orjson.dumps(document_of(model), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    assert export(model, "json") == text
    assert export(loading.load(text), "json") == text
    for layout in (text, json.dumps(json.loads(text), indent=2, sort_keys=True)):
        parsed = long_json.parse_document(layout.encode())
        assert isinstance((parsed.get("tree") or parsed["ensemble"])["rows"], np.ndarray)
        imported = loading.load_foreign_json(layout.encode(), limits())
        at_once = loading.load_foreign(json.loads(layout), limits())
        assert export(imported, "json") == export(at_once, "json")


@pytest.mark.parametrize("name", RELEASED_DOCUMENTS)
def test_so_is_a_document_of_an_earlier_release(name):
    data = (RELEASED / name).read_bytes()
    at_once = export(loading.load_foreign(json.loads(data), limits()), "json")
    assert export(loading.load_foreign_json(data, limits()), "json") == at_once


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ("1.5", "tree.kind': Input should be a valid integer"),
        ("null", "tree.kind': Input should be a valid integer"),
        ("-2", "tree.kind': Input should be greater"),
        ("1" + "0" * 19, "tree.kind.0"),
        ("true", "tree.kind.0"),
        ('"]"', "tree.kind.0"),
        ("[1]", "tree.kind.0"),
        ("", "JSON is not valid at line 1"),
    ],
)
def test_a_wrong_entry_in_a_long_list_is_refused(entry, fault):
    text = export(fit(TENNIS, algorithm="id3"), "json").replace('"kind":[', f'"kind":[{entry},')
    with pytest.raises(InvalidInputError) as refusal:
        loading.load_foreign_json(text.encode(), limits())
    assert fault in str(refusal.value).replace('"', "'")


def test_a_document_is_stored_in_parts_that_go_with_its_model(database_url, monkeypatch):
    monkeypatch.setattr(long_json, "_PART_BYTES", 100)
    model, database = fit(TENNIS, algorithm="id3", name="é" * 200), Database(database_url)
    database.migrate()
    registry = Registry(database, 10**6)
    models = catalog.Catalog(database, registry)

    def stored_parts():
        with database.transaction() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM document_parts").scalar()

    model_id = models.add(model).id
    assert stored_parts() > 5
    assert export(registry.load(model_id).model, "json") == export(model, "json")
    models.delete(model_id)
    assert stored_parts() == 0
    database.engine.dispose()


def once_cancelled(work):
    progress = Progress()
    with pytest.raises(CancelledError):
        progress.run(lambda: (progress.cancel(), work()))


@pytest.mark.parametrize("format", FORMATS)
def test_every_export_can_be_cancelled(format):
    model = fit(TENNIS, algorithm="id3")
    once_cancelled(lambda: export(model, format))


def test_loading_and_importing_can_be_cancelled(model):
    data = export(model, "json").encode()
    once_cancelled(lambda: loading.load(data))
    once_cancelled(lambda: loading.load_foreign_json(data, limits()))
