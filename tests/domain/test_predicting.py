import orjson
import pytest

from gaintree.errors import InvalidInputError
from gaintree.library.predictor import Predictor
from gaintree.library.scoring import answer_at_once
from tests.support.models import (
    SUNNY_DAY,
    TENNIS,
    answers,
    fit,
    limits,
    mixed_rows,
    predictions,
    to_csv,
)


def test_a_category_with_no_branch_gets_the_nodes_own_answer():
    (prediction,) = predictions(fit("c,y / a,p / a,p / a,p / b,n / b,n"), [{"c": "z"}])
    assert (prediction["value"], prediction["probabilities"]["p"]) == ("p", 0.6)
    assert "'c' is 'z'" in prediction["notes"][0]


def test_in_a_two_way_split_a_new_category_takes_the_heavier_side():
    model = fit("c,y / a,p / a,p / a,p / b,n / b,n", algorithm="cart")
    new, unknown, usual = predictions(model, [["z"], [None], ["a"]])
    assert new["probabilities"] == unknown["probabilities"] == usual["probabilities"]
    assert "'z'" in new["notes"][0]
    assert "unknown" in unknown["notes"][0]
    assert "notes" not in usual
    reasons = [
        p["reason"].partition("because ")[2]
        for p in predictions(model, [["a"], ["z"]], explain=True)
    ]
    assert reasons == ["c = a.", "c != b."]


def test_an_unknown_value_blends_the_branches_and_shows_their_weights():
    (prediction,) = predictions(fit(TENNIS), [SUNNY_DAY | {"outlook": None}], explain=True)
    assert prediction["probabilities"] == pytest.approx({"no": 5 / 14, "yes": 9 / 14})
    weights = [branch["weight"] for branch in prediction["branches"]]
    assert weights == pytest.approx([5 / 14, 5 / 14, 4 / 14], abs=1e-6)
    assert "outlook = overcast at 29%" in prediction["reason"]


def test_an_unknown_value_off_the_path_gets_no_note():
    assert "notes" not in predictions(fit(TENNIS), [SUNNY_DAY | {"wind": None}])[0]


def test_the_reason_is_one_sentence_and_the_path_has_each_step():
    (prediction,) = predictions(fit(TENNIS), [SUNNY_DAY], explain=True)
    assert prediction["reason"] == (
        "play is no (100%, from 3 training rows) because outlook = sunny and humidity = high."
    )
    steps = [
        (s["condition"]["feature"], s["value"], s["rows"], s["distribution"])
        for s in prediction["path"]
    ]
    assert steps == [
        ("outlook", "sunny", 5, {"no": 3, "yes": 2}),
        ("humidity", "high", 3, {"no": 3, "yes": 0}),
    ]


def test_repeated_tests_of_a_column_are_one_range():
    model = fit("x,y / 1.5,0.5 / 2.5,7.5 / 3.5,0.5", prune=False)
    (prediction,) = predictions(model, [[2.5]], explain=True)
    assert prediction["reason"] == "y is about 7.5 (from 1 training row) because 2 < x <= 3."
    assert "probabilities" not in prediction


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_the_value_is_always_the_likeliest_class(algorithm):
    model = fit(to_csv(mixed_rows(400, blanks=0.1)), algorithm=algorithm)
    for prediction in predictions(model, [row[:-1] for row in mixed_rows(300, 1, 0.3)[1:]]):
        shares = prediction["probabilities"]
        assert prediction["value"] == max(shares, key=shares.get)
        assert sum(shares.values()) == pytest.approx(1)


def test_requests_answered_together_each_get_their_own_answers():
    model = fit(to_csv(mixed_rows(300)), algorithm="c45")
    header, *rows = mixed_rows(12, 1, 0.05)
    objects = [dict(zip(header, row, strict=True)) for row in rows]
    requests = [
        objects[:1],
        [],
        objects[1:6],
        [row[:-1] for row in rows[6:]],
        [objects[0] | {"colour": "RED"}],
    ]
    bodies = [orjson.dumps({"rows": rows}) for rows in requests]
    predictor = Predictor("0" * 24, model)
    *replies, other = answer_at_once(predictor, [*bodies, b"size\n1"], limits())
    assert [orjson.loads(reply)["predictions"] for reply in replies] == [
        predictions(model, r) for r in requests
    ]
    assert other is None
    faulty = orjson.dumps({"rows": [objects[0] | {"size": True}]})
    assert answer_at_once(predictor, [bodies[0], faulty], limits()) == [None, None]


def test_every_way_to_write_a_value_means_the_same():
    coded = fit("x,y" + " / 1,one / 2,two" * 3)
    assert answers(coded, [[1], [1.0], ["1"], [" 1.0 "], ["2"]]) == ["one"] * 4 + ["two"]
    flags = fit("x,y" + " / TRUE,on / FALSE,off" * 3)
    assert answers(flags, [[True], ["true"], ["TRUE"], [1], [False]]) == ["on"] * 4 + ["off"]
    assert answers(fit(TENNIS), [{"Outlook": " SUNNY", "humidity ": "High", "wind": "?"}]) == ["no"]


def test_arrays_follow_columns_or_else_the_training_table():
    model = fit("id,play,wind / 1,yes,weak / 2,no,strong / 3,yes,weak", target="play")
    assert answers(model, [[9, "strong"], {"wind": "weak"}]) == ["no", "yes"]
    assert answers(model, {"columns": ["wind", "other"], "rows": [["strong", 1]]}) == ["no"]
    assert answers(model, {"rows": [9, "strong"]}) == answers(model, {"wind": "strong"}) == ["no"]
    assert answers(model, []) == []


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ([{"size": 1.5}, {"sise": 1.5}], "Row 2.*'size' is absent.*'sise'"),
        ([{"size": 1.5}, {"size": "large"}], "row 2, column 'size'.*'large' is not a number"),
        ([{"size": True}], "not a number"),
        ([{"size": "inf"}], "not a number"),
        ([{"size": [1]}], "list or an object"),
        ([[1, 2]], "Row 1 has 2 values, but there are 1"),
        ([[1], 2], "Row 2"),
    ],
)
def test_a_bad_row_is_refused_with_its_place(rows, named):
    with pytest.raises(InvalidInputError, match=named):
        predictions(fit("size,y / 0.5,p / 2.5,n"), rows)


def test_a_column_is_not_taken_for_one_that_differs_in_case():
    model = fit("x,X,y / 0.5,0.5,p / 1.5,0.5,n / 0.5,1.5,p")
    with pytest.raises(InvalidInputError, match="'x' is absent"):
        predictions(model, [{"X": 1.5}])
