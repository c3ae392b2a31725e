"""How a table compares with the one that a model was trained on."""

from dataclasses import dataclass, fields

from typing_extensions import TypedDict

from gaintree.types.base import Json, ModelResult


class FeatureDrift(TypedDict):
    name: str
    """The column."""
    psi: float
    """Population stability index: from 0.1 a shift, from 0.25 a large one."""
    unknown: float
    """The share of rows in which it is blank."""
    never_seen: float
    """The share with a category that training never saw."""
    out_of_range: float
    """The share far outside the training range."""


@dataclass(slots=True)
class Drift(ModelResult):
    """How far a table has moved from the training table."""

    rows: int
    """Of the table that was sent."""
    prediction_psi: float
    """The same index, of the model's predictions."""
    features: list[FeatureDrift]
    """The greatest `psi` first."""
    notes: list[str]
    """What has moved by more than chance, in plain words."""

    def as_reply(self) -> Json:
        """The body that a server sends."""
        names = [field.name for field in fields(self) if field.name != "model_id"]
        return {name: getattr(self, name) for name in names}
