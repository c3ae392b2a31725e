"""A tree's nodes as segments, and the arithmetic behind each."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from gaintree.domain.models.members import one_tree
from gaintree.domain.models.model import Model
from gaintree.domain.models.nodes import under
from gaintree.domain.models.segments import Order, describe_segments, sorted_leaves
from gaintree.domain.models.working import working_of
from gaintree.domain.types import Json
from gaintree.library.options import Threshold
from gaintree.server.api import schemas
from gaintree.server.api.replies import json_reply
from gaintree.server.api.requests import in_background, predictor_for
from gaintree.server.api.schemas import ModelName
from gaintree.types.trees import Leaves, NodeDetail

router = APIRouter(tags=["Models"])


class _TreeChoice(schemas.Query):
    tree: int = Field(0, ge=0, description="Of an ensemble, the tree with this number.")
    threshold: Threshold | None = Field(
        None, description="Of two classes, the one at which `value` is given. Default: the model's."
    )


class NodeQuery(_TreeChoice):
    node: int = Field(0, ge=0, description="Its id in `/tree`.")


class LeafQuery(_TreeChoice):
    sort: Order = Field("rows", description="The figure by which the leaves are ordered.")
    descending: bool = Field(True, description="The greatest first.")
    limit: int = Field(50, ge=1, le=1000, description="The most leaves to give.")
    offset: int = Field(0, ge=0, le=10**9, description="How many to pass over first.")


@router.get("/models/{id}/leaves", response_model=Leaves, responses=schemas.by_a_model())
async def get_leaves(
    id: ModelName, request: Request, wanted: Annotated[LeafQuery, Query()]
) -> Response:
    """Each leaf's rule, with its rows, rate and lift."""

    def table(model: Model) -> Json:
        leaves = sorted_leaves(model, wanted.sort, wanted.descending)
        part = leaves[wanted.offset :][: wanted.limit]
        return {"leaves": len(leaves), "items": describe_segments(model, part)}

    return await _of_tree(table, id, request, wanted)


@router.get("/models/{id}/node", response_model=NodeDetail, responses=schemas.by_a_model())
async def get_node(
    id: ModelName, request: Request, wanted: Annotated[NodeQuery, Query()]
) -> Response:
    """One node: who is in it, how they compare with everyone, and why it is split as it is."""

    def detail(model: Model) -> Json:
        (segment,) = describe_segments(model, np.array(under(model, wanted.node, 0)))
        return segment | {"working": working_of(model, wanted.node)}

    return await _of_tree(detail, id, request, wanted)


async def _of_tree(
    describe: Callable[[Model], Json], name: str, request: Request, wanted: _TreeChoice
) -> Response:
    whole = (await predictor_for(request, name)).model.deciding_at(wanted.threshold)
    return json_reply(await in_background(lambda: describe(one_tree(whole, wanted.tree))))
