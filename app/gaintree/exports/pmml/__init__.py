"""The tree as a PMML 4.4 TreeModel."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.errors import InvalidInputError
from gaintree.exports.pmml.fields import Fields
from gaintree.exports.pmml.nodes import root_node

DEEPEST = 200  # common XML parsers stop at 256 levels
MOST_ELEMENTS = 2_000_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_pmml(model: Model) -> str:
    _check_exportable(model)
    fields = Fields(model)
    pmml = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    header = SubElement(pmml, "Header")
    SubElement(header, "Application", name="Gaintree")
    pmml.append(fields.data_dictionary())
    tree_model = SubElement(
        pmml,
        "TreeModel",
        functionName=model.task,
        algorithmName=model.algorithm,
        missingValueStrategy="nullPrediction" if model.tree.splits.blends else "defaultChild",
        noTrueChildStrategy="returnNullPrediction",
    )
    tree_model.append(fields.mining_schema())
    tree_model.append(fields.output())
    if fields.text_features:
        tree_model.append(fields.local_transformations())
    tree_model.append(root_node(model, fields))
    indent(pmml, " ")
    text = tostring(pmml, "unicode")
    if found := _NOT_XML.search(text):
        raise InvalidInputError(
            f"A name or a value holds {quote(found[0])}, which XML cannot hold."
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _check_exportable(model: Model) -> None:
    splits = model.tree.splits
    elements_per_node = 2 + len(model.classes)  # itself, its predicate, and one for each class
    if splits.depth > DEEPEST or len(splits) * elements_per_node > MOST_ELEMENTS:
        raise InvalidInputError(
            f"The tree is too deep or too large for PMML: its depth is {splits.depth:,} and "
            f"the limit {DEEPEST}, with at most {MOST_ELEMENTS:,} elements. Train it with pruning "
            "or max_depth, or export sql or json."
        )
    for feature in model.required_features:
        if feature.type == "time":
            raise InvalidInputError(
                f"The tree tests the times in {quote(feature.name)}, which the pmml export cannot "
                "compare. Train it with that column as a number of seconds, or use another format."
            )
