"""A model's document: its `json` export, and what an import takes.

An import is validated against these shapes, so they carry limits and take no other keys.
"""

from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from gaintree.types.base import FeatureType
from gaintree.types.predictions import Scale
from gaintree.types.scores import Scores
from gaintree.types.tables import Ignored, Reading


class _Constraints:
    """As Pydantic's `Field(ge=0)` and the like, without importing it."""

    def __init__(self, **constraints: object) -> None:
        self._constraints = constraints

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return handler(source) | self._constraints


# Otherwise a list of a million wrong items would give a million errors.
_FAIL_FAST = _Constraints(fail_fast=True)

_Index = Annotated[int, _Constraints(ge=-1, lt=2**31)]
_Count = Annotated[int, _Constraints(ge=0, lt=2**31)]
_Rows = Annotated[float, _Constraints(ge=0, lt=2**31)]
_Indexes = Annotated[list[_Index], _FAIL_FAST]
_Numbers = Annotated[list[float], _FAIL_FAST]
_ByColumn = dict[str, list[str]]
_Option = str | bool | int | float | list[str | _ByColumn] | dict[str, float] | _ByColumn


class _NodeLists(TypedDict):
    """What a single tree and an ensemble both have."""

    kind: _Indexes
    """0 leaf, 1 threshold, 2 a branch per category (not in an ensemble), 3 set of categories,
    4 is known."""
    column: _Indexes
    """The tested feature's place; -1 at a leaf."""
    first_child: _Indexes
    """A node's children lie together from here. In an ensemble a split has two."""
    category_starts: _Indexes
    """Where each node's part of `categories` starts."""
    categories: _Indexes
    """The categories that the tests list, by their places. A set goes to the first child."""
    threshold: _Numbers
    """Values up to this go to the first child."""
    rows: _Numbers
    """Of the training rows that its tree was grown on."""


class SeenCategoryLists(TypedDict, closed=True):
    """The categories of each leaf's training rows, in the columns that a set above it tests."""

    starts: _Indexes
    """Where each node's entries start."""
    columns: _Indexes
    """Each entry's feature, by its place."""
    categories: _Indexes
    """Each entry's category, by its place."""


class TreeLists(_NodeLists, closed=True):
    """Arrays by node, in level order."""

    children: _Indexes
    """How many it has."""
    unknown_child: NotRequired[_Indexes]
    """The child that takes an unknown value; -1 if all do. From version 3 on."""
    class_starts: _Indexes
    """Where each node's part of `classes` and `class_rows` starts."""
    classes: _Indexes
    """The classes that each node has rows of, by their places."""
    unknown: _Numbers
    """The share of an unknown value that comes here from the parent."""
    impurity: _Numbers
    """By the algorithm's criterion."""
    value: _Numbers
    """The likeliest class's place, or the number that it answers."""
    trust: _Numbers
    """The factor on the step from its parent's probabilities to its own."""
    class_rows: _Numbers
    """The rows of each entry in `classes`."""
    class_weights: _Numbers
    """One for each class; none for regression."""
    probabilities: NotRequired[_Numbers]
    """By node and class, if they do not follow from the rows."""
    mean: NotRequired[_Numbers]
    """Of its own rows, if that is not its answer."""
    working: Annotated[list[float | None], _FAIL_FAST]
    """By split and feature: gain, gain ratio and threshold."""
    seen_categories: NotRequired[SeenCategoryLists | None]
    """For its texts, if it has a set of categories. From version 3 on."""


class EnsembleLists(_NodeLists, closed=True):
    """Arrays by node, tree after tree. The answer is `base` plus one leaf of each, on `scale`."""

    scale: Scale
    """On which `base` and the leaves add up."""
    base: _Numbers
    """One for each output: a class each if there are over two, else just one."""
    tree_starts: _Indexes
    """Where each tree's nodes start."""
    unknown_child: _Indexes
    """The child that takes an unknown value."""
    gain: _Numbers
    """The loss that the split removed."""
    output_starts: _Indexes
    """Where each node's part of `outputs` and `values` starts."""
    outputs: _Indexes
    """The outputs to which each leaf adds."""
    values: _Numbers
    """What it adds to each."""


