"""CART: two-way splits on Gini or squared error, and cost-complexity pruning."""

import numpy as np

from app.domain.algorithms.plan import Plan, root_of, with_working
from app.domain.arrays import Ints
from app.domain.dataset import Dataset
from app.domain.grower import grow
from app.domain.kernels.layout import GINI, SQUARED_ERROR
from app.domain.progress import Progress
from app.domain.pruning import limit_leaves, prices, useful_splits
from app.domain.rules import Rules
from app.domain.selection import FEWEST_ROWS, validated_price
from app.domain.tree import Tree


def learn(data: Dataset, rows: Ints, plan: Plan, progress: Progress) -> Tree:
    rules = Rules(
        GINI if data.classes else SQUARED_ERROR,
        plan.class_weights,
        min_leaf=plan.min_leaf or 1,
        tie=1e-10,
        max_depth=plan.deepest,
    )
    root = root_of(data, rows, for_last_time=not plan.prune)
    growing = progress.part(0.45 if plan.prune else 1)
    (tree,) = grow(data, rules, root, explain=plan.explain and not plan.prune, progress=growing)
    if plan.prune and len(rows) >= FEWEST_ROWS and len(tree) > 1:
        worth = prices(tree)
        price = validated_price(data, rows, rules, np.unique(worth), progress.part(0.4))
        tree = tree.keeping(worth > price)
    tree = limit_leaves(tree, plan.max_leaves)
    if plan.prune and data.classes:
        tree = tree.keeping(useful_splits(tree, tolerance=1e-9))
    if plan.explain:
        tree = with_working(data, rows, rules, tree, progress.part(0.15))
    progress.finish()
    return tree
