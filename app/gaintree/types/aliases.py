"""Aliases, and their moves."""

from dataclasses import dataclass

from typing_extensions import TypedDict

from gaintree.types.base import Result


@dataclass(slots=True)
class Alias(Result):
    """A name that stands for a model."""

    name: str
    """It stands wherever a model's id does."""
    model_id: str
    """The model that it names."""
    updated_at: str
    """When it last moved, in UTC."""

    def __eq__(self, other: object) -> bool:
        """A `MovedAlias` equals the alias as it is looked up afterwards."""
        if not isinstance(other, Alias):
            return NotImplemented
        return (
            self.name == other.name
            and self.model_id == other.model_id
            and self.updated_at == other.updated_at
        )


@dataclass(slots=True, eq=False)
class MovedAlias(Alias):
    """The alias as it now is, and what the move changed."""

    previous_model_id: str | None
    """What it named before; null if it is new."""
    notes: list[str]
    """What may break for its callers: another target, other classes, another `positive` or
    `threshold`, or columns that the old model's table lacked."""


class Aliases(TypedDict):
    """All the aliases."""

    items: list[Alias]
    """Each with the model that it names."""


@dataclass(slots=True)
class AliasMove(Result):
    model_id: str
    """The model that it named from then on. It may be deleted."""
    at: str
    """When, in UTC."""
    key: str | None
    """The name of the API key that moved it, if it had one."""


class AliasHistory(TypedDict):
    """Every model that an alias has named."""

    items: list[AliasMove]
    """Newest first."""
