"""The records that kernels read and fill.

An *instance* is a training row inside one node. It has a `weight`: 1, or less where an unknown
value spread the row over several branches. A node's instances are always in order of target, so
sums do not depend on the order of the table's rows, and each class is one run.

`n_samples` is a sum of those weights, and a *weighted count* that sum with class weights applied.
"""

from typing import NamedTuple

from gaintree.domain.types import Bytes, Flags, Floats, Ids, Ints

# What a node does with a row.
LEAF = 0
THRESHOLD = 1  # `<=` goes to the first child, `>` to the second
EACH_CATEGORY = 2  # a child for each listed category
CATEGORY_SET = 3  # listed categories go to the first child, all others to the second
KNOWN = 4  # any value goes to the first child, an unknown one to the second

# Criteria.
ENTROPY = 0
GINI = 1
SQUARED_ERROR = 2

# An entry of a sorted list is `instance << 2 | flags`, the instance counted from its node's first.
NEW_VALUE = 1  # the value differs from the entry's before, so a cut may go between them
UNKNOWN = 2  # unknown values come last

# Branches that are no single child.
EVERY_BRANCH = -1
NO_BRANCH = -2
HEAVIER_BRANCH = -3

UNUSABLE = -1.0  # the gain of a column that cannot split a node
WEIGHT_TOLERANCE = 1e-6  # sums of fractions that are closer than this are equal


class Columns(NamedTuple):
    values: Floats  # [columns, rows]
    numbers: Ints  # the columns that hold numbers, in the order of `Frontier.lists`
    categorical: Ints  # the columns that hold categories, in the order of `codes`
    slots: Ints  # [columns] each column's place in `numbers` or `categorical`
    # [rows, categorical], in one of two widths; the other has no rows.
    codes: Ids  # a column's last code stands for unknown
    byte_codes: Bytes
    code_starts: Ints  # [categorical + 1] each column's codes, numbered through


class SearchParams(NamedTuple):
    criterion: int
    multiway: bool  # a branch per category, not two sets
    fractional: bool  # an unknown value takes every branch, not a learned side
    min_samples_leaf: float
    every_branch: bool  # `min_samples_leaf` binds all branches, not just two of them
    side_share: float  # C4.5 asks this share of the known rows on each side of a cut
    tie: float
    class_weights: Floats
    plain: bool  # every weight and class weight is 1
    directions: Ints  # by column, 1 or -1 where the target may only rise or fall; or empty
    xlogx: Floats  # x log2 x for small whole numbers


class Frontier(NamedTuple):
    """Nodes that have yet to be split."""

    starts: Ints  # [nodes + 1] each node's instances
    rows: Ids  # [instances]
    weights: Floats  # [instances]
    targets: Floats  # [instances]
    lists: Ids  # [numbers, offset + instances] each node's entries, sorted by that column
    offset: int


class NodeStats(NamedTuple):
    n_samples: Floats  # [nodes]
    weighted_count: Floats
    impurity: Floats
    value: Floats  # the heaviest class, or the mean
    mixed: Flags  # the targets differ
    run_starts: Ints  # [nodes + 1] each node's runs, one for each class present
    run_classes: Ints  # [runs]
    run_ends: Ints  # [runs] counted from the node's first instance
    run_counts: Floats  # [runs]
    labels: Ids  # [instances] which of its node's runs an instance is in


class Candidates(NamedTuple):
    """The best split of each column at each node; all [nodes, columns]."""

    gain: Floats
    split_info: Floats  # filled for entropy only
    cuts: Ids  # how many cuts were open to a number column
    position: Ids  # in the sorted list, the first entry above the cut
    unknown_first: Flags  # unknown values do best in the first branch


class FrontierSplits(NamedTuple):
    """Decisions for some nodes of a frontier."""

    nodes: Ints
    kind: Ints
    column: Ints
    threshold: Floats
    unknown_branch: Ints
    category_starts: Ints
    categories: Ints


class Partition(NamedTuple):
    """Where the instances of some nodes go."""

    nodes: Ints
    starts: Ints  # [nodes + 1] each node's part of `branches` and `places`
    child_starts: Ints  # [nodes + 1] each node's children in the new frontier
    branches: Ints
    places: Ids  # `instance in child << 1 | branch & 1`; for EVERY_BRANCH, an index into `copies`
    copies: Ids  # the instance in each child


class Routes(NamedTuple):
    """The part of a tree that decides where a row goes; all by node."""

    kind: Ints
    column: Ints
    threshold: Floats
    first_child: Ints
    unknown_child: Ints  # or EVERY_BRANCH
    category_starts: Ints
    categories: Ints  # ascending within a node
    # Most tests again, in a form that needs no branch: a value goes to the second child if it is
    # above the node's bound, or if the bit for its code plus one is set in the node's mask.
    bounds: Floats  # NaN where the test has no such form
    masks: Ints


class Shares(NamedTuple):
    """The part of a tree that gives its probabilities, where they follow from its counts."""

    parents: Ints
    shrinkage: Floats
    starts: Ints  # [nodes + 1] each node's classes and their shares
    classes: Ints
    shares: Floats


class LeafValues(NamedTuple):
    """What each leaf of an ensemble adds to its outputs."""

    starts: Ints  # [nodes + 1]
    outputs: Ints
    values: Floats
