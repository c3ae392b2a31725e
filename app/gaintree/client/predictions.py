"""Reading a reply of predictions, which may hold a million of them."""

from itertools import starmap
from typing import Any

import msgspec
from msgspec.structs import astuple

from gaintree.process.collector import collector_paused
from gaintree.types.predictions import Prediction

_LONG_REPLY_BYTES = 100_000  # about a thousand predictions

# A struct with the fields of `Prediction`, in their order. msgspec fills it several times as
# quickly as it does the dataclass.
_Sent = msgspec.defstruct(
    "_Sent",
    [(name, Any, [] if name == "notes" else None) for name in Prediction.__match_args__],
)
_Reply = msgspec.defstruct("_Reply", [("predictions", list[_Sent])])  # type: ignore[valid-type]


def predictions_in(reply: bytes, model_id: str | None = None) -> list[Prediction]:
    """Fields that a newer server adds are passed over."""
    with collector_paused(is_long=len(reply) > _LONG_REPLY_BYTES):
        predictions = _decode(reply)
    for prediction in predictions:
        prediction.model_id = model_id
    return predictions


def _decode(reply: bytes) -> list[Prediction]:
    (sent,) = astuple(msgspec.json.decode(reply, type=_Reply))
    return list(starmap(Prediction, map(astuple, sent)))
