"""Each export is downloaded and run in its real engine, on random tables, against /predict."""

import math
import random

import pytest

from tests.exports.serving import DATABASES, Served, assert_same
from tests.support.models import to_csv

TEXT = 'a<b&"c" `d`'
VOCABULARIES = {
    TEXT: [
        "'); DROP TABLE t;--",
        'say "hi"',
        "back\\slash",
        "__proto__",
        '"""${x}@y',
        "a\nb",
        "🌲",
    ],
    "Town": ["Köln", "O'Brien", "ΟΔΟΣ", "İzmir", "NA", "東京", "new york", "1"],
    "grade": [1, 2, 3, 10, 2.5],
    "member": [True, False],
}
# Every engine must answer for these.
OTHER_CELLS = {
    TEXT: ['SAY "HI"', " Back\\Slash\t", "constructor", "?", "", " "],
    "Town": ["KÖLN", "köln ", "o'brien", "NEW YORK", "na", "Zürich", "1.0", "7", "?"],
    "grade": ["1", "2.0", 7, "n/a", "2.5"],
    "member": ["TRUE", "False", 1, "0", "maybe"],
    "x": [-999, 0, 1e300],
}
# An engine may refuse these, but never give another answer.
HARD_CELLS = {
    TEXT: ["say “hi”", "\u200b🌲", "ｂack\\slash", "\u3000"],
    "Town": ["O’Brien", "Ko\u0308ln", "οδοσ", "Οδος", "İZMIR", "ＮＡ", "1.00", "1e0", "\xa0東京"],
    "grade": ["01", "+2", "$3", "2,5", "2.50", "1e1", "１０", "3 kg", " 10. "],
    "x": ["$1,200.5", "(40)", "12%", " 0.25 ", "NA", "1e2", "5-", "-999.0", "１２"],
    "since": ["25/03/2024", "Mar 3, 2023", "2023-09-01T23:30:00-05:00", "2024-03-25 07:30", "null"],
    "at": ["7:05 pm", "9:30", "36:00:00", "-0:30", "PT20H", "12:00:00.5", "1:23.45", "23:59"],
}
TYPES = dict.fromkeys(VOCABULARIES, "TEXT") | {
    "x": "DOUBLE PRECISION",
    "since": "DATE",
    "at": "TIME",
}
LABELS = ["it's", 'R&D "5"\\', "é"]
MODELS = {
    "auto": (2, {"max_leaves": 12, "threshold": 0.3, "positive": LABELS[0]}),
    "auto, regression": (0, {"max_leaves": 12, "ignore": "at"}),
    "cart": (3, {"algorithm": "cart", "prune": False}),
    "cart, with case": (2, {"algorithm": "cart", "case_sensitive": True, "ignore": "at"}),
    "id3": (2, {"algorithm": "id3", "ignore": ["at", "x", "since"]}),
    "c45": (3, {"algorithm": "c45", "ignore": "at"}),
    "forest": (2, {"algorithm": "forest", "trees": 4}),
    "forest, three classes": (3, {"algorithm": "forest", "trees": 3}),
    "forest, regression": (0, {"algorithm": "forest", "trees": 3}),
    "boosting": (
        2,
        {
            "algorithm": "boosting",
            "trees": 60,
            "max_leaves": 4,
            "threshold": 0.6,
            "positive": LABELS[1],
        },
    ),
    "boosting, three classes": (3, {"algorithm": "boosting", "trees": 6}),
    "boosting, regression": (0, {"algorithm": "boosting", "trees": 8}),
}


def random_row(draw):
    row = {name: draw.choice(values) for name, values in VOCABULARIES.items()}
    return row | {
        "x": draw.gauss(0, 1),
        "since": f"{draw.choice((2023, 2024))}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
        "at": f"{draw.randrange(24):02}:{draw.randrange(60):02}:{draw.randrange(60):02}",
    }


def with_blanks(row, draw):
    return {name: None if draw.random() < 0.04 else cell for name, cell in row.items()}


