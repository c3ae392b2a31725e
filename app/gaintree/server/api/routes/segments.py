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
from gaintree.library.options import Threshold
from gaintree.server.api import schemas
from gaintree.server.api.dependencies import ClaimDep, predictor_for
from gaintree.server.api.replies import json_reply_of
from gaintree.server.api.schemas import ModelName
from gaintree.server.services.capacity import Claim
from gaintree.types.trees import Leaves, NodeDetail

router = APIRouter(tags=["Models"])


class _TreeQuery(schemas.Query):
    tree: int = Field(0, ge=0, description="Of an ensemble, the tree with this number.")
    threshold: Threshold | None = Field(
        None, description="Of two classes, the one at which `value` is given. Default: the model's."
    )


class NodeQuery(_TreeQuery):
    node: int = Field(0, ge=0, description="Its id in `/tree`.")


class LeafQuery(_TreeQuery):
    sort: Order = Field("rows", description="The figure by which the leaves are ordered.")
    descending: bool = Field(True, description="The greatest first.")
    limit: int = Field(50, ge=1, le=1000, description="The most leaves to give.")
    offset: int = Field(0, ge=0, le=10**9, description="How many to pass over first.")


@router.get("/models/{id}/leaves", response_model=Leaves, responses=schemas.by_a_model())
async def get_leaves(
    id: ModelName, request: Request, claim: ClaimDep, query: Annotated[LeafQuery, Query()]
) -> Response:
    """Each leaf's rule, with its rows, rate and lift."""

    def table(model: Model) -> Leaves:
        leaves = sorted_leaves(model, query.sort, query.descending)
        page = leaves[query.offset : query.offset + query.limit]
        return Leaves(leaves=len(leaves), items=describe_segments(model, page))

    return await _describe_tree(table, id, request, claim, query)


@router.get("/models/{id}/node", response_model=NodeDetail, responses=schemas.by_a_model())
async def get_node(
    id: ModelName, request: Request, claim: ClaimDep, query: Annotated[NodeQuery, Query()]
) -> Response:
    """One node: who is in it, how they compare with everyone, and why it is split as it is."""

    def detail(model: Model) -> NodeDetail:
        only_node = np.array(under(model, query.node, depth=0))  # it refuses one that is not there
        (segment,) = describe_segments(model, only_node)
        return {**segment, "working": working_of(model, query.node)}

    return await _describe_tree(detail, id, request, claim, query)


async def _describe_tree(
    describe: Callable[[Model], Leaves | NodeDetail],
    name: str,
    request: Request,
    claim: Claim,
    query: _TreeQuery,
) -> Response:
    model = (await predictor_for(request, claim, name)).model

    def work() -> Leaves | NodeDetail:
        return describe(one_tree(model.deciding_at(query.threshold), query.tree))

    return await json_reply_of(request, claim, work)
