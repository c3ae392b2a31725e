"""What the client returns has the fields that the document gives each reply."""

import dataclasses
import subprocess
import sys

import pytest
from pydantic import TypeAdapter

import gaintree
from gaintree.types.predictions import COUNT_HEADERS
from tests.support.processes import environment


@pytest.fixture(scope="module")
def document(server):
    return server.http.get("/openapi.json").json()


def field_names(result):
    return {field.name for field in dataclasses.fields(result)}


def allowed_values(schema):
    """The schema of a field, less its words and the choice of null."""
    choices = [each for each in schema.get("anyOf", [schema]) if each != {"type": "null"}]
    ignored = ("title", "description", "$defs")
    return [{key: each[key] for key in each if key not in ignored} for each in choices]


@pytest.mark.parametrize(
    ("result", "component", "from_a_header"),
    [
        ("Alias", "Alias", set()),
        ("AliasMove", "AliasMove", set()),
        ("Drift", "Drift", {"model_id"}),
        ("Feature", "FeatureSummary", set()),
        ("Job", "Job", set()),
        ("Model", "ModelSummary", set()),
        ("MovedAlias", "MovedAlias", set()),
        ("Prediction", "Prediction", {"model_id"}),
    ],
)
def test_a_result_has_the_fields_of_its_reply(document, result, component, from_a_header):
    documented = document["components"]["schemas"][component]["properties"]
    assert field_names(getattr(gaintree, result)) - from_a_header == documented.keys()


def test_an_evaluation_has_the_scores_of_both_tasks_with_their_types(document):
    schemas = document["components"]["schemas"]
    tasks = [schemas["ClassificationScores"], schemas["RegressionScores"]]
    documented = tasks[0]["properties"] | tasks[1]["properties"]
    assert field_names(gaintree.Evaluation) - {"model_id"} == documented.keys()
    for field in dataclasses.fields(gaintree.Evaluation):
        is_always_sent = all(field.name in task["required"] for task in tasks)
        assert (field.default is dataclasses.MISSING) == is_always_sent, field.name
        if field.name in documented:
            own = TypeAdapter(field.type).json_schema(ref_template="#/components/schemas/{model}")
            assert allowed_values(own) == allowed_values(documented[field.name]), field.name


def test_each_count_of_a_scored_file_has_its_header(document):
    reply = document["paths"]["/models/{id}/predict"]["post"]["responses"]["200"]
    assert field_names(gaintree.Scored) - {"model_id"} == COUNT_HEADERS.keys()
    assert set(COUNT_HEADERS.values()) <= reply["headers"].keys()


def test_the_types_load_no_engine_and_no_pydantic():
    script = "import sys, gaintree.types; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], env=environment(), text=True)
    assert not {"numpy", "pydantic", "msgspec", "httpx", "gaintree.domain"} & set(loaded.split())
