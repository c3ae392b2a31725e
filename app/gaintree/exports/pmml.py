"""The tree as a PMML 4.4 TreeModel."""

import copy
import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model, row_count
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.answers import PROBABILITY_DIGITS
from gaintree.domain.trees.conditions import Condition
from gaintree.errors import InvalidInputError
from gaintree.exports.matching import (
    as_regex,
    blank_spellings,
    doubtful_texts,
    keeps_case,
    spellings,
)
from gaintree.exports.parts import Part, parts_of, tested_features

DEEPEST = 200  # common XML parsers stop at 256 levels
MOST_ELEMENTS = 2_000_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UTC_DATE = (  # or nothing
    r"^(\d{4}-\d\d-\d\d([t ]\d\d:\d\d(:\d\d([.]\d+)?(z|[+]00(:?00)?)?)?)?)?$"
)
_OPERATORS = {
    "<=": "lessOrEqual",
    ">": "greaterThan",
    "is known": "isNotMissing",
    "is unknown": "isMissing",
}


def as_pmml(model: Model) -> str:
    tree = model.tree
    if tree.splits.depth > DEEPEST or len(tree) * (2 + len(model.classes)) > MOST_ELEMENTS:
        raise InvalidInputError(
            f"The tree is too deep or too large for PMML: its depth is {tree.splits.depth:,} and "
            f"the limit {DEEPEST}, with at most {MOST_ELEMENTS:,} elements. Train it with pruning "
            "or max_depth, or export sql or json."
        )
    features, (part,) = tested_features(model), parts_of(model)
    for name in (feature.name for feature in features if feature.type == "time"):
        raise InvalidInputError(
            f"The tree tests the times in {quote(name)}, which the pmml export cannot compare. "
            "Train it with that column as a number of seconds, or use another format."
        )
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

    body = SubElement(
        pmml,
        "TreeModel",
        functionName=model.task,
        algorithmName=model.algorithm,
        missingValueStrategy="nullPrediction" if part.splits.blends else "defaultChild",
        noTrueChildStrategy="returnNullPrediction",
    )
    schema = SubElement(body, "MiningSchema")
    for feature in features:
        field = SubElement(schema, "MiningField", name=feature.name, invalidValueTreatment="asIs")
        if feature.type != "numeric":  # text functions may refuse a missing value
            field.set("missingValueReplacement", "?")
    SubElement(schema, "MiningField", name=model.target.name, usageType="target")
    _outputs(SubElement(body, "Output"), model, taken)
    doubts = None
    if derived := [feature for feature in features if feature.type != "numeric"]:
        transformations = SubElement(body, "LocalTransformations")
        for feature in derived:
            _derived_field(transformations, feature, tested[feature.name])
        doubts = _unused("doubtful cells", taken)
        counts = (_apply("if", _is_doubtful(feature), 1, 0) for feature in derived)
        _field(transformations, "DerivedField", doubts, "integer").append(_apply("sum", 0, *counts))
    _nodes(body, model, part, tested, doubts)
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


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += " (output)"
    taken.add(name)
    return name


def _outputs(output: Element, model: Model, taken: set[str]) -> None:
    def add(name: str, kind: str, **attributes: str) -> None:
        _field(output, "OutputField", _unused(name, taken), kind).attrib.update(attributes)

    kind = "string" if model.classes else "double"
    add(f"predicted_{model.target.name}", kind, feature="predictedValue")
    for label in model.classes:
        add(f"probability_{label}", "double", feature="probability", value=label)


def _field(parent: Element, tag: str, name: str, kind: str) -> Element:
    optype = "categorical" if kind == "string" else "continuous"
    return SubElement(parent, tag, name=name, optype=optype, dataType=kind)


def _data_field(fields: Element, feature: Feature) -> None:
    if feature.type != "numeric":
        _field(fields, "DataField", feature.name, "string")
        return
    field = _field(fields, "DataField", feature.name, "double")
    for blank in dict.fromkeys(("?", "NA", "N/A", "NaN", "null", "#N/A", *feature.blanks)):
        SubElement(field, "Value", value=blank, property="missing")


def _apply(function: str, *arguments: Element | str | int) -> Element:
    call = Element("Apply", function=function)
    for argument in arguments:
        if isinstance(argument, Element):
            call.append(copy.deepcopy(argument))
        else:
            kind = "string" if isinstance(argument, str) else "integer"
            SubElement(call, "Constant", dataType=kind).text = str(argument)
    return call


