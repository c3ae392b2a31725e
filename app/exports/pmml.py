"""The tree as a PMML 4.4 TreeModel."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from app.domain.cells.dates import DAY
from app.domain.cells.text import number_text
from app.domain.conditions import Condition, condition_of
from app.domain.errors import InvalidInputError, quote
from app.domain.features import Feature
from app.domain.model import Model, row_count
from app.domain.routing import node_probabilities
from app.exports.matching import blank_spellings, keeps_case, spellings

DEEPEST = 200  # common XML parsers stop at 256 levels
MOST_ELEMENTS = 2_000_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_OPERATORS = {
    "<=": "lessOrEqual",
    ">": "greaterThan",
    "is known": "isNotMissing",
    "is unknown": "isMissing",
}


def as_pmml(model: Model) -> str:
    tree = model.tree
    if tree.depths[-1] > DEEPEST or len(tree) * (2 + len(model.classes)) > MOST_ELEMENTS:
        raise InvalidInputError(
            f"The tree is too deep or too large for PMML: its depth is {tree.depths[-1]:,} and the "
            f"limit {DEEPEST}, with at most {MOST_ELEMENTS:,} elements. Train it with pruning or "
            "max_depth, or export sql or json."
        )
    features = [model.features[column] for column in model.required]
    taken = {model.target.name, *(feature.name for feature in features)}
    tested = {feature.name: _field_to_test(feature, taken) for feature in features}

    pmml = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    SubElement(SubElement(pmml, "Header"), "Application", name="Gaintree")
    fields = SubElement(pmml, "DataDictionary", numberOfFields=str(len(features) + 1))
    for feature in features:
        _data_field(fields, feature)
    target = _field(fields, "DataField", model.target.name, "string" if model.classes else "double")
    for label in model.classes:
        SubElement(target, "Value", value=label)

    blends = not np.isin(tree.unknown, (0, 1)).all()
    body = SubElement(
        pmml,
        "TreeModel",
        functionName=model.task,
        algorithmName=model.algorithm,
        missingValueStrategy="nullPrediction" if blends else "defaultChild",
        noTrueChildStrategy="returnLastPrediction",
    )
    schema = SubElement(body, "MiningSchema")
    for feature in features:
        SubElement(schema, "MiningField", name=feature.name, invalidValueTreatment="asIs")
    SubElement(schema, "MiningField", name=model.target.name, usageType="target")
    if derived := [feature for feature in features if feature.type != "numeric"]:
        transformations = SubElement(body, "LocalTransformations")
        for feature in derived:
            _derived_field(transformations, feature, tested[feature.name])
    _nodes(body, model, tested, blends)
    indent(pmml, " ")
    text = tostring(pmml, "unicode")
    if found := _NOT_XML.search(text):
        raise InvalidInputError(
            f"A name or a value holds {quote(found[0])}, which XML cannot hold."
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _field_to_test(feature: Feature, taken: set[str]) -> str:
    name = feature.name
    while feature.type != "numeric" and name in taken:
        name += " (tidied)"
    taken.add(name)
    return name


def _field(parent: Element, tag: str, name: str, kind: str) -> Element:
    optype = "categorical" if kind == "string" else "continuous"
    return SubElement(parent, tag, name=name, optype=optype, dataType=kind)


def _data_field(fields: Element, feature: Feature) -> None:
    date = "dateTime" if feature.has_time else "date"
    kind = {"numeric": "double", "date": date}.get(feature.type, "string")
    field = _field(fields, "DataField", feature.name, kind)
    if feature.is_ordered:
        for blank in dict.fromkeys(("?", "NA", "N/A", "NaN", "null", "#N/A", *feature.blanks)):
            SubElement(field, "Value", value=blank, property="missing")


def _derived_field(parent: Element, feature: Feature, name: str) -> None:
    if feature.type == "date":
        function = "dateSecondsSinceYear" if feature.has_time else "dateDaysSinceYear"
        since = SubElement(
            _field(parent, "DerivedField", name, "double"), "Apply", function=function
        )
        SubElement(since, "FieldRef", field=feature.name)
        SubElement(since, "Constant", dataType="integer").text = "1970"
        return

    def tidied(under: Element, lowered: bool) -> None:
        inner = SubElement(under, "Apply", function="lowercase") if lowered else under
        SubElement(
            SubElement(inner, "Apply", function="trimBlanks"), "FieldRef", field=feature.name
        )

    # An "if" with no second branch gives a missing value.
    choice = SubElement(_field(parent, "DerivedField", name, "string"), "Apply", function="if")
    is_known = SubElement(choice, "Apply", function="isNotIn")
    tidied(is_known, lowered=True)
    for blank in blank_spellings(feature):
        SubElement(is_known, "Constant", dataType="string").text = blank
    tidied(choice, lowered=not keeps_case(feature))


def _nodes(body: Element, model: Model, tested: dict[str, str], blends: bool) -> None:
    tree = model.tree
    probabilities = node_probabilities(tree, np.arange(len(tree))).tolist()
    elements: list[Element] = []
    for node in range(len(tree)):
        parent = elements[tree.parents[node]] if node else body
        rows = str(row_count(tree.rows[node]))
        element = SubElement(
            parent, "Node", id=str(node), score=str(model.answer(node)), recordCount=rows
        )
        elements.append(element)
        if tree.splits[node] and not blends:
            element.set("defaultChild", str(tree.routes.unknown_child[node]))
        if node:
            condition = condition_of(model, node)
            _predicate(element, condition, tested[condition.feature.name])
        else:
            SubElement(element, "True")
        counts = model.distribution(node) or {}
        for label, share in zip(model.classes, probabilities[node], strict=True):
            count = str(counts.get(label, 0))
            SubElement(
                element,
                "ScoreDistribution",
                value=label,
                recordCount=count,
                probability=repr(share),
            )


def _predicate(node: Element, condition: Condition, field: str) -> None:
    feature = condition.feature
    if condition.op in _OPERATORS:
        simple = SubElement(node, "SimplePredicate", field=field, operator=_OPERATORS[condition.op])
        if condition.op in ("<=", ">"):
            value = condition.threshold
            if feature.type == "date":
                value //= 1 if feature.has_time else DAY
            simple.set("value", number_text(value))
        return
    texts = [text for label in condition.labels for text in spellings(feature, label)]
    is_in = condition.op != "not in"
    # Evaluators disagree on the quoting inside an Array, so only simple texts go into one.
    if len(texts) > 1 and all(re.fullmatch(r'[^\s"\\]+(?: [^\s"\\]+)*', text) for text in texts):
        operator = "isIn" if is_in else "isNotIn"
        in_set = SubElement(node, "SimpleSetPredicate", field=field, booleanOperator=operator)
        array = SubElement(in_set, "Array", type="string", n=str(len(texts)))
        array.text = " ".join(f'"{text}"' for text in texts)
        return
    if len(texts) > 1:
        node = SubElement(node, "CompoundPredicate", booleanOperator="or" if is_in else "and")
    for text in texts:
        operator = "equal" if is_in else "notEqual"
        SubElement(node, "SimplePredicate", field=field, operator=operator, value=text)
