"""The one description of a tree's conditions, for explanations and every export."""

import math
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from gaintree.domain.kernels.layout import CATEGORY_SET, EACH_CATEGORY, THRESHOLD
from gaintree.domain.progress import check_cancelled
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Floats
from gaintree.types.trees import Operator

MOST_LABELS_SHOWN = 30
FEW_LABELS = 3  # so many are named outright, even if the others are fewer


class Condition(NamedTuple):
    """The branch that leads to a node."""

    feature: Feature
    op: Operator
    threshold: float = 0.0
    labels: tuple[str, ...] = ()
    unknown_share: float = 0.0  # how much of an unknown value takes this branch

    @property
    def value(self) -> str | float | list[str] | None:
        """What a cell is compared with, in the user's terms."""
        if self.op in ("<=", ">"):
            return self.feature.show(self.threshold)
        if self.op == "=":
            return self.labels[0]
        return list(self.labels) if self.labels else None


def condition_of(
    splits: Splits, unknown_shares: Floats, features: Sequence[Feature], node: int
) -> Condition:
    """The condition of any node but the root."""
    check_cancelled()  # every export and description of a tree comes here for each node
    parent = splits.parents.item(node)  # `item` is the quickest way to a Python number
    feature = features[splits.column.item(parent)]
    kind = splits.kind.item(parent)
    branch = node - splits.first_child.item(parent)
    share = unknown_shares.item(node)
    op: Operator
    if kind == THRESHOLD:
        op = "<=" if branch == 0 else ">"
        return Condition(feature, op, splits.threshold.item(parent), (), share)
    if kind == EACH_CATEGORY:
        label = feature.categories[splits.categories_of(parent)[branch]]
        return Condition(feature, "=", labels=(label,), unknown_share=share)
    if kind == CATEGORY_SET:
        op = "in" if branch == 0 else "not in"
        labels = labels_of(feature, splits.categories_of(parent).tolist())
        return Condition(feature, op, labels=labels, unknown_share=share)
    op = "is known" if branch == 0 else "is unknown"
    return Condition(feature, op, unknown_share=share)


def labels_of(feature: Feature, codes: list[int]) -> tuple[str, ...]:
    labels = feature.categories
    return tuple([labels[code] for code in codes])


