"""A server's model, as the client returns it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from gaintree.python.notebook import model_html
from gaintree.types import ModelSummary


class Model(ModelSummary):
    """A model that a server keeps. It is a plain value, and outlives its client."""

    # Gives the model's export in a format, for the drawing in a notebook. It is no field.
    _export: Callable[[str], str] | None = None

    def _repr_html_(self) -> str:
        labels = [self.name, *self.aliases] if self.name else self.aliases
        title = f"Model {self.id} ({', '.join(labels)})" if labels else f"Model {self.id}"
        return model_html(self, title, self._export)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the fields, and not the way back to the server."""
        return self.from_summary, (asdict(self),)