def _derived_field(parent: Element, feature: Feature, name: str) -> None:
    """A category trimmed and lowered, or an ISO date as the number that its digits make.

    Evaluators differ in their date functions, and some take an empty constant for a missing one.
    """
    trimmed = _apply("trimBlanks", Element("FieldRef", field=feature.name))
    lowered = _apply("lowercase", trimmed)
    value = trimmed if keeps_case(feature) else lowered
    if feature.type == "date":
        padded = _apply("concat", trimmed, "T00:00:00".ljust(19, "0"))
        starts = (6, 9, 12, 15, 18) if feature.has_time else (6, 9)
        pairs = (_apply("substring", padded, start, 2) for start in starts)
        value = _apply("concat", _apply("substring", padded, 1, 4), *pairs)
    is_filled = _apply("greaterThan", _apply("stringLength", trimmed), 0)
    is_no_sign = _apply("isNotIn", lowered, *filter(None, blank_spellings(feature)))
    field = _field(parent, "DerivedField", name, "double" if feature.type == "date" else "string")
    field.append(_apply("if", _apply("and", is_filled, is_no_sign), value))  # else it is missing


def _is_doubtful(feature: Feature) -> Element:
    """Whether a cell might mean something else to the engine."""
    text = _apply("trimBlanks", Element("FieldRef", field=feature.name))
    lowered = _apply("lowercase", text)
    if feature.type == "date":
        is_filled = _apply("isNotIn", lowered, *filter(None, blank_spellings(feature)))
        return _apply("and", is_filled, _apply("not", _matches(lowered, _UTC_DATE)))
    text = text if keeps_case(feature) else lowered
    globs, known = doubtful_texts(feature, " \t\r\n\v\f")
    is_odd = _matches(text, f"(?s){as_regex(globs)}")
    return _apply("and", is_odd, _apply("isNotIn", text, *known)) if known else is_odd


def _matches(text: Element, pattern: str) -> Element:
    """PyPMML cuts a Constant at a `]`, so the pattern is the default of a missing value."""
    missing = _apply("if", _apply("equal", 0, 1), "?")
    missing.set("defaultValue", pattern)
    return _apply("matches", text, missing)


def _nodes(
    body: Element, model: Model, part: Part, tested: dict[str, str], doubts: str | None
) -> None:
    """A row that has `doubts` does not enter the root, and so gets no prediction."""
    tree, blends = model.tree, part.splits.blends
    probabilities = part.values.round(PROBABILITY_DIGITS).tolist()

    def add(parent: Element, node: int, name: str, condition: Condition | None) -> Element:
        rows, answer = str(row_count(tree.counts.n_samples[node])), str(model.answer(node))
        element = SubElement(parent, "Node", id=name, score=answer, recordCount=rows)
        if condition:
            _predicate(element, condition, tested[condition.feature.name])
        elif doubts:
            SubElement(element, "SimplePredicate", field=doubts, operator="equal", value="0")
        else:
            SubElement(element, "True")
        counts = model.distribution(node) or {}
        for label, share in zip(model.classes, probabilities[node], strict=False):
            figures = {"recordCount": str(counts.get(label, 0)), "probability": repr(share)}
            SubElement(element, "ScoreDistribution", {"value": label} | figures)
        return element

    elements = [add(body, 0, "0", None)]
    for node in np.flatnonzero(tree.splits.is_split).tolist():
        if not blends:
            elements[node].set("defaultChild", str(tree.splits.unknown_child[node]))
        for child, condition in part.branches(node):
            if child == node:  # the first branch that holds is taken, so this one gets the rest
                add(elements[node], node, f"{node}-other", Condition(condition.feature, "is known"))
            else:
                elements.append(add(elements[node], child, str(child), condition))


def _predicate(node: Element, condition: Condition, field: str) -> None:
    feature = condition.feature
    if condition.op in _OPERATORS:
        simple = SubElement(node, "SimplePredicate", field=field, operator=_OPERATORS[condition.op])
        if condition.op in ("<=", ">"):
            value = str(condition.value)
            simple.set("value", re.sub("[^0-9]", "", value) if feature.type == "date" else value)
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
