"""The columns of a model, and how a caller's names are matched to them."""

from dataclasses import dataclass
from functools import cached_property

from gaintree.domain.messages import nearest, quote
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import narrow, tidy
from gaintree.errors import InvalidInputError


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]  # in the order of the trees' columns
    target: Feature
    columns: tuple[str, ...]  # the training table's, without the target
    required: list[int]  # the features that some tree tests


class Names:
    """Finds a column by its exact name, or else by the one name that differs only in case."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._exact = {name: index for index, name in enumerate(names)}

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        loose: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            loose.setdefault(_loosely(name), []).append(index)
        return loose

    def find(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        alike = self._loose.get(_loosely(name), [])
        return alike[0] if len(alike) == 1 else None

    def bind(self, schema: Schema, name: str) -> int:
        """The place of a column that the model needs."""
        index = self.find(name)
        # A model with both `x` and `X` must not take one for the other.
        if index is not None and (
            self.names[index] == name or self.names[index] not in schema.columns
        ):
            return index
        known = {*schema.columns, schema.target.name}
        strangers = [sent for sent in self.names[:5000] if sent not in known]
        near = nearest(name, strangers or self.names[:5000], cutoff=0.0 if strangers else 0.8)
        hint = f" The nearest name sent is {quote(near)}." if near else ""
        raise InvalidInputError(
            f"The column {quote(name)} is absent, and this model needs it.{hint} "
            "If the value is unknown, send null or a blank."
        )


def _loosely(name: str) -> str:
    return narrow(tidy(name)).lower().strip("'")
