"""The tree's nodes, each with the predicate that leads to it."""

import re
from xml.etree.ElementTree import Element, SubElement

from gaintree.domain.models.model import Model, row_count
from gaintree.domain.trees.answers import PROBABILITY_DIGITS
from gaintree.domain.trees.conditions import Condition
from gaintree.exports.matching import spellings
from gaintree.exports.pmml.fields import Fields
from gaintree.exports.runnable import runnable_trees

# Evaluators disagree on the quoting inside an Array, so only such texts go into one.
_SIMPLE_TEXT = re.compile(r'[^\s"\\]+(?: [^\s"\\]+)*')


def root_node(model: Model, fields: Fields) -> Element:
    (tree,) = runnable_trees(model)
    splits = tree.splits
    probabilities = tree.values.round(PROBABILITY_DIGITS).tolist()

    # A row with a doubtful cell does not enter the root, and so gets no prediction.
    if fields.text_features:
        predicate = _simple_predicate(fields.doubtful_count_name, "equal", "0")
    else:
        predicate = Element("True")
    elements = {0: _node(model, 0, predicate, probabilities[0])}

    for node in tree.split_nodes:
        if not splits.blends:
            elements[node].set("defaultChild", str(splits.unknown_child[node]))
        for child, condition in tree.branches(node).items():
            field = fields.tested_name(condition.feature.name)
            if child == node:
                # For rows that stop here. The first child whose predicate holds is taken, so this
                # last one gets all other categories.
                predicate = _simple_predicate(field, "isNotMissing")
                element = _node(model, node, predicate, probabilities[node])
                element.set("id", f"{node}-other")
            else:
                element = _node(model, child, _predicate(field, condition), probabilities[child])
                elements[child] = element
            elements[node].append(element)
    return elements[0]


def _node(model: Model, node: int, predicate: Element, probabilities: list[float]) -> Element:
    rows = row_count(model.tree.counts.n_samples[node])
    element = Element("Node", id=str(node), score=str(model.answer(node)), recordCount=str(rows))
    element.append(predicate)
    distribution = model.distribution(node)
    if distribution is not None:
        for label, probability in zip(model.classes, probabilities, strict=True):
            SubElement(
                element,
                "ScoreDistribution",
                value=label,
                recordCount=str(distribution.get(label, 0)),
                probability=repr(probability),
            )
    return element


def _predicate(field: str, condition: Condition) -> Element:
    match condition.op:
        case "<=":
            return _simple_predicate(field, "lessOrEqual", _threshold(condition))
        case ">":
            return _simple_predicate(field, "greaterThan", _threshold(condition))
        case "is known":
            return _simple_predicate(field, "isNotMissing")
        case "is unknown":
            return _simple_predicate(field, "isMissing")
        case _:
            return _category_predicate(field, condition)


def _threshold(condition: Condition) -> str:
    """A date is compared as the number that its digits make."""
    text = str(condition.value)
    return re.sub("[^0-9]", "", text) if condition.feature.type == "date" else text


def _category_predicate(field: str, condition: Condition) -> Element:
    texts = [text for label in condition.labels for text in spellings(condition.feature, label)]
    is_negated = condition.op == "not in"
    if len(texts) > 1 and all(map(_SIMPLE_TEXT.fullmatch, texts)):
        operator = "isNotIn" if is_negated else "isIn"
        predicate = Element("SimpleSetPredicate", field=field, booleanOperator=operator)
        array = SubElement(predicate, "Array", type="string", n=str(len(texts)))
        array.text = " ".join(f'"{text}"' for text in texts)
        return predicate
    operator = "notEqual" if is_negated else "equal"
    comparisons = [_simple_predicate(field, operator, text) for text in texts]
    if len(comparisons) == 1:
        return comparisons[0]
    predicate = Element("CompoundPredicate", booleanOperator="and" if is_negated else "or")
    predicate.extend(comparisons)
    return predicate


def _simple_predicate(field: str, operator: str, value: str | None = None) -> Element:
    predicate = Element("SimplePredicate", field=field, operator=operator)
    if value is not None:
        predicate.set("value", value)
    return predicate
