"""A tree as a CASE over the row `x`.

CASEs nest only as deep as every database allows. Below that, each leaf is one WHEN with its merged
bounds, so a tree of any depth can be written.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache

from gaintree.domain.schema.features import Feature
from gaintree.domain.trees.conditions import Bounds, narrowed
from gaintree.exports.matching import spellings
from gaintree.exports.parts import Part
from gaintree.exports.sql.cells import time_bound
from gaintree.exports.sql.dialects import Writer, chained

# SQL Server allows 10. SQLite's parser holds 100 symbols, some of them an ensemble's subqueries.
NESTED_LEVELS, NESTED_LEVELS_IN_ENSEMBLES = 7, 4

Branch = tuple[int, int, dict[str, Bounds]]  # a node, its parent, and the path's bounds


class Cases:
    def __init__(self, features: list[Feature], writer: Writer, levels: int) -> None:
        self.writer, self.levels = writer, levels
        self.features = {feature.name: feature for feature in features}
        self.labels = cache(self._labels)

    def of(self, part: Part) -> Callable[[Callable[[int], str]], str]:
        """Writes the CASE, given each node's result. A row that would be blended gets NULL."""
        if not part.splits.is_split[0]:
            return lambda result: result(0)
        pieces = ["CASE\n", *self._pieces(part), "  END"]
        return lambda result: "".join(p if isinstance(p, str) else result(p) for p in pieces)

    def _pieces(self, part: Part) -> Iterator[str | int]:
        """Text, and the nodes whose results go between it."""

        def branches(node: int, bounds: dict[str, Bounds]) -> list[Branch]:
            return [(n, node, narrowed(bounds, test)) for n, test in part.branches(node)[::-1]]

        pending: list[str | Branch] = [*branches(0, {})]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                yield item
                continue
            node, parent, bounds = item
            depth, goes_on = (
                int(part.splits.depths[parent]),
                node != parent and part.splits.is_split[node],
            )
            if goes_on and depth >= self.levels:
                pending += branches(node, bounds)
                continue
            indent = "  " * (min(depth, self.levels) + 2)
            yield f"{indent}WHEN {chained(' AND ', [*map(self._test, bounds.values())])} THEN "
            if goes_on:
                yield "CASE\n"
                pending += [f"{indent}END\n", *branches(node, {})]
            else:
                yield from (node, "\n")

    def _test(self, bounds: Bounds) -> str:
        feature = bounds.feature
        column = f"x.{self.writer.name(feature.name)}"
        if not bounds.takes_known:
            return f"{column} IS NULL"
        tests = [
            f"{column} {op} {self._threshold(feature, bound)}"
            for op, bound in ((">", bounds.above), ("<=", bounds.up_to))
            if math.isfinite(bound)
        ]
        if bounds.allowed is not None:
            tests.append(f"{column} IN ({self.labels(feature.name, bounds.allowed) or 'NULL'})")
        elif bounds.excluded:
            tests.append(f"{column} NOT IN ({self.labels(feature.name, bounds.excluded)})")
        known = " AND ".join(tests) or f"{column} IS NOT NULL"
        return f"({known} OR {column} IS NULL)" if bounds.takes_unknown else known

    def _threshold(self, feature: Feature, value: float) -> str:
        if feature.type == "date":
            return self.writer.text(feature.show(value))
        return self.writer.number(time_bound(value) if feature.type == "time" else value)

    def _labels(self, name: str, labels: tuple[str, ...]) -> str:
        texts = (text for label in labels for text in spellings(self.features[name], label))
        return ", ".join(map(self.writer.text, texts))
