import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from gaintree.errors import InvalidInputError
from gaintree.exports import export
from gaintree.exports.document import as_json
from gaintree.library import loading
from gaintree.types.documents import Document
from tests.domain.tables import assert_same_tree
from tests.support.models import TENNIS, fit, limits, mixed_rows, nodes, predictions, to_csv
from tests.support.needs import ROOT

ROWS = [row[:-1] for row in mixed_rows(60, 1, 0.2)[1:]]
KINDS = [("id3", 3), ("c45", 3), ("cart", 3), ("auto", 3), ("cart", 0), ("auto", 0)]


@pytest.mark.parametrize(("algorithm", "classes"), KINDS)
def test_a_stored_or_imported_model_is_exactly_the_model(algorithm, classes):
    model = fit(to_csv(mixed_rows(300, 0, 0.1, classes)), algorithm=algorithm, evaluate=True)
    stored = as_json(model)
    for again in (loading.load(stored), loading.load_foreign(orjson.loads(stored), limits())):
        assert_same_tree(model.tree, again.tree)
        assert predictions(again, ROWS, explain=True) == predictions(model, ROWS, explain=True)
        assert (again.as_summary(), as_json(again)) == (model.as_summary(), stored)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda d: d.update(version=4), "version"),
        (lambda d: d.pop("format"), "no Gaintree model"),
        (lambda d: d["tree"]["first_child"].__setitem__(2, 0), "cycle"),
        (lambda d: d["tree"]["first_child"].__setitem__(0, 99), "out of range"),
        (lambda d: d["tree"]["column"].__setitem__(0, 4), "column index"),
        (lambda d: d["tree"]["categories"].__setitem__(2, 3), "categories is out of range"),
        (lambda d: d["tree"]["classes"].__setitem__(1, 2), "classes is out of range"),
        (lambda d: d["tree"]["rows"].pop(), "one entry for each node"),
        (lambda d: d["tree"]["value"].__setitem__(1, 0), "likeliest"),
        (lambda d: d["tree"]["rows"].__setitem__(slice(1, 4), [14] * 3), "do not share its rows"),
        (lambda d: d["profiles"][0]["counts"].pop(), "profiles"),
        (lambda d: d.update(positive="maybe"), "positive"),
        (lambda d: d["features"].pop(), "column index"),
        (lambda d: d["features"][0]["categories"].append("SUNNY"), "not distinct"),
        (lambda d: d.update(evaluation={"method": 1}), "evaluation"),
        (lambda d: d.update(algorithm="svm"), "'algorithm': Input should be 'auto'"),
        (lambda d: d["reading"].update(format="scroll"), "'reading.format'"),
        (lambda d: d.update(extra=1), "'extra': Extra inputs"),
        (lambda d: d["tree"].update(extra=[]), "'tree.extra': Extra inputs"),
        (lambda d: d["reading"].update(extra=1), "'reading.extra': Extra inputs"),
        (lambda d: d["tree"].pop("kind"), "'tree.kind': Field required"),
        (lambda d: d["tree"]["kind"].__setitem__(1, "0"), "'tree.kind.1'.*valid integer"),
        (lambda d: d["tree"]["column"].__setitem__(1, 2**31), "'tree.column.1'.*less than"),
        (lambda d: d["tree"]["column"].__setitem__(1, -2), "'tree.column.1'.*greater than"),
        (lambda d: d["profiles"][0]["counts"].__setitem__(0, -1), "counts.0'.*greater than"),
        (lambda d: d.update(rows=2**53), "'rows'.*less than"),
        (lambda d: d.update(threshold=1.5), "'threshold'.*less than"),
        (lambda d: d.update(name="n" * 201), "'name'.*at most 200"),
        (lambda d: d.update(data_sha256="abc"), "'data_sha256'.*pattern"),
        (lambda d: d.update(tree=None), "either a tree or an ensemble"),
        (lambda d: d.pop("method"), "its unknown_child and its method"),
        (lambda d: d["tree"].pop("unknown_child"), "its unknown_child and its method"),
    ],
)
def test_a_broken_document_is_refused(change, named):
    document = orjson.loads(as_json(fit(TENNIS)))
    change(document)
    with pytest.raises(InvalidInputError, match=named):
        loading.load_foreign(document, limits())


def test_validation_stops_at_the_first_wrong_item_of_a_list():
    document = orjson.loads(as_json(fit(TENNIS)))
    document["tree"] |= {name: ["wrong"] * 100 for name in ("kind", "rows", "working")}
    with pytest.raises(ValidationError) as raised:
        TypeAdapter(Document).validate_python(document, strict=True)
    assert raised.value.error_count() == 3


@pytest.fixture(scope="module")
def stored():
    tables = [(to_csv(mixed_rows(40, 0, 0.1, classes)), algorithm) for algorithm, classes in KINDS]
    return [as_json(fit(table, algorithm=name, prune=False, max_depth=3)) for table, name in tables]


@settings(max_examples=500)
@given(data=st.data())
def test_any_changed_number_is_refused_or_harmless(stored, data):
    document = orjson.loads(data.draw(st.sampled_from(stored)))
    numbers = data.draw(st.sampled_from([found for found in document["tree"].values() if found]))
    wrong = st.sampled_from([-1, 0, 1, 2, 3, 7, 0.5, 2**31 - 1, 1e308, None])
    numbers[data.draw(st.integers(0, len(numbers) - 1))] = data.draw(wrong)
    try:
        model = loading.load_foreign(document, limits())
    except InvalidInputError:
        return
    assert len(predictions(model, ROWS[:10], explain=True)) == 10
    assert len(nodes(model)) == len(model.tree)
    assert all(export(model, form) for form in ("text", "rules", "dot", "sql", "pmml"))


def test_a_model_from_before_t_and_f_were_booleans_reads_them_as_it_did():
    stored = (ROOT / "tests/production/released/0.2.0/document.json").read_bytes()
    for model in (loading.load(stored), loading.load(as_json(loading.load(stored)))):
        (member,) = (feature for feature in model.features if feature.type == "boolean")
        assert [member.encode(cell) for cell in ("true", 1, "t")] == [1, 1, -1]
