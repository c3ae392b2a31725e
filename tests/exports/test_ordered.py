"""Ordered categories: how they are written, and what each export answers for them."""

import json
import random

import pytest

from gaintree.exports.dot import as_dot
from gaintree.exports.text import as_rules, as_text
from tests.exports.serving import Served, assert_same
from tests.support.models import fit, nodes, predictions, to_csv

GRADES = ["low", "Fair", "(5, 10]", "NA", "top"]
MODELS = {
    "auto": {"max_leaves": 8, "increasing": "member", "positive": "p"},
    "c45": {"algorithm": "c45"},
    "cart, with case": {"algorithm": "cart", "case_sensitive": True, "max_leaves": 12},
    "forest": {"algorithm": "forest", "trees": 3},
    "boosting": {"algorithm": "boosting", "trees": 5, "increasing": "member", "positive": "p"},
}


def graded(**options):
    rows = [[grade, y] for grade, y in zip("ABCDEF", "pppqqr", strict=True)] * 4
    return fit(to_csv([["grade", "y"], *rows]), **{"ordered": "grade", "prune": False} | options)


def test_a_range_of_ordered_categories_is_written_by_its_ends():
    model = graded(algorithm="cart")
    assert as_text(model) == "grade in A to C: p (12)\ngrade in D to E: q (8)\ngrade = F: r (4)\n"
    assert "IF grade in D to E THEN y = q" in as_rules(model)
    assert '[label="in D to E"]' in as_dot(model)
    (found,) = predictions(model, [["d"]], explain=True)
    assert found["reason"].endswith("because grade in D to E.")
    assert [step["value"] for step in found["path"]] == ["D", "D"]


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_a_node_lists_the_ordered_categories_that_reach_it(algorithm):
    model = graded(algorithm=algorithm)
    root, *others = nodes(model)
    found = [(each["condition"]["op"], "".join(each["condition"]["value"])) for each in others]
    assert found == [("in", "ABC"), ("in", "DEF"), ("in", "DE"), ("in", "F")]
    assert root["candidates"][0]["threshold"] == "C"
    assert model.as_summary().features[0].example in list("ABCDEF")


@pytest.mark.parametrize("algorithm", ["cart", "id3", "forest"])
def test_a_new_ordered_category_goes_as_a_blank_does_and_is_named(algorithm):
    model = graded(algorithm=algorithm, **{"prune": None} if algorithm == "forest" else {})
    new, blank = predictions(model, [["Z"], [None]], explain=True)
    assert new["probabilities"] == blank["probabilities"]
    assert new["notes"] == ["'grade' is 'Z', never seen in training."]
    assert "unknown" in blank["notes"][0]
    assert "grade = Z" in new["reason"]


@pytest.fixture(scope="module", params=MODELS)
def served(request, server):
    draw = random.Random(0)
    rows = []
    for _ in range(400):
        grade, size, member = draw.randrange(5), draw.randrange(3), draw.random() < 0.5
        y = "p" if grade + size + 2 * member + draw.gauss(0, 0.7) > 4 else "n"
        rows.append([GRADES[grade] if draw.random() > 0.1 else None, 10**size, member, y])
    ordered = json.dumps({"grade": GRADES, "size": ["1", "10", "100"]})
    table = to_csv([["grade", "size", "member", "y"], *rows])
    return Served.train(server.http, table, ordered=ordered, **MODELS[request.param])


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_an_export_answers_for_ordered_categories_as_predict_does(served, engine, run):
    if engine == "pmml" and served.model.ensemble:
        return
    assert {feature.type for feature in served.model.required_features} >= {"ordinal"}
    others = [(1, True), ("10", "false"), ("100.0", "T"), (7, 0), ("n/a", "maybe"), (100, None)]
    rows = [
        {"grade": grade, "size": size, "member": member}
        for grade in (*GRADES, " FAIR ", "new", None)
        for size, member in others
    ]
    found = run(served, rows, dict.fromkeys(rows[0], "TEXT"))
    assert_same(rows, found, served.predict(rows), engine)
