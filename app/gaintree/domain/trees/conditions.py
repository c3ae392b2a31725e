"""The one description of a tree's conditions, for explanations and every export."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from gaintree.domain.kernels.layout import CATEGORY_SET, EACH_CATEGORY, THRESHOLD
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Floats, Json

MOST_LABELS_SHOWN = 30
FEW_LABELS = 3  # so many are named outright, even if the others are fewer


class Condition(NamedTuple):
    """The branch that leads to a node."""

    feature: Feature
    op: str  # =, in, not in, <=, >, is known, is unknown
    threshold: float = 0.0
    labels: tuple[str, ...] = ()
    unknown: float = 0.0  # the share of an unknown value that takes this branch
    among: tuple[str, ...] | None = None  # the training categories that reach its parent, if fewer

    @property
    def value(self) -> str | float | list[str] | None:
        if self.op in ("<=", ">"):
            return self.feature.show(self.threshold)
        if self.op == "=":
            return self.labels[0]
        return list(self.labels) or None

    def as_json(self) -> Json:
        unknown = round(self.unknown, 6)
        return {
            "feature": self.feature.name,
            "op": self.op,
            "value": self.value,
            "unknown": unknown,
            "text": self.text(MOST_LABELS_SHOWN, say_unknown=False),
        }

    def text(self, most_labels: int | None = None, say_unknown: bool = True) -> str:
        bounds = Bounds(self.feature).narrowed(self)
        return bounds.plainly(self.among).text(most_labels, say_unknown)


def condition_of(
    splits: Splits, unknown_shares: Floats, features: Sequence[Feature], node: int
) -> Condition:
    """The condition of any node but the root."""
    parent = int(splits.parents[node])
    feature, kind = features[splits.column[parent]], splits.kind[parent]
    branch, unknown = node - int(splits.first_child[parent]), float(unknown_shares[node])
    if kind == THRESHOLD:
        op = "<=" if branch == 0 else ">"
        return Condition(feature, op, float(splits.threshold[parent]), unknown=unknown)
    if kind == EACH_CATEGORY:
        label = feature.categories[splits.categories_of(parent)[branch]]
        return Condition(feature, "=", labels=(label,), unknown=unknown)
    if kind == CATEGORY_SET:
        labels = tuple(feature.categories[code] for code in splits.categories_of(parent).tolist())
        op, among = "in" if branch == 0 else "not in", _among(splits, feature, parent)
        return Condition(feature, op, labels=labels, unknown=unknown, among=among)
    return Condition(feature, "is known" if branch == 0 else "is unknown", unknown=unknown)


def _among(splits: Splits, feature: Feature, node: int) -> tuple[str, ...] | None:
    """The categories that a node's ancestors let through to it, for a column of few."""
    if len(feature.categories) > MOST_LABELS_SHOWN:
        return None
    codes = set(range(len(feature.categories)))
    for above, child in pairwise(splits.path_to(node)):
        if splits.column[above] == splits.column[node] and splits.kind[above] == CATEGORY_SET:
            listed = set(splits.categories_of(above).tolist())
            codes = codes & listed if child == splits.first_child[above] else codes - listed
    return tuple(feature.categories[code] for code in sorted(codes))


class Bounds(NamedTuple):
    """All that a path asks of one column."""

    feature: Feature
    above: float = -math.inf  # or, in a flag that is said plainly, the same as `up_to`
    up_to: float = math.inf
    allowed: tuple[str, ...] | None = None
    excluded: tuple[str, ...] = ()
    takes_known: bool = True
    takes_unknown: bool = True

    def narrowed(self, condition: Condition) -> "Bounds":
        feature, above, up_to, allowed, excluded, takes_known, takes_unknown = self
        match condition.op:
            case "<=":
                up_to = min(up_to, condition.threshold)
            case ">":
                above = max(above, condition.threshold)
            case "=" | "in" if allowed is None and not excluded:
                allowed = condition.labels
            case "=" | "in":
                open_to = set(condition.labels if allowed is None else allowed) - set(excluded)
                allowed = tuple(label for label in condition.labels if label in open_to)
            case "not in" if allowed is not None:
                gone = set(condition.labels)
                allowed = tuple(label for label in allowed if label not in gone)
            case "not in":
                excluded += condition.labels
            case "is unknown":
                takes_known = False
        takes_unknown = takes_unknown and condition.unknown == 1
        return Bounds(feature, above, up_to, allowed, excluded, takes_known, takes_unknown)

    def plainly(self, among: tuple[str, ...] | None = None) -> "Bounds":
        """The same for every value that training saw, as a person would say it: "male" and not
        "not female", and "= 1" and not "> 0.5". It is only for saying, as others may differ."""
        if flag := self.feature.flag:
            inside = [value for value in flag if self.above < value <= self.up_to]
            return self._replace(above=inside[0], up_to=inside[0]) if len(inside) == 1 else self
        seen = among or self.feature.categories
        listed = set(self.allowed or self.excluded)
        if not listed or len(seen) > 2 * len(listed) + FEW_LABELS:
            return self
        lists_allowed = self.allowed is not None
        taken = tuple(label for label in seen if (label in listed) == lists_allowed)
        others = tuple(label for label in seen if (label in listed) != lists_allowed)
        if not taken:
            return self
        most_named = max(FEW_LABELS, len(others)) if lists_allowed else len(others)
        if len(taken) <= most_named or not others:
            return self._replace(allowed=taken, excluded=())
        return self._replace(allowed=None, excluded=others)

    def text(self, most_labels: int | None = None, say_unknown: bool = True) -> str:
        name, show = self.feature.name, self.feature.show
        if not self.takes_known:
            return f"{name} is unknown"
        if self.allowed is not None:
            text = f"{name} {_labels('=', 'in', self.allowed, most_labels)}"
        elif self.excluded:
            text = f"{name} {_labels('!=', 'not in', self.excluded, most_labels)}"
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
        worth_saying = say_unknown and self.takes_unknown and self.feature.missing
        return f"{text} (or unknown)" if worth_saying else text


def narrowed(bounds: dict[str, Bounds], condition: Condition) -> dict[str, Bounds]:
    """A path's bounds by column, one step further down."""
    name = condition.feature.name
    return bounds | {name: (bounds.get(name) or Bounds(condition.feature)).narrowed(condition)}


def bounds_of(path: Iterable[Condition]) -> dict[str, Bounds]:
    return reduce(narrowed, path, {})


def _labels(for_one: str, for_many: str, labels: tuple[str, ...], most: int | None) -> str:
    if len(labels) == 1:
        return f"{for_one} {labels[0]}"
    shown = [f'"{label}"' if "," in label else label for label in labels[:most]]
    if len(shown) < len(labels):
        shown.append(f"{len(labels) - len(shown)} more")
    return f"{for_many} {{{', '.join(shown)}}}"
