"""The shape of every reply, for the engine, the server, OpenAPI, the client and the library.

What a Python caller is handed is a dataclass, and is exported here. Its parts, and the replies
that only the server sends, are `TypedDict`s, which are imported from their modules.

The docstring under a field is its description in the OpenAPI document. The engine and the client
both import this package, so it imports neither Pydantic nor NumPy.
"""

from gaintree.types.aliases import Alias, AliasMove, MovedAlias
from gaintree.types.base import Json
from gaintree.types.drift import Drift
from gaintree.types.jobs import Job
from gaintree.types.models import FeatureSummary, ModelSummary, Summary
from gaintree.types.predictions import Prediction, Scored
from gaintree.types.scores import Evaluation

Feature = FeatureSummary  # as `gaintree` exports it

__all__ = [
    "Alias",
    "AliasMove",
    "Drift",
    "Evaluation",
    "Feature",
    "FeatureSummary",
    "Job",
    "Json",
    "ModelSummary",
    "MovedAlias",
    "Prediction",
    "Scored",
    "Summary",
]
