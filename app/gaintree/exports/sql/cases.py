"""A tree as a CASE over the row `x`.

CASEs nest only as deep as every database allows. Below that, each leaf is one WHEN with its merged
bounds, so a tree of any depth can be written. A row that would be blended matches no WHEN.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.conditions import Bounds, narrowed
from gaintree.exports.matching import spellings
from gaintree.exports.runnable import RunnableTree
from gaintree.exports.sql.cells import time_threshold
from gaintree.exports.sql.syntax import Syntax, chained

# SQL Server allows 10. SQLite's parser holds 100 symbols, some of them an ensemble's subqueries.
NESTED_LEVELS = 7
NESTED_LEVELS_IN_ENSEMBLES = 4


class Case(NamedTuple):
    """A CASE whose results are left open, since an ensemble needs it once for each output."""

    pieces: list[str | int]  # text, and the nodes whose results go between it

    @property
    def ends(self) -> list[int]:
        """The nodes at which a row can end."""
        return [piece for piece in self.pieces if isinstance(piece, int)]

    def with_results(self, result: Callable[[int], str]) -> str:
        return "".join(piece if isinstance(piece, str) else result(piece) for piece in self.pieces)


class _When(NamedTuple):
    node: int  # the same as `parent` for the rows that stop at that split
    parent: int
    bounds: dict[str, Bounds]  # all that the path asks since the innermost CASE began


class CaseBuilder:
    def __init__(self, features: list[Feature], syntax: Syntax, nested_levels: int) -> None:
        self._features = {feature.name: feature for feature in features}
        self._syntax = syntax
        self._nested_levels = nested_levels
        self._spelling_list = cache(self._write_spelling_list)

    def of(self, tree: RunnableTree) -> Case:
        if len(tree.splits) == 1:
            return Case([0])
        return Case(["CASE\n", *self._body(tree), "  END"])

    def _body(self, tree: RunnableTree) -> Iterator[str | int]:
        depths, is_split = tree.splits.depths.tolist(), tree.splits.is_split.tolist()
        # A stack of the branches to be written, with the ENDs of the CASEs that hold them.
        pending: list[_When | str] = [*_whens_last_first(tree, 0, {})]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                yield item
                continue
            node, parent, bounds = item
            is_end = node == parent or not is_split[node]
            if not is_end and depths[parent] >= self._nested_levels:
                pending += _whens_last_first(tree, node, bounds)
                continue
            indent = "    " + "  " * min(depths[parent], self._nested_levels)
            tests = chained(" AND ", [self._test(each) for each in bounds.values()])
            yield f"{indent}WHEN {tests} THEN "
            if is_end:
                yield node
                yield "\n"
            else:
                yield "CASE\n"
                pending.append(f"{indent}END\n")
                pending += _whens_last_first(tree, node, {})

    def _test(self, bounds: Bounds) -> str:
        feature = bounds.feature
        column = f"x.{self._syntax.tidied_name(feature.name)}"
        if not bounds.takes_known:
            return f"{column} IS NULL"
        tests = []
        if math.isfinite(bounds.above):
            tests.append(f"{column} > {self._threshold(feature, bounds.above)}")
        if math.isfinite(bounds.up_to):
            tests.append(f"{column} <= {self._threshold(feature, bounds.up_to)}")
        if bounds.allowed is not None:
            texts = self._spelling_list(feature.name, bounds.allowed) or "NULL"  # IN () is an error
            tests.append(f"{column} IN ({texts})")
        elif bounds.excluded:
            tests.append(f"{column} NOT IN ({self._spelling_list(feature.name, bounds.excluded)})")
        if_known = " AND ".join(tests) if tests else f"{column} IS NOT NULL"
        return f"({if_known} OR {column} IS NULL)" if bounds.takes_unknown else if_known

    def _threshold(self, feature: Feature, value: float) -> str:
        if feature.type == "date":
            return self._syntax.text(feature.show(value))
        if feature.type == "time":
            return self._syntax.number(time_threshold(value))
        return self._syntax.number(value)

    def _write_spelling_list(self, name: str, labels: tuple[str, ...]) -> str:
        texts = (text for label in labels for text in spellings(self._features[name], label))
        return ", ".join(map(self._syntax.text, texts))


def _whens_last_first(tree: RunnableTree, parent: int, bounds: dict[str, Bounds]) -> list[_When]:
    return [
        _When(node, parent, narrowed(bounds, condition))
        for node, condition in reversed(tree.branches(parent).items())
    ]
