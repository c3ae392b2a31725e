from xml.etree import ElementTree

import pytest

from gaintree.errors import InvalidInputError
from gaintree.exports.dot import as_dot
from gaintree.exports.pmml import as_pmml
from gaintree.exports.sql import as_sql
from gaintree.exports.svg import as_svg
from gaintree.exports.text import as_rules, as_text
from tests.support.models import TENNIS, fit, mixed_rows, to_csv

NAME, VALUES = 'a<b&"c"', ["'); DROP TABLE t;--", "100%", "&amp; \\N <b>"]


def odd_model():
    return fit(to_csv([[NAME, "y"], *zip(VALUES, ["R&D", "</svg>", "R&D"], strict=True)]))


def chain(length):
    rows = ([x + 0.5, "ab"[x % 2]] for x in range(length))
    return fit(to_csv([["x", "y"], *rows]), algorithm="cart", prune=False)


def svg_texts(svg):
    found = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return {element.text.strip(" \xa0") for element in found}


def test_text_shows_rows_and_errors():
    assert as_text(fit(TENNIS, max_depth=1)) == (
        "outlook = overcast: yes (4)\noutlook = rain: yes (5/2)\noutlook = sunny: no (5/2)\n"
    )


def test_there_is_a_rule_for_each_leaf_with_its_rows_and_confidence():
    rules = as_rules(fit(TENNIS)).splitlines()
    assert len(rules) == 5
    assert (
        "IF outlook = sunny AND humidity = high THEN play = no (3 rows, confidence 100%)" in rules
    )
    assert "IF 2 < x <= 3 THEN y = a" in as_rules(chain(6))


def test_only_branches_that_an_unknown_value_can_reach_say_so():
    table = "x,y / ,a / ,a / 1.5,a / 1.6,a / 2.5,b / 3.5,c"
    assert as_text(fit(table, algorithm="cart", prune=False)).count("or unknown") == 1


def test_users_text_is_exact_and_stays_text_in_a_picture():
    assert svg_texts(as_svg(odd_model())) >= {NAME, *VALUES, "R&D", "</svg>"}


def test_graphviz_draws_the_dot_export_with_users_text_exact():
    pygraphviz = pytest.importorskip("pygraphviz", exc_type=ImportError)
    with pygraphviz.AGraph(string=as_dot(odd_model())) as graph:
        drawn = graph.draw(format="svg", prog="dot")
    assert svg_texts(drawn) >= {NAME, *VALUES, "R&D", "</svg>"}


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_no_two_boxes_of_a_picture_overlap_and_all_lie_inside_it(algorithm):
    picture = ElementTree.fromstring(
        as_svg(fit(to_csv(mixed_rows(400)), algorithm=algorithm, prune=False), 8)
    )
    boxes = [
        [float(r.get(side)) for side in ("x", "y", "width", "height")]
        for r in picture
        if r.get("rx")
    ]
    assert len(boxes) > 80
    for at, (x, y, width, height) in enumerate(boxes):
        assert 0 < x < float(picture.get("width")) - width and y + height < float(
            picture.get("height")
        )
        assert not any(
            x < a + w and a < x + width and y < b + h and b < y + height
            for a, b, w, h in boxes[:at]
        )


def test_users_text_is_exact_in_pmml():
    elements = list(ElementTree.fromstring(as_pmml(odd_model())).iter())
    assert {value for element in elements for value in element.attrib.values()} >= {
        NAME,
        "R&D",
        "100%",
    }


def test_control_characters_do_not_reach_a_terminal_or_break_xml():
    model = fit(to_csv([["c", "y"], ["\x1b[31mred", "p"], ["two\nlines", "n"]]))
    assert as_text(model) == "c = \\x1b[31mred: p (1)\nc = two\\nlines: n (1)\n"
    assert "two lines" in svg_texts(as_svg(model))
    with pytest.raises(InvalidInputError, match="XML cannot hold"):
        as_pmml(model)


@pytest.mark.parametrize(
    ("dialect", "name", "value"),
    [
        ("mysql", "`a]``b`", "CONCAT('it''s 5% ', CHAR(92 USING ascii), '')"),
        ("mssql", "[a]]`b]", "N'it''s 5% \\'"),
    ],
)
def test_each_dialect_gets_its_own_quoting(dialect, name, value):
    query = as_sql(fit(to_csv([["a]`b", "y"], ["it's 5% \\", "p"], ["b", "n"]])), dialect)
    assert f"x.{name} IN ({value})" in query


def test_sql_nests_no_deeper_than_sql_server_allows():
    assert as_sql(chain(100), "mssql").count("THEN CASE") < 9
    coded = fit("x,y / 1.5,p / 2.5,n", missing=[str(-code) for code in range(1, 30)])
    query = as_sql(coded, "mssql")
    assert "-29e0" in query and query.count("CASE") + query.count("NULLIF") < 9


def test_a_big_tree_is_drawn_to_a_stated_depth_with_the_rest_folded():
    model = fit(to_csv(mixed_rows(6000, classes=0)), algorithm="cart", prune=False)
    texts = svg_texts(as_svg(model))
    assert any("drawn to depth 5 of" in text for text in texts)
    assert any(text.endswith("leaves folded") for text in texts)
    assert as_dot(model, depth=1).count("->") == 2
    with pytest.raises(InvalidInputError, match="Set depth to"):
        as_svg(model, depth=40)


def test_a_tree_too_deep_for_pmml_is_refused():
    with pytest.raises(InvalidInputError, match="too deep"):
        as_pmml(chain(300))
