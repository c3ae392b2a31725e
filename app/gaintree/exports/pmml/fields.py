"""The inputs, the outputs, and the fields that are derived from text for the tree to test."""

from xml.etree.ElementTree import Element, SubElement

from gaintree.domain.models.model import Model
from gaintree.exports.pmml import cells

_MISSING_NUMBERS = ("?", "NA", "N/A", "NaN", "null", "#N/A")


class Fields:
    """All fields share one namespace, so a name that a column has taken gets a suffix."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._features = model.required_features
        self._taken = {model.target.name, *(feature.name for feature in self._features)}
        self._target_type = "string" if model.classes else "double"
        # A number is tested as it is. Anything else comes as text, and is tidied first.
        self.text_features = [feature for feature in self._features if feature.type != "numeric"]
        self._tidied_names = {
            feature.name: self._new_name(feature.name, " (tidied)")
            for feature in self.text_features
        }
        self._prediction_name = self._new_name(f"predicted_{model.target.name}")
        self._probability_names = {
            label: self._new_name(f"probability_{label}") for label in model.classes
        }
        self.doubtful_count_name = self._new_name("doubtful cells")

    def tested_name(self, column: str) -> str:
        return self._tidied_names.get(column, column)

    def data_dictionary(self) -> Element:
        dictionary = Element("DataDictionary", numberOfFields=str(len(self._features) + 1))
        for feature in self._features:
            if feature.type == "numeric":
                field = _add_field(dictionary, "DataField", feature.name, "double")
                for blank in dict.fromkeys((*_MISSING_NUMBERS, *feature.blanks)):
                    SubElement(field, "Value", value=blank, property="missing")
            else:
                _add_field(dictionary, "DataField", feature.name, "string")
        target = _add_field(dictionary, "DataField", self._model.target.name, self._target_type)
        for label in self._model.classes:
            SubElement(target, "Value", value=label)
        return dictionary

    def mining_schema(self) -> Element:
        schema = Element("MiningSchema")
        for feature in self._features:
            field = SubElement(
                schema, "MiningField", name=feature.name, invalidValueTreatment="asIs"
            )
            if feature.type != "numeric":  # text functions may refuse a missing value
                field.set("missingValueReplacement", "?")
        SubElement(schema, "MiningField", name=self._model.target.name, usageType="target")
        return schema

    def output(self) -> Element:
        output = Element("Output")
        prediction = _add_field(output, "OutputField", self._prediction_name, self._target_type)
        prediction.set("feature", "predictedValue")
        for label, name in self._probability_names.items():
            probability = _add_field(output, "OutputField", name, "double")
            probability.set("feature", "probability")
            probability.set("value", label)
        return output

    def local_transformations(self) -> Element:
        transformations = Element("LocalTransformations")
        for feature in self.text_features:
            name = self._tidied_names[feature.name]
            data_type = "double" if feature.type == "date" else "string"
            field = _add_field(transformations, "DerivedField", name, data_type)
            field.append(cells.tidied(feature))
        field = _add_field(transformations, "DerivedField", self.doubtful_count_name, "integer")
        field.append(cells.doubtful_count(self.text_features))
        return transformations

    def _new_name(self, name: str, suffix: str = " (output)") -> str:
        while name in self._taken:
            name += suffix
        self._taken.add(name)
        return name


def _add_field(parent: Element, tag: str, name: str, data_type: str) -> Element:
    optype = "categorical" if data_type == "string" else "continuous"
    return SubElement(parent, tag, name=name, optype=optype, dataType=data_type)