class TreeMethod(TypedDict, closed=True):
    """How a single tree was made."""

    splits: Literal["greedy", "searched"]
    """Whether each split was the best at its node, or a search chose them all."""
    prior: Literal["none", "parent", "teacher"]
    """What a node's answer is pulled toward, from that of its own rows."""
    is_pooled: bool
    """Whether leaves that broke a monotone constraint share their answers."""


class FeatureEntry(TypedDict, closed=True):
    name: Annotated[str, _Constraints(min_length=1)]
    """The column."""
    type: FeatureType
    """How its cells are read."""
    missing: Annotated[int, _Constraints(ge=0)]
    """Unknown cells in training."""
    categories: list[str]
    """Its values. A tree names each by its place here."""
    case_sensitive: bool
    """Whether `a` and `A` are two values."""
    blanks: list[str]
    """More texts that mean unknown, in lower case."""
    decimal: Literal[".", ","] | None
    """The decimal mark."""
    unit: str
    """The sign or word that its numbers carried."""
    date_order: Literal["dmy", "mdy", "ymd"] | None
    """How to read a date such as 01/02/2024."""
    has_time: bool
    """Whether its dates have a time of day."""
    is_scaled: NotRequired[bool]
    """Whether 130K is 130,000."""
    takes_letters: NotRequired[bool]
    """Whether `t` and `f` stand for true and false. From version 3 on."""
    flag: NotRequired[_Numbers]
    """The two values of a number such as 0 or 1."""


class ProfileEntry(TypedDict, closed=True):
    is_ordered: bool
    """Whether the bins are ranges, and not categories."""
    edges: _Numbers
    """The greatest number, or the category, of each bin but the last."""
    counts: list[_Rows]
    """Training rows by bin, and then the unknown."""
    low: float
    """The least number in training."""
    high: float
    """The greatest."""
    is_weighted: NotRequired[bool]
    """Whether the rows' weights count. From version 3 on, as are the next two."""
    rare_categories: NotRequired[_Count]
    """How many categories had under five rows."""
    held_out_counts: NotRequired[list[_Rows]]
    """For an ensemble's answers: as `counts`, on held-out rows."""


class Document(TypedDict, closed=True):
    """The `json` export of a model."""

    format: Literal["gaintree"]
    """Marks it as a Gaintree model."""
    version: Literal[1, 2, 3]
    """Of this layout. A server reads its own and all earlier ones."""
    name: Annotated[str, _Constraints(max_length=200)] | None
    """A free label."""
    algorithm: str
    """The one that grew it."""
    target: FeatureEntry
    """The column that it predicts."""
    features: list[FeatureEntry]
    """The columns that it could learn from."""
    columns: list[str]
    """All of the training table's but the target, in order."""
    options: dict[str, _Option]
    """The training options in effect."""
    ignored: list[Ignored]
    """The columns that were left out."""
    notes: list[str]
    """What to know of the table and the scores."""
    reading: Reading
    """How the file was read."""
    evaluation: Scores | None
    """Its scores on rows that it did not learn from."""
    tree: NotRequired[TreeLists | None]
    """The tree, unless it is an ensemble."""
    # From version 2 on.
    ensemble: NotRequired[EnsembleLists | None]
    """In place of `tree`."""
    rows: NotRequired[Annotated[int, _Constraints(ge=1, lt=2**53)] | None]
    """How many it was trained on."""
    positive: NotRequired[str | None]
    """Of two classes, the one that is looked for."""
    positive_is_arbitrary: NotRequired[bool]
    """Whether neither the caller nor the table said which. Such a model takes no threshold."""
    threshold: NotRequired[Annotated[float, _Constraints(ge=0, le=1)] | None]
    """The probability from which that is the answer."""
    profiles: NotRequired[list[ProfileEntry]]
    """For drift: one for each feature, then one for the answers."""
    method: NotRequired[TreeMethod | None]
    """Of a `tree`, from version 3 on."""
    data_sha256: NotRequired[Annotated[str, _Constraints(pattern="^[0-9a-f]{64}$")] | None]
    """Of the training table, as it was sent."""
    checksum: NotRequired[str | None]
    """Of the splits, answers and scores, from version 3 on. If it no longer fits them, an import
    drops the scores."""
