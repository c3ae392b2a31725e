"""The tree as one SELECT.

An inner row tidies each tested column once, and a CASE over it gives the prediction. CASEs nest
only as deep as every database allows. Below that, each leaf is one WHEN with its merged bounds, so
a tree of any depth can be written.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Literal

from gaintree.domain.kernels.layout import EACH_CATEGORY
from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.text import number_text
from gaintree.domain.trees.conditions import Bounds, Condition, narrowed
from gaintree.errors import InvalidInputError
from gaintree.exports.matching import blank_spellings, check_exportable, keeps_case, spellings

Dialect = Literal["sqlite", "postgresql", "mysql", "mssql"]

NESTED_LEVELS = 7  # SQL Server allows 10
MOST_LEAVES = 200_000


@dataclass(frozen=True)
class _Templates:
    text: str
    exact: str  # makes a text compare by its characters, whatever the column's collation
    number: str
    date: str
    time: str
    quotes: tuple[str, str] = ('"', '"')  # around a name


_TEMPLATES = {
    "sqlite": _Templates(
        "TRIM(CAST({} AS TEXT), CHAR(32, 9, 10, 13, 160))",
        "{} COLLATE BINARY",
        "CAST({} AS REAL)",
        "DATE({})",
        "DATETIME({})",
    ),
    "postgresql": _Templates(
        "BTRIM(CAST({} AS TEXT), E' \\t\\n\\r\\u00a0')",
        "{}",
        "CAST({} AS DOUBLE PRECISION)",
        "CAST({} AS DATE)",
        "DATE_TRUNC('second', CAST({} AS TIMESTAMP))",
    ),
    "mysql": _Templates(
        "REGEXP_REPLACE(CONVERT({} USING utf8mb4), '^[[:space:]]+|[[:space:]]+$', '')",
        "{} COLLATE utf8mb4_bin",
        "CAST({} AS DOUBLE)",
        # A cast rounds a fraction of a second, where the engine drops it.
        "CAST(REGEXP_REPLACE({}, '[.][0-9]+', '') AS DATE)",
        "CAST(REGEXP_REPLACE({}, '[.][0-9]+', '') AS DATETIME)",
        ("`", "`"),
    ),
    "mssql": _Templates(
        "TRIM(NCHAR(32) + NCHAR(9) + NCHAR(10) + NCHAR(13) + NCHAR(160) "
        "FROM CAST({} AS NVARCHAR(4000)))",
        "{} COLLATE Latin1_General_100_BIN2",
        "CAST({} AS FLOAT)",
        "CAST({} AS DATE)",
        "CAST(CONVERT(CHAR(19), CAST({} AS DATETIME2), 121) AS DATETIME2(0))",
        ("[", "]"),
    ),
}


def as_sql(model: Model, dialect: Dialect = "sqlite", table: str = "data") -> str:
    if model.tree.leaves > MOST_LEAVES:
        raise InvalidInputError(
            f"The tree has more leaves than the {MOST_LEAVES:,} that the sql export can hold. "
            "Train it with pruning or max_leaves."
        )
    return _Query(model, dialect).select(table)


class _Query:
    def __init__(self, model: Model, dialect: Dialect) -> None:
        self.model, self.dialect = model, dialect
        self.templates = _TEMPLATES[dialect]
        self.text, self.number = cache(self._text), cache(self._number)
        self.labels = cache(self._labels)
        self.folded = _folded_names(model) if dialect == "postgresql" else {}

    def select(self, table: str) -> str:
        source = ".".join(self.name(part) for part in table.split("."))
        if not self.model.required:
            return f"SELECT t.*, {self.answer(0)} AS prediction\nFROM {source} AS t;\n"
        features = [self.model.features[column] for column in self.model.required]
        check_exportable(features, "sql")
        tidied = ",\n".join(f"    {self.tidied(f)} AS {self.name(f.name)}" for f in features)
        return (
            f"SELECT t.*, (\n  SELECT CASE\n{''.join(self.cases())}  END\n"
            f"  FROM {self.inner_row(tidied)} AS x\n) AS prediction\nFROM {source} AS t;\n"
        )

    def inner_row(self, tidied: str) -> str:
        """PostgreSQL stores a name that was not quoted in lower case, so either may be there.

        A bare name is looked for in the nearest FROM first, and then further out. So it finds the
        table's column of that name, or else the one in lower case, or else an error.
        """
        if not self.folded:
            return f"(SELECT\n{tidied}\n  )"
        absent, lowered = [], []
        for name, folded in self.folded.items():
            # CONCAT is not worked out in advance, so the cast fails only if it is used.
            message = f"CONCAT({self.text(f'the column {name} does not exist')})"
            absent.append(f"    CAST(CAST({message} AS INTEGER) AS TEXT) AS {self.name(folded)}")
            lowered.append(f"    {self.name(folded)} AS {self.name(name)}")
        columns = [",\n".join(absent), ",\n".join(lowered)]
        return (
            f"(SELECT\n{columns[0]}\n  ) AS absent, "
            f"LATERAL (SELECT\n{columns[1]}\n  FROM (SELECT t.*) AS r) AS lowered, "
            f"LATERAL (SELECT\n{tidied}\n  FROM (SELECT t.*) AS r)"
        )

    def cases(self) -> Iterator[str]:
        """The lines inside the outer CASE. A row that no WHEN takes would be blended: NULL."""
        tree = self.model.tree
        pending: list[str | tuple[int | None, int, dict[str, Bounds]]] = [*self.branches(0, {})]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                yield item
                continue
            child, parent, bounds = item
            depth = int(tree.depths[parent])
            if child is not None and tree.splits[child] and depth >= NESTED_LEVELS:
                pending += self.branches(child, bounds)
                continue
            indent = "  " * (min(depth, NESTED_LEVELS) + 2)
            when = f"{indent}WHEN {' AND '.join(map(self.test, bounds.values()))} THEN"
            if child is not None and tree.splits[child]:
                yield f"{when} CASE\n"
                pending += [f"{indent}END\n", *self.branches(child, {})]
            else:
                yield f"{when} {self.answer(parent if child is None else child)}\n"

    def branches(
        self, node: int, bounds: dict[str, Bounds]
    ) -> list[tuple[int | None, int, dict[str, Bounds]]]:
        """Last first. A category with no branch is a child of None, and gets the node's answer."""
        tree = self.model.tree
        found: list[tuple[int | None, Condition]] = [
            (child, self.model.condition(child)) for child in tree.children_of(node)
        ]
        if tree.kind[node] == EACH_CATEGORY:
            labels = tuple(condition.labels[0] for _, condition in found)
            found.append((None, Condition(found[0][1].feature, "not in", labels=labels)))
        return [(child, node, narrowed(bounds, condition)) for child, condition in found[::-1]]

    def tidied(self, feature: Feature) -> str:
        """A column as the tree compares it, NULL if unknown."""
        templates, name = self.templates, self.name(feature.name)
        column = name if feature.name in self.folded else f"t.{name}"
        text = templates.text.format(column)
        if feature.type == "numeric":
            value = templates.number.format(column)
            if codes := ", ".join(map(self.number, feature.blank_numbers)):
                value = f"CASE WHEN {value} NOT IN ({codes}) THEN {value} END"
        elif feature.type == "date":
            value = (templates.time if feature.has_time else templates.date).format(column)
        else:
            value = templates.exact.format(text if keeps_case(feature) else f"LOWER({text})")
        blanks = ", ".join(map(self.text, blank_spellings(feature)))
        lowered = templates.exact.format(f"LOWER({text})")
        return f"CASE WHEN {lowered} NOT IN ({blanks}) THEN {value} END"

    def answer(self, node: int) -> str:
        answer = self.model.answer(node)
        if isinstance(answer, str):
            return self.text(answer)
        number = self.number(answer)
        # PostgreSQL would make a decimal of the result, and SQLite a whole number.
        is_float = self.dialect != "postgresql" and not number.lstrip("-").isdecimal()
        return number if is_float else self.templates.number.format(number)

    def name(self, name: str) -> str:
        opening, closing = self.templates.quotes
        return f"{opening}{_writable(name).replace(closing, closing * 2)}{closing}"

    def test(self, bounds: Bounds) -> str:
        feature = bounds.feature
        column = f"x.{self.name(feature.name)}"
        if not bounds.takes_known:
            return f"{column} IS NULL"
        tests = [
            f"{column} {op} {self.threshold(feature, bound)}"
            for op, bound in ((">", bounds.above), ("<=", bounds.up_to))
            if math.isfinite(bound)
        ]
        if bounds.allowed is not None:
            tests.append(f"{column} IN ({self.labels(feature.name, bounds.allowed) or 'NULL'})")
        elif bounds.excluded:
            tests.append(f"{column} NOT IN ({self.labels(feature.name, bounds.excluded)})")
        known = " AND ".join(tests) or f"{column} IS NOT NULL"
        return f"({known} OR {column} IS NULL)" if bounds.takes_unknown else known

    def threshold(self, feature: Feature, value: float) -> str:
        return self.text(feature.show(value)) if feature.type == "date" else self.number(value)

    def _labels(self, name: str, labels: tuple[str, ...]) -> str:
        feature = next(feature for feature in self.model.features if feature.name == name)
        return ", ".join(self.text(text) for label in labels for text in spellings(feature, label))

    def _text(self, text: str) -> str:
        text = _writable(text).replace("'", "''")
        if "\\" in text and self.dialect == "mysql":  # whatever NO_BACKSLASH_ESCAPES is
            return "CONCAT('" + text.replace("\\", "', CHAR(92 USING ascii), '") + "')"
        if "\\" in text and self.dialect == "postgresql":  # whatever standard_conforming_strings is
            return "E'" + text.replace("\\", "\\\\") + "'"
        return f"N'{text}'" if self.dialect == "mssql" else f"'{text}'"

    def _number(self, number: float) -> str:
        text = number_text(number)
        if self.dialect in ("mysql", "mssql"):  # an exponent makes it a float, not a decimal
            return text if "e" in text else f"{text}e0"
        is_doubtful = self.dialect == "sqlite" and not _is_safe_decimal(text, number)
        return _in_powers_of_two(number) if is_doubtful else text