class Bounds(NamedTuple):
    """All that a path asks of one column."""

    feature: Feature
    # An ordered value is over `above` and at most `up_to`. Where the two are the same, as
    # `simplified` makes them for a flag, it is that value.
    above: float = -math.inf
    up_to: float = math.inf
    # A category is one of `allowed`; or, while that is None, any but the `excluded`.
    allowed: tuple[str, ...] | None = None
    excluded: tuple[str, ...] = ()
    takes_known: bool = True
    takes_unknown: bool = True  # whole, and not as one part of a blend

    @property
    def lists_labels(self) -> bool:
        return self.allowed is not None or bool(self.excluded)

    @property
    def has_range(self) -> bool:
        return self.above > -math.inf or self.up_to < math.inf

    @property
    def labels_in_range(self) -> tuple[str, ...]:
        """Of an ordinal feature, whose values are its labels' places."""
        labels = self.feature.categories
        start = math.floor(max(self.above, -1)) + 1
        stop = math.floor(max(min(self.up_to, len(labels)), -1)) + 1
        return labels[start:stop]

    @property
    def n_admitted(self) -> int:
        """How many of its column's categories are within these bounds."""
        if self.allowed is not None:
            return len(self.allowed)
        return len(self.feature.categories) - len(set(self.excluded))

    def narrowed(self, condition: Condition) -> "Bounds":
        feature, above, up_to, allowed, excluded, takes_known, takes_unknown = self
        _, op, threshold, labels, unknown_share = condition
        match op:
            case "<=" if threshold < up_to:
                up_to = threshold
            case ">" if threshold > above:
                above = threshold
            case "=" | "in":
                allowed = self.admitted(labels)
            case "not in" if allowed is not None:
                allowed = _without(allowed, labels)
            case "not in":
                excluded += labels
            case "is unknown":
                takes_known = False
        takes_unknown = takes_unknown and unknown_share == 1
        return Bounds(feature, above, up_to, allowed, excluded, takes_known, takes_unknown)

    def simplified(self, reachable: tuple[str, ...] | None = None) -> "Bounds":
        """As a person would say it: "= male" for "!= female", and "= 1" for "> 0.5".

        It means the same only for the values that training saw, so it is for texts alone.
        """
        if self.feature.flag:
            return self._as_flag_value()
        if self.allowed or self.excluded:
            return self._with_fewer_labels(reachable or self.feature.categories)
        return self

    def as_seen(
        self,
        at_node: tuple[str, ...],
        at_split: frozenset[str],
        reachable: tuple[str, ...] | None,
        is_one_step: bool,
    ) -> "Bounds":
        """Simplified, given the categories of the training rows at its node and at its first test.

        It names those at the node; or, if they are fewer, all that go another way from that test,
        provided that rows had each of them there. Over more than one step a few are named outright,
        since a later test of another column may already rule the others out.
        """
        taken = self.admitted(at_node)
        if not taken:
            return self._replace(takes_known=False) if self.takes_unknown else self
        is_negation = is_one_step and self.allowed is None
        if len(taken) <= FEW_LABELS and not is_negation:
            return self.with_labels(allowed=taken)
        labels = reachable or self.feature.categories
        if self.allowed is None:
            others = self.excluded if reachable is None else _without(labels, self.admitted(labels))
        elif len(labels) - len(self.allowed) < len(taken):
            others = _without(labels, self.allowed)
        else:
            return self.with_labels(allowed=taken)
        if 0 < len(others) < len(taken) and at_split.issuperset(others):
            return self.with_labels(excluded=others)
        return self.with_labels(allowed=taken)

    def text(self, most_labels: int | None = None, say_unknown: bool = True) -> str:
        name, show = self.feature.name, self.feature.show
        if not self.takes_known:
            return f"{name} is unknown"
        if self.allowed is not None:
            text = f"{name} {_comparison('=', 'in', self.allowed, most_labels)}"
        elif self.excluded:
            text = f"{name} {_comparison('!=', 'not in', self.excluded, most_labels)}"
        elif self.feature.type == "ordinal" and self.has_range:
            text = f"{name} {_label_range(self.labels_in_range)}"
        elif self.above == self.up_to:
            text = f"{name} = {show(self.up_to)}"
        elif self.above > -math.inf and self.up_to < math.inf:
            text = f"{show(self.above)} < {name} <= {show(self.up_to)}"
        elif self.up_to < math.inf:
            text = f"{name} <= {show(self.up_to)}"
        elif self.above > -math.inf:
            text = f"{name} > {show(self.above)}"
        else:
            return f"{name} is known"
        # Where training saw no blanks, which side they take is not worth the reader's time.
        if say_unknown and self.takes_unknown and self.feature.missing:
            return f"{text} (or unknown)"
        return text

    def admitted(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        """Those of the labels that are within these bounds."""
        if self.excluded:
            labels = _without(labels, self.excluded)
        if self.allowed is None:
            return labels
        return tuple(filter(set(self.allowed).__contains__, labels))

    def with_labels(
        self, allowed: tuple[str, ...] | None = None, excluded: tuple[str, ...] = ()
    ) -> "Bounds":
        feature, above, up_to, _, _, takes_known, takes_unknown = self
        return Bounds(feature, above, up_to, allowed, excluded, takes_known, takes_unknown)

    def _as_flag_value(self) -> "Bounds":
        inside = [value for value in self.feature.flag if self.above < value <= self.up_to]
        return self._replace(above=inside[0], up_to=inside[0]) if len(inside) == 1 else self

    def _with_fewer_labels(self, seen: tuple[str, ...]) -> "Bounds":
        """Names the categories that it takes or the others, whichever are fewer."""
        listed = set(self.allowed or self.excluded)
        if len(seen) > 2 * len(listed) + FEW_LABELS:  # the unlisted are too many to be the fewer
            return self
        inside = tuple(label for label in seen if label in listed)
        outside = tuple(label for label in seen if label not in listed)
        if self.allowed is None:
            taken, others = outside, inside
            most_named = len(others)
        else:
            taken, others = inside, outside
            most_named = max(FEW_LABELS, len(others))
        if not taken:
            return self
        if len(taken) <= most_named or not others:
            return self.with_labels(allowed=taken)
        return self.with_labels(excluded=others)


def narrowed(bounds: dict[str, Bounds], condition: Condition) -> dict[str, Bounds]:
    """A path's bounds by column, one step further down."""
    name = condition.feature.name
    so_far = bounds[name] if name in bounds else Bounds(condition.feature)
    return bounds | {name: so_far.narrowed(condition)}


def _without(labels: tuple[str, ...], removed: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filterfalse(set(removed).__contains__, labels))


def _label_range(labels: tuple[str, ...]) -> str:
    """Such as `= A`, or `in A to C`."""
    if len(labels) > 1:
        return f"in {labels[0]} to {labels[-1]}"
    return _comparison("=", "in", labels, most=None)


def _comparison(for_one: str, for_many: str, labels: tuple[str, ...], most: int | None) -> str:
    """Such as `= red`, or `in {red, green, 3 more}`."""
    if len(labels) == 1:
        return f"{for_one} {labels[0]}"
    shown = labels[:most]
    if "," in "".join(shown):
        shown = tuple(f'"{label}"' if "," in label else label for label in shown)
    if len(shown) < len(labels):
        shown += (f"{len(labels) - len(shown)} more",)
    return for_many + " {" + ", ".join(shown) + "}"
