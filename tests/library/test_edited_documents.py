"""An export that was edited keeps no score that it does not earn."""

import json

import orjson
import pytest

from gaintree.errors import InvalidInputError
from gaintree.exports.document import as_json
from gaintree.library import loading
from tests.support.models import fit, limits, mixed_rows, to_csv

BANDS = to_csv([["x", "y"], *([x, "yes" if 15 <= x <= 20 else "no"] for x in list(range(30)) * 3)])


def exported(table=BANDS, **options):
    return orjson.loads(as_json(fit(table, **{"algorithm": "cart", "evaluate": True} | options)))


def imported(document):
    return loading.load_foreign_json(orjson.dumps(document), limits())


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart", "forest", "boosting"])
@pytest.mark.parametrize("blanks", [0, 0.15])
def test_a_document_that_is_only_renamed_and_reformatted_keeps_its_scores(algorithm, blanks):
    options = {"trees": 10} if algorithm in ("forest", "boosting") else {}
    document = exported(to_csv(mixed_rows(150, 0, blanks, 2)), algorithm=algorithm, **options)

    def as_javascript_writes(text):
        return int(float(text)) if float(text).is_integer() else float(text)

    text = json.dumps(document | {"name": "other"}, indent=2, sort_keys=True)
    model = imported(json.loads(text, parse_float=as_javascript_writes))
    assert (model.evaluation, list(model.notes)) == (document["evaluation"], document["notes"])


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d["tree"]["threshold"].__setitem__(0, d["tree"]["threshold"][0] + 1),
        lambda d: d["evaluation"].update(accuracy=0.123),
        lambda d: d.update(positive="no"),
        lambda d: d.update(threshold=0.1),
        lambda d: d.update(positive="no", version=2),
    ],
)
def test_an_edited_document_loses_its_scores_and_says_so(change):
    document = exported()
    change(document)
    model = imported(document)
    assert model.evaluation is None
    assert "was edited" in model.notes[0] and "counts of rows" in model.notes[0]
    assert imported(orjson.loads(as_json(model))).notes == model.notes


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("algorithm", ["cart", "boosting"])
def test_a_path_that_no_number_can_take_is_refused(algorithm, version):
    document = exported(algorithm=algorithm, evaluate=False) | {"version": version}
    lists = document.get("tree") or document["ensemble"]
    lists["threshold"][0] = 25 if lists["threshold"][0] < 17 else 10
    with pytest.raises(InvalidInputError, match=r"no row can reach node \d+, as the tests of 'x'"):
        imported(document)


def test_a_path_that_no_category_can_take_is_refused():
    document = exported("c,y" + " / a,p / b,q / c,r" * 5, prune=False, evaluate=False)
    tree = document["tree"]
    root_set = tree["categories"][: tree["category_starts"][1]]
    is_under_root_set = tree["kind"][1] != 0
    tree["categories"][-1] = next(c for c in range(3) if (c in root_set) != is_under_root_set)
    with pytest.raises(InvalidInputError, match="the tests of 'c'"):
        imported(document)


def test_a_threshold_beyond_the_ordered_categories_is_refused():
    document = exported("g,y" + " / A,p / B,p / C,q" * 5, ordered=["g"], evaluate=False)
    assert imported(document).tree.n_leaves == 2
    document["tree"]["threshold"][0] = 7
    with pytest.raises(InvalidInputError, match="between two ordered categories"):
        imported(document)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda scores: scores.update(positive="maybe"), "positive"),
        (lambda scores: scores.pop("positive"), "positive"),
        (lambda scores: scores["per_class"].pop("yes"), "per_class"),
        (lambda scores: scores["confusion_matrix"]["counts"][0].pop(), "confusion_matrix"),
        (lambda scores: scores["confusion_matrix"].update(labels=["a", "b"]), "confusion_matrix"),
        (lambda scores: scores.update(auc=None), "auc_interval"),
        (lambda scores: scores.update(accuracy=7), "accuracy"),
        (lambda scores: scores.update(rows=0), "rows"),
        (lambda scores: scores["cutoffs"][0].update(recall=-1), "a share in cutoffs"),
    ],
)
def test_scores_that_do_not_fit_the_model_are_refused(change, named):
    document = exported()
    change(document["evaluation"])
    with pytest.raises(InvalidInputError, match=f"evaluation is not valid: {named}"):
        imported(document)
