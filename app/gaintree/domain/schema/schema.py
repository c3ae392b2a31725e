"""The columns of a model, and how a caller's names are matched to them."""

from dataclasses import dataclass

from gaintree.domain.messages import nearest, quote, quote_all
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import narrow, tidy
from gaintree.domain.threads import unlocked_property
from gaintree.errors import InvalidInputError

_MOST_NAMES_COMPARED = 5000  # for a hint; comparing is slow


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

    @unlocked_property
    def _by_folded(self) -> dict[str, list[int]]:
        by_folded: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            by_folded.setdefault(_folded(name), []).append(index)
        return by_folded

    def find(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        alike = self._by_folded.get(_folded(name), [])
        return alike[0] if len(alike) == 1 else None

    def named_in(self, option: str, name: str) -> int:
        """The index of a column that an option names. A name that none has is refused."""
        index = self.find(name)
        if index is not None:
            return index
        if near := nearest(name, self.names):
            hint = f"Did you mean {quote(near)}?"
        else:
            hint = f"It has {quote_all(self.names)}."
        if "," in name:
            hint += " To name several columns, repeat the option."
        raise InvalidInputError(f"{option}: the table has no column {quote(name)}. {hint}")

    def bind(self, schema: Schema, name: str) -> int:
        """The index of a column that the model needs. A table without it is refused."""
        index = self.find(name)
        if index is not None:
            found = self.names[index]
            # A model with both `x` and `X` must not take one for the other.
            if found == name or found not in schema.columns:
                return index
        near = self._nearest(schema, name)
        hint = f" The nearest name sent is {quote(near)}." if near else ""
        raise InvalidInputError(
            f"The column {quote(name)} is absent, and this model needs it.{hint} "
            "If the value is unknown, send null or a blank."
        )

    def _nearest(self, schema: Schema, name: str) -> str | None:
        """A name that the model does not know is the likeliest slip, however unlike it is."""
        sent = self.names[:_MOST_NAMES_COMPARED]
        known = {*schema.columns, schema.target.name}
        if unknown := [other for other in sent if other not in known]:
            return nearest(name, unknown, cutoff=0.0)
        return nearest(name, sent, cutoff=0.8)


def _folded(name: str) -> str:
    return narrow(tidy(name)).lower().strip("'")
