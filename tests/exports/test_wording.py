"""A tree reads as a person would draw it: in bands, and with only the categories of its rows."""

import pickle
import re
from dataclasses import replace
from functools import partial

import orjson
import pytest

from gaintree.domain.models.explaining import Explainer, Row
from gaintree.domain.models.segments import describe_segments, sorted_leaves
from gaintree.domain.models.working import working_of
from gaintree.errors import InvalidInputError
from gaintree.exports.document import as_json
from gaintree.exports.dot import as_dot
from gaintree.exports.text import as_rules, as_text
from gaintree.library.loading import load, load_foreign
from gaintree.library.predictor import Predictor
from tests.support.models import fit, from_csv, limits, mixed_rows, predictions, scored, to_csv
from tests.support.needs import DATA, needs_data

MOVED = "moved by a monotone constraint"
CART = {"algorithm": "cart", "prune": False}
AGES = to_csv([["age", "y"], *zip([20, 24, 26, 58, 62, 70], "aabbcc", strict=True)])
# Only those with no line have the security "none".
PLANS = to_csv(
    [["line", "security", "y"]]
    + [["fibre", "no", "leaves"]] * 6
    + [["fibre", "yes", "stays"]] * 3
    + [["dsl", "no", "stays"]] * 9
    + [["off", "none", "stays"]] * 9
)


def test_tests_of_a_column_in_a_row_are_one_split_into_bands():
    model = fit(AGES, **CART)
    assert as_text(model) == "age <= 25: a (2)\n25 < age <= 60: b (2)\nage > 60: c (2)\n"
    edges = re.findall(r'(\d) -> \d \[label="(.*)"', as_dot(model, depth=1))
    assert edges == [("0", "<= 25"), ("0", "25 < age <= 60"), ("0", "> 60")]
    assert "drawn to depth" not in as_dot(model, depth=1)


def test_sets_of_a_column_in_a_row_are_one_split():
    table = to_csv([["c", "y"], *zip("abcdef", "ppqqqr", strict=True)])
    lines = ["c = f: r (1)", "c in {a, b}: p (2)", "c in {c, d, e}: q (3)"]
    assert sorted(as_text(fit(table, **CART)).splitlines()) == lines


def test_a_textbook_tree_keeps_a_level_for_each_test():
    assert "|   age" in as_text(fit(AGES, algorithm="id3"))


def test_a_condition_lists_no_category_that_its_rows_lack():
    model = fit(PLANS, **CART)
    for text in (as_text(model), as_rules(model), as_dot(model)):
        assert "none" not in text
    assert "|   security = yes: stays (3)\n" in as_text(model)
    assert "|   security = no: leaves (6)\n" in as_text(model)


def test_a_row_with_a_category_that_its_leaf_lacks_gets_a_true_reason():
    model = fit(PLANS, **CART)
    rows = [["fibre", "none"], ["fibre", "no"]]
    odd, usual = predictions(model, rows, explain=True)
    assert odd["leaf"] == usual["leaf"] and "notes" not in odd
    assert odd["reason"].endswith("and security = none (which no training row here had).")
    assert usual["reason"].endswith("because line = fibre and security = no.")
    assert odd["path"][-1]["condition"]["text"] == "security = none"
    assert usual["path"][-1]["condition"]["text"] == "security = no"
    header, *cells = from_csv(scored(model, {"rows": rows}, "csv", explain=True))
    assert [row[header.index("reason")] for row in cells] == [odd["reason"], usual["reason"]]


def categories_in(clause):
    """Its column, whether it is negated, and its labels; None if it lists no category."""
    found = re.fullmatch(r"(\w+) (=|!=|in|not in) \{?(.*?)\}?(?: \(or unknown\))?", clause)
    return found and (found[1], found[2] in ("!=", "not in"), set(found[3].split(", ")))


@needs_data
@pytest.mark.parametrize("options", [{"max_leaves": 30}, {"algorithm": "cart", "max_leaves": 200}])
def test_each_rule_of_telco_lists_just_the_categories_of_its_rows(options):
    table = DATA / "datasets/rare/telco-churn.csv.gz"
    model = fit(table, **options)
    rows_by_leaf = {}
    for each in predictions(model, table, explain=True):
        rows_by_leaf.setdefault(each["leaf"], []).append(each["row"])
        assert "no training row" not in each["reason"]

    def under_parent(node, name):
        splits = model.tree.splits
        leaves = (leaf for leaf in rows_by_leaf if splits.parents[node] in splits.path_to(leaf))
        return {row[name] for leaf in leaves for row in rows_by_leaf[leaf]}

    labelled = {feature.name for feature in model.features if feature.has_labels}
    n_checked = 0
    for leaf in describe_segments(model, sorted_leaves(model, "rows", descending=True)):
        for name, is_negated, labels in filter(None, map(categories_in, leaf["rule"])):
            if name in labelled:
                own = {row[name] for row in rows_by_leaf[leaf["id"]]}
                if is_negated:  # it names those of the leaf's siblings
                    assert not labels & own and labels <= under_parent(leaf["id"], name)
                else:
                    assert labels == own
                n_checked += 1
    assert n_checked > 10


