"""What each database calls things, and its limits."""

import math
from dataclasses import dataclass
from typing import Literal

Dialect = Literal["sqlite", "postgresql", "mysql", "mssql"]

TRIMMED = " \t\n\r\xa0"  # what every `trimmed` below cuts off

# COALESCE turns a domain into the type that it is made of.
_POSTGRES_TYPE = "CAST(PG_TYPEOF(COALESCE({0}, NULL)) AS TEXT)"
# Only a moment's text depends on the session's time zone, so the moment is taken in UTC.
_POSTGRES_TIMESTAMP = (
    f"CASE WHEN {_POSTGRES_TYPE} = 'timestamp with time zone' "
    "THEN CAST({0} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' ELSE CAST({0} AS TIMESTAMP) END"
)


@dataclass(frozen=True, kw_only=True)
class DialectTraits:
    """In each text, `{}` stands for an expression or a subquery."""

    trimmed: str  # any cell as text
    exact: str  # makes a text compare by its characters, whatever the column's collation
    is_text: str  # whether a number or a date is stored in a form that must be checked
    is_boolean: str | None = None  # of a column's type, where booleans are not numbers
    has_nul: str | None  # whether a cell holds that character; None if none can
    to_double: str
    cell_to_double: str | None = None  # if a column needs more than that
    to_date: str
    to_timestamp: str  # in whole seconds
    bad_date_is_null: bool  # and not an error
    rounded: str = "ROUND({})"
    fence: str  # ends a subquery whose columns must not be worked out again for each use
    lateral_join: str  # of a subquery `s` of at most one row, which reads the row `t`
    name_quotes: tuple[str, str] = ('"', '"')
    longest_name: float
    most_columns: int


TRAITS: dict[Dialect, DialectTraits] = {
    "sqlite": DialectTraits(
        trimmed="TRIM(CAST({} AS TEXT), CHAR(32, 9, 10, 13, 160))",
        exact="{} COLLATE BINARY",
        is_text="TYPEOF({}) = 'text'",
        has_nul="INSTR({}, CHAR(0)) > 0",
        to_double="CAST({} AS REAL)",
        to_date="DATE({})",
        to_timestamp="DATETIME({})",
        bad_date_is_null=True,
        fence=" LIMIT 1 OFFSET 0",
        # It has no LATERAL, but a function may read the row.
        lateral_join="LEFT JOIN JSON_EACH(({})) AS s",
        longest_name=math.inf,
        most_columns=2000,
    ),
    "postgresql": DialectTraits(
        trimmed="BTRIM(CAST({} AS TEXT), E' \\t\\n\\r\\u00a0')",
        exact="{}",
        is_text=f"{_POSTGRES_TYPE} ~ '^(text|character)'",
        is_boolean=f"{_POSTGRES_TYPE} = 'boolean'",
        has_nul=None,
        to_double="CAST({} AS DOUBLE PRECISION)",
        # A 32-bit float is the decimal that it prints as, which is what a copy of the table holds.
        cell_to_double=f"CASE WHEN {_POSTGRES_TYPE} = 'real' "
        "THEN CAST(CAST({0} AS TEXT) AS DOUBLE PRECISION) ELSE CAST({0} AS DOUBLE PRECISION) END",
        to_date=f"CAST({_POSTGRES_TIMESTAMP} AS DATE)",
        to_timestamp=f"DATE_TRUNC('second', {_POSTGRES_TIMESTAMP})",
        bad_date_is_null=False,
        fence=" OFFSET 0",
        lateral_join="LEFT JOIN LATERAL ({}) AS s ON TRUE",
        longest_name=63,
        most_columns=1600,
    ),
    "mysql": DialectTraits(
        # 49824 is a no-break space in UTF-8.
        trimmed="REGEXP_REPLACE(CONVERT({} USING utf8mb4), "
        "REPLACE(_utf8mb4'^[_]+|[_]+$', '_', CHAR(32, 9, 10, 13, 49824 USING utf8mb4)), '')",
        exact="{} COLLATE utf8mb4_bin",
        is_text="CHARSET({}) <> 'binary'",
        has_nul="INSTR(CAST(CONVERT({} USING utf8mb4) AS BINARY), X'00') > 0",
        to_double="CAST({} AS DOUBLE)",
        # A cast rounds a fraction of a second, where the engine drops it.
        to_date="CAST(REGEXP_REPLACE({}, '[.][0-9]+', '') AS DATE)",
        to_timestamp="CAST(REGEXP_REPLACE({}, '[.][0-9]+', '') AS DATETIME)",
        bad_date_is_null=True,
        fence=" LIMIT 1",
        lateral_join="LEFT JOIN LATERAL ({}) AS s ON TRUE",
        name_quotes=("`", "`"),
        longest_name=255,
        most_columns=1000,
    ),
    "mssql": DialectTraits(
        trimmed="TRIM(NCHAR(32) + NCHAR(9) + NCHAR(10) + NCHAR(13) + NCHAR(160) "
        "FROM CAST({} AS NVARCHAR(4000)))",
        exact="{} COLLATE Latin1_General_100_BIN2",
        # It has no such test for every type, and its casts refuse what they cannot read.
        is_text="0 = 1",
        has_nul="CHARINDEX(NCHAR(0), CAST({} AS NVARCHAR(4000)) "
        "COLLATE Latin1_General_100_BIN2) > 0",
        to_double="CAST({} AS FLOAT)",
        to_date="CAST({} AS DATE)",
        to_timestamp="CAST(CONVERT(CHAR(19), CAST({} AS DATETIME2), 121) AS DATETIME2(0))",
        bad_date_is_null=False,
        rounded="ROUND({}, 0)",
        fence="",
        lateral_join="OUTER APPLY ({}) AS s",
        name_quotes=("[", "]"),
        longest_name=128,
        most_columns=1000,
    ),
}