def random_table(draw, classes):
    effects = {(n, cell): draw.gauss(0, 1) for n, cells in VOCABULARIES.items() for cell in cells}
    rows = [random_row(draw) for _ in range(300)]
    signals = [
        sum(effects.get(item, 0) for item in row.items())
        + row["x"] + 2 * (row["since"] > "2023-10") + 2 * (row["at"] > "12") + draw.gauss(0, 0.5)
        for row in rows
    ]  # fmt: skip
    ranks = {signal: rank for rank, signal in enumerate(sorted(signals))}
    targets = [LABELS[ranks[s] * classes // len(rows)] if classes else s for s in signals]
    cells = ([*with_blanks(row, draw).values(), y] for row, y in zip(rows, targets, strict=True))
    return to_csv([[*TYPES, "y"], *cells])


@pytest.fixture(scope="module", params=MODELS)
def served(request, server):
    classes, options = MODELS[request.param]
    table = random_table(random.Random(request.param), classes)
    return Served.train(server.http, table, categorical="grade", missing="-999", **options)


def is_refused(served, engine):
    """PMML holds one tree, and no times."""
    model = served.model
    has_time = any(feature.type == "time" for feature in model.required_features)
    if engine != "pmml" or not (model.ensemble or has_time):
        return False
    assert served.http.get(f"{served.path}/export?format=pmml").status_code == 422
    return True


def rows_with(cells, draw, times):
    return [
        random_row(draw) | {name: cell} for name, values in cells.items() for cell in values * times
    ]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_an_export_answers_as_predict_does(served, engine, run):
    if is_refused(served, engine):
        return
    draw, model = random.Random(1), served.model
    rows = [with_blanks(random_row(draw), draw) for _ in range(60)]
    rows += rows_with(OTHER_CELLS, draw, 2)
    splits = model.estimator.splits
    for column, cut in list(zip(splits.column, splits.threshold.tolist(), strict=True))[:20]:
        if cut and (feature := model.features[column]).is_ordered:
            step = {"numeric": math.ulp(cut), "date": 86_400, "time": 1}[feature.type]
            cut = cut if feature.type == "numeric" else cut // step * step
            rows += rows_with(
                {feature.name: [feature.show(cut), feature.show(cut + step)]}, draw, 1
            )
    wanted = served.predict(rows)
    assert_same(rows, run(served, rows, TYPES), wanted, engine)
    if engine in DATABASES:
        found = run(served, rows, TYPES, probabilities=False)
        assert_same(rows, found, wanted, engine, probabilities=False)

    # A PMML evaluator reads numbers by its own rules, and raises at others.
    hard = {name: cells for name, cells in HARD_CELLS.items() if (name, engine) != ("x", "pmml")}
    rows = rows_with(hard, draw, 2)
    found = run(served, rows, dict.fromkeys(TYPES, "TEXT"))
    assert_same(rows, found, served.predict(rows), engine, may_refuse=True)
    assert any(found)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("algorithm", ["auto", "boosting"])
def test_an_export_is_monotone_and_takes_a_threshold(server, engine, run, algorithm):
    draw = random.Random(2)
    options = {"increasing": "x", "positive": LABELS[1], "ignore": "at", "max_leaves": 16}
    options |= {"algorithm": algorithm} | ({"trees": 10} if algorithm == "boosting" else {})
    served = Served.train(server.http, random_table(draw, 2), **options)
    if is_refused(served, engine):
        return
    bases = [random_row(draw) for _ in range(10)]
    rows = [base | {"x": x / 2} for base in bases for x in range(-5, 5)]
    risks = [each["probabilities"][LABELS[1]] for each in served.predict(rows)]
    threshold = sorted(risks)[len(risks) // 3]  # a row that is exactly at it is positive
    found = run(served, rows, TYPES, threshold=threshold)
    assert_same(rows, found, served.predict(rows, threshold=threshold), engine)
    risks = [each["probabilities"][LABELS[1]] for each in found]
    sweeps = [risks[start : start + 10] for start in range(0, len(rows), 10)]
    assert all(sweep == sorted(sweep) for sweep in sweeps)
    assert any(sweep[0] < sweep[-1] for sweep in sweeps)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("size", [1, 1200])
def test_depth_is_no_limit(server, engine, run, size):
    table = to_csv([["x", "y"], [0, "b"], *([n / 7, "ab"[n % 2]] for n in range(size))])
    served = Served.train(server.http, table, algorithm="id3")
    assert served.model.tree.splits.depth >= size - 2
    if engine == "pmml" and size > 200:
        assert "too deep" in served.http.get(f"{served.path}/export?format=pmml").text
        return
    rows = [{"x": n / 7} for n in (*range(0, size, 149), size - 2, size - 1)]
    found = run(served, rows, {"x": "DOUBLE PRECISION"})
    assert_same(rows, found, served.predict(rows), engine)
