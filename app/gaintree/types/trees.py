"""A tree's nodes: as they are linked, as segments, and with their arithmetic."""

from typing import Literal

from typing_extensions import TypedDict

Criterion = Literal["entropy", "gini", "squared_error"]
Operator = Literal["=", "in", "not in", "<=", ">", "is known", "is unknown"]


class Condition(TypedDict):
    feature: str
    """The column that is tested."""
    op: Operator
    """How its value is compared."""
    value: str | float | list[str] | None
    """What it is compared with; null for `is known` and `is unknown`. A range of ordered
    categories is `in` with its labels."""
    unknown: float
    """The share of an unknown value that takes this branch."""
    text: str
    """As a person would say it, of the values that the node's training rows had."""


class Candidate(TypedDict):
    feature: str
    """A column that could split the node."""
    gain: float
    """The impurity that its best split removes."""
    gain_ratio: float | None
    """The gain over the split information, if the algorithm has one."""
    threshold: float | str | None
    """The greatest value of its first branch; null for categories with no order."""


class Node(TypedDict):
    id: int
    """Its place in level order. The root is 0."""
    parent: int | None
    """Its parent's id; null at the root."""
    condition: Condition | None
    """The branch that leads here."""
    feature: str | None
    """The column that this node tests."""
    children: int
    """How many branches it has; 0 at a leaf."""
    value: str | float
    """What it answers. In a tree of an ensemble, what it adds to the answer."""
    rows: float
    """Its training rows. Unknown values and weights can make fractions."""
    distribution: dict[str, float] | None
    """Those rows by class; null for regression."""
    probabilities: dict[str, float] | None
    """As a prediction gives them."""
    mean: float | None
    """For regression: of its own rows. `value` is its answer."""
    scores: dict[str, float] | None
    """In an ensemble of over two classes: what it adds to each."""
    impurity: float | None
    """By `criterion`; null in a tree of an ensemble."""
    candidates: list[Candidate]
    """The working, for the first 200 splits."""


class Nodes(TypedDict):
    """A tree, or a part of one."""

    criterion: Criterion
    """What `impurity` and `gain` measure."""
    nodes: list[Node]
    """Flat, in level order."""


class Segment(TypedDict):
    id: int
    """The node's id in `/tree`."""
    rule: list[str]
    """All that its path asks, in one condition for a column."""
    rows: float
    """Its training rows."""
    share: float
    """Their share of all training rows."""
    value: str | float
    """What it answers."""
    label: str | None
    """The class that the figures are of: `positive`, or else the likeliest."""
    count: float | None
    """Its training rows of that class."""
    probability: float | None
    """Of that class, as a prediction gives it."""
    rate: float
    """`count` over `rows`; for regression, its own rows' mean."""
    overall: float
    """The same figure for all training rows."""
    lift: float | None
    """`rate` over `overall`, if that is above zero."""


class Leaves(TypedDict):
    """A tree's leaves, or some of them."""

    leaves: int
    """How many the tree has."""
    items: list[Segment]
    """Those that were asked for."""


class WorkingBranch(TypedDict):
    text: str
    """Its condition."""
    weight: float
    """Its rows, with class weights applied."""
    impurity: float
    """By the tree's `criterion`."""


class Working(TypedDict):
    weight: float
    """The node's rows, with class weights applied."""
    class_weights: dict[str, float] | None
    """The same, by class."""
    branches: list[WorkingBranch]
    """None at a leaf."""
    gain: float | None
    """The impurity that the split removes."""
    verdict: str | None
    """Why this column is tested, for the first 200 splits; or why none is."""
    notes: list[str]
    """The way of unknown values, and any adjustment of gain."""


class NodeDetail(Segment):
    """A node's rows, and the arithmetic of its split."""

    working: Working | None
    """Null in a tree of an ensemble."""
