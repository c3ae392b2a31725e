"""The client of a Gaintree server."""

from gaintree.client import Client
from gaintree.errors import (
    AccessError,
    BusyError,
    ConflictError,
    GaintreeError,
    InvalidInputError,
    JobError,
    NotFoundError,
    ReplyError,
    UnreachableError,
)
from gaintree.results import Alias, Evaluation, Feature, Job, Model, Prediction

__all__ = [
    "AccessError",
    "Alias",
    "BusyError",
    "Client",
    "ConflictError",
    "Evaluation",
    "Feature",
    "GaintreeError",
    "InvalidInputError",
    "Job",
    "JobError",
    "Model",
    "NotFoundError",
    "Prediction",
    "ReplyError",
    "UnreachableError",
]
