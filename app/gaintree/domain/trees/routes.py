"""Nodes' tests as the traversal reads them."""

import numpy as np

from gaintree.domain.arrays import owners
from gaintree.domain.kernels.layout import CATEGORY_SET, EACH_CATEGORY, THRESHOLD, Routes
from gaintree.domain.kernels.trees.traversal import MASKED_CODES
from gaintree.domain.types import Floats, Ints


def make_routes(
    kind: Ints,
    column: Ints,
    threshold: Floats,
    first_child: Ints,
    unknown_child: Ints,
    category_starts: Ints,
    categories: Ints,
) -> Routes:
    bounds, masks = np.where(kind == THRESHOLD, threshold, np.inf), -1 * (kind == CATEGORY_SET)
    nodes, is_masked = owners(category_starts), categories < MASKED_CODES
    np.subtract.at(masks, nodes[is_masked], 2 << categories[is_masked])
    bounds[nodes[~is_masked]] = bounds[kind == EACH_CATEGORY] = np.nan
    tests = (kind, column, threshold, first_child, unknown_child, category_starts, categories)
    return Routes(*tests, bounds, masks)