def _folded_names(model: Model) -> dict[str, str]:
    """The tested columns whose names have capitals, and no twin, with A to Z lowered."""
    folded = {name: name.encode().lower().decode() for name in (*model.columns, model.target.name)}
    counts = Counter(folded.values())
    tested = (model.features[column].name for column in model.required)
    return {n: folded[n] for n in tested if folded[n] != n and counts[folded[n]] == 1}


def _is_safe_decimal(text: str, number: float) -> bool:
    """SQLite rounds twice, which can miss if the decimal is nearly halfway between two floats."""
    error = abs(Fraction(text) - Fraction(number)) / Fraction(math.ulp(math.nextafter(number, 0)))
    return error < 0.499 and abs(int(Decimal(text).as_tuple().exponent)) <= 22


def _in_powers_of_two(number: float) -> str:
    """Whole numbers, which every version of SQLite reads exactly."""
    fraction, exponent = math.frexp(number)
    whole, rest = divmod(abs(exponent - 53), 60)
    factors = "".join(f" {'*' if exponent > 53 else '/'} {2**n}" for n in [60] * whole + [rest])
    return f"({int(fraction * 2**53)} * 1.0{factors})"


def _writable(text: str) -> str:
    if "\0" in text:
        raise InvalidInputError(f"SQL cannot hold the NUL character in {quote(text)}.")
    return text
