"""What the shapes of all resources share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

Json = dict[str, Any]
Cell = str | float | bool | None

Task = Literal["classification", "regression"]
FeatureType = Literal["numeric", "categorical", "ordinal", "boolean", "date", "time"]


@dataclass(slots=True)
class Result:
    """A reply, or a part of one, whose fields a Python caller reads as attributes."""

    # Pydantic only describes these, so the server need not build their validators as it starts.
    __pydantic_config__ = {"defer_build": True}  # noqa: RUF012

    @classmethod
    def of(cls, reply: Mapping[str, Any]) -> Self:
        """Fields that a newer server adds are passed over."""
        known = cls.__dataclass_fields__
        return cls(**{name: value for name, value in reply.items() if name in known})


@dataclass(slots=True)
class ModelResult(Result):
    """A result that a model gave.

    The client takes `model_id` from the header `Gaintree-Model`. It is no part of the reply's body,
    and plays no part in equality.
    """

    model_id: str | None = field(default=None, kw_only=True, compare=False)
