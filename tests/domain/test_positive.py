"""Which class is looked for, and what hangs on that."""

import numpy as np
import orjson
import pytest

import gaintree
from gaintree.errors import InvalidInputError
from gaintree.exports.document import as_json
from gaintree.library import loading
from tests.support.models import answers, fit, limits, to_csv


def table(counts):
    """The first class has the higher values of x."""
    random = np.random.default_rng(0)
    rows = [
        [round(random.normal(-place), 3), label]
        for place, (label, count) in enumerate(counts.items())
        for _ in range(count)
    ]
    return to_csv([["x", "y"], *(rows[row] for row in random.permutation(len(rows)))])


@pytest.mark.parametrize(
    "counts",
    [{"yes": 45, "no": 55}, {"1": 50, "0": 50}, {"Y": 40, "N": 60}, {"bad": 30, "good": 70}],
)
def test_a_plain_positive_takes_a_threshold_and_a_direction(counts):
    model = fit(table(counts), algorithm="cart", threshold=0.3, increasing="x")
    assert answers(model, [[3], [-4]]) == list(counts)
    assert model.positive == next(iter(counts))


@pytest.mark.parametrize("option", [{"threshold": 0.3}, {"increasing": "x"}, {"decreasing": "x"}])
@pytest.mark.parametrize(
    "counts",
    [
        {"bad": 340, "good": 344},
        {"bad": 350, "good": 344},
        {"yes": 62, "no": 38},
        {"1": 90, "0": 10},
        {"Y": 90, "N": 10},
    ],
)
def test_any_other_must_be_named(counts, option):
    with pytest.raises(InvalidInputError, match=f"^{next(iter(option))} .* positive set to"):
        fit(table(counts), algorithm="cart", **option)
    label = next(iter(counts))
    assert fit(table(counts), algorithm="cart", positive=label, **option).positive == label


@pytest.mark.parametrize("labels", [("good", "bad"), ("yes", "no"), ("1", "2"), ("a", "no")])
def test_the_default_does_not_change_with_a_few_more_rows(labels):
    for counts in ((48, 52), (52, 48)):
        model = fit(table(dict(zip(labels, counts, strict=True))), algorithm="cart")
        assert model.positive == labels[0]


def test_a_document_remembers_an_arbitrary_positive_and_an_earlier_one_has_none():
    document = orjson.loads(as_json(fit(table({"bad": 48, "good": 52}), algorithm="cart")))
    assert loading.load_foreign(document, limits()).decision.is_arbitrary
    del document["positive_is_arbitrary"]
    stored = loading.load(orjson.dumps(document | {"version": 2, "positive": "bad"}))
    assert answers(stored, [[-4]], threshold=0) == ["bad"]


def test_an_alias_that_moves_to_another_decision_says_so(server):
    def move(**options):
        counts = {"bad": 48, "good": 52}
        made = server.http.post("/models", content=table(counts), params=options).json()
        return server.http.put("/aliases/decision", json={"model_id": made["id"]}).json()["notes"]

    move(algorithm="cart", positive="bad", threshold=0.3)
    assert move(algorithm="c45", positive="bad", threshold=0.3) == []
    (note,) = move(algorithm="cart", positive="bad")
    assert "and no threshold, where the old one had positive 'bad' and threshold 0.3" in note
    (note,) = move(algorithm="cart", positive="good")
    assert "has positive 'good'" in note
    server.http.delete("/aliases/decision")


@pytest.fixture(scope="module")
def model():
    return gaintree.fit(table({"bad": 30, "good": 70}), algorithm="cart", evaluate=False)


@pytest.mark.parametrize("counts", [{"1": 30, "0": 70}, {"default": 30, "good": 70}])
def test_true_answers_in_other_words_are_refused(model, counts):
    with pytest.raises(InvalidInputError, match="the model's classes are 'bad', 'good'"):
        model.evaluate(table(counts))


def test_blank_and_stray_true_answers_are_counted(model):
    assert model.evaluate(table({"bad": 30, "good": 70})).notes == []
    scores = model.evaluate(table({"bad": 30, "good": 70, "": 8000, "odd": 2}))
    assert scores.rows == 102
    assert "blank in 8,000 of 8,102 rows" in scores.notes[0]
    assert "'odd' in 2 of 102 rows" in scores.notes[1]
