"""The one description of a tree's conditions, for explanations and every export."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gaintree.domain.kernels.layout import CATEGORY_SET, EACH_CATEGORY, THRESHOLD
from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Json


class Condition(NamedTuple):
    """The branch that leads to a node."""

    feature: Feature
    op: str  # =, in, not in, <=, >, is known, is unknown
    threshold: float = 0.0
    labels: tuple[str, ...] = ()
    unknown: float = 0.0  # the share of an unknown value that takes this branch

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
        }

    def text(self, most_labels: int | None = None, say_unknown: bool = True) -> str:
        return Bounds(self.feature).narrowed(self).text(most_labels, say_unknown)


def condition_of(tree: Tree, features: Sequence[Feature], node: int) -> Condition:
    """The condition of any node but the root."""
    parent = int(tree.parents[node])
    feature, kind = features[tree.column[parent]], tree.kind[parent]
    branch, unknown = node - int(tree.first_child[parent]), float(tree.unknown[node])
    if kind == THRESHOLD:
        return Condition(feature, ("<=", ">")[branch], float(tree.threshold[parent]), (), unknown)
    if kind == EACH_CATEGORY:
        label = feature.categories[tree.categories_of(parent)[branch]]
        return Condition(feature, "=", 0.0, (label,), unknown)
    if kind == CATEGORY_SET:
        labels = tuple(feature.categories[code] for code in tree.categories_of(parent).tolist())
        return Condition(feature, ("in", "not in")[branch], 0.0, labels, unknown)
    return Condition(feature, ("is known", "is unknown")[branch], 0.0, (), unknown)


class Bounds(NamedTuple):
    """All that a path asks of one column."""

    feature: Feature
    above: float = -math.inf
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

    def among_seen(self) -> "Bounds":
        """For a value that training saw, "not female" may be said more plainly as "male"."""
        categories, gone = self.feature.categories, set(self.excluded)
        if self.allowed is not None or not 0 < len(categories) <= 2 * len(gone):
            return self
        return self._replace(allowed=tuple(label for label in categories if label not in gone))

    def text(self, most_labels: int | None = None, say_unknown: bool = True) -> str:
        name, show = self.feature.name, self.feature.show
        if not self.takes_known:
            return f"{name} is unknown"
        if self.allowed is not None:
            text = f"{name} {_labels('=', 'in', self.allowed, most_labels)}"
        elif self.excluded:
            text = f"{name} {_labels('!=', 'not in', self.excluded, most_labels)}"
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


def _labels(for_one: str, for_many: str, labels: tuple[str, ...], most: int | None) -> str:
    if len(labels) == 1:
        return f"{for_one} {labels[0]}"
    shown = [f'"{label}"' if "," in label else label for label in labels[:most]]
    rest = [f"{len(labels) - len(shown)} more"] if len(shown) < len(labels) else []
    return f"{for_many} {{{', '.join(shown + rest)}}}"
