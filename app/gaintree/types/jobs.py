"""Training in the background."""

from dataclasses import dataclass
from typing import Literal

from typing_extensions import TypedDict

from gaintree.types.base import Result


@dataclass(slots=True)
class Job(Result):
    """A training that runs in the background."""

    id: str
    """For `GET /jobs/{id}`."""
    created_at: str
    """When it was queued, in UTC."""
    name: str | None
    """The name that its model is to have."""
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    """`queued`, then `running`, then one of the other three for good."""
    progress: float
    """From 0 to 1."""
    model_id: str | None
    """The model that it made, once it has succeeded."""
    error: str | None
    """Why it failed, if it did."""


class JobPage(TypedDict):
    """A page of jobs."""

    items: list[Job]
    """Newest first."""
    next: str | None
    """The `cursor` of the next page; null on the last."""