def test_every_reason_is_true_of_its_row():
    def table(size, seed):
        header, *rows = mixed_rows(size, seed, blanks=0.05)
        return to_csv([header, *([r[0], f"n{r[1]}", *r[2:]] for r in rows)])

    model = fit(table(400, 0), categorical="count", ignore="town", max_leaves=40, **CART)
    found = predictions(model, table(600, 1), explain=True)
    assert any("which no training row here had" in each["reason"] for each in found)
    for each in found:
        clauses = re.split(r", (?![^{]*\})| and ", each["reason"].partition(" because ")[2][:-1])
        for clause in clauses:
            listed = categories_in(clause.removesuffix(" (which no training row here had)"))
            if listed and listed[0] in ("count", "colour") and " more}" not in clause:
                name, is_negated, labels = listed
                assert (each["row"][name] in labels) != is_negated, each


def test_a_document_keeps_the_categories_and_an_older_one_lists_all():
    model = fit(PLANS, **CART)
    document = orjson.loads(as_json(model))
    assert as_text(load_foreign(document, limits())) == as_text(model)
    del document["tree"]["seen_categories"]
    assert "security != yes" in as_text(load(orjson.dumps(document)))


@pytest.mark.parametrize(
    ("name", "value"), [("starts", 1), ("columns", 2), ("categories", 3), ("categories", -1)]
)
def test_an_import_with_categories_out_of_range_is_refused(name, value):
    document = orjson.loads(as_json(fit(PLANS, **CART)))
    document["tree"]["seen_categories"][name][0] = value
    with pytest.raises(InvalidInputError, match="seen_categories"):
        load_foreign(document, limits())


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_leaf_that_a_monotone_constraint_moved_says_so(task):
    # Where g is b the outcome falls with x, against the constraint.
    cells = [(1, "a", 0, 200), (1, "b", 36, 40), (2, "a", 120, 200), (2, "b", 24, 40)]
    rows = [[x, g, int(n < ones)] for x, g, ones, size in cells for n in range(size)]
    options = {"positive": "1"} if task == "classification" else {}
    table = to_csv([["x", "g", "y"], *rows])
    model = fit(table, task=task, increasing="x", max_leaves=3, **options, **CART)
    moved, *others = predictions(model, [[1, "b"], [1, "a"], [2, "a"]], explain=True)
    assert MOVED in moved["reason"] and MOVED in working_of(model, moved["leaf"])["verdict"]
    for each in others:
        assert MOVED not in each["reason"] + working_of(model, each["leaf"])["verdict"]
    for text in (as_text(model), as_rules(model), as_dot(model)):
        (line,) = (line for line in text.splitlines() if MOVED in line)
        assert re.search(r"40( rows|\))", line)


def test_a_model_that_has_been_written_out_can_be_pickled():
    model = fit(PLANS, **CART)
    text = as_text(model)
    assert as_text(pickle.loads(pickle.dumps(model))) == text


def test_rows_that_share_a_leaf_are_each_explained_by_their_own_categories():
    model = fit(to_csv(mixed_rows(400)), **CART)
    rows = [row[:-1] for row in mixed_rows(400, seed=1)[1:]]
    predictor = Predictor("local", model)
    batch = predictor.checked(
        predictor.encoder.encode_cells([tuple(row[c] for c in model.required) for row in rows])
    )
    explainer = Explainer(model)
    shared = predictions(model, rows, explain=True)
    objects = predictor.as_objects(batch, explain=True)
    assert sum("no training row here had" in each["reason"] for each in shared) > 20
    for index, (found, as_object) in enumerate(zip(shared, objects, strict=True)):
        row = Row(batch.values[:, index], partial(batch.cell, index), found["leaf"], flags=0)
        reason = explainer.reason(row, model.probabilities(row.node))
        assert found["reason"] == as_object.reason == reason
        assert found["path"] == as_object.path == explainer.path(row)

    as_stored_before = replace(model, estimator=replace(model.tree, seen_categories=None))
    cheaper = Predictor("local", as_stored_before).writer.microseconds(batch, explain=True)
    assert predictor.writer.microseconds(batch, explain=True) > cheaper
