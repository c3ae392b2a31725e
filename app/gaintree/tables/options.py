"""What the caller says about a file, and what the operator allows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from gaintree.domain.schema.schema import Names
from gaintree.domain.schema.text import tidy
from gaintree.errors import InvalidInputError, TooLargeError
from gaintree.types.base import Task


@dataclass(frozen=True)
class ReadOptions:
    """What the caller says about a file. None leaves a matter to be found out."""

    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip: int | None = None
    sheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = ()  # in every column
    missing_by_column: Mapping[str, Sequence[str]] = field(default_factory=dict)
    case_sensitive: bool | None = None
    expected_columns: tuple[str, ...] = ()  # a model's, which help to find the header

    @property
    def blanks(self) -> tuple[str, ...]:
        """`missing`, as cells are compared with it."""
        return tuple(tidy(text).lower() for text in self.missing)

    def blanks_of(self, column: str) -> tuple[str, ...]:
        """The same, with those that are listed for this column alone."""
        own = self.missing_by_column.get(column, ())
        return (*self.blanks, *(tidy(text).lower() for text in own))

    def for_columns(self, names: Sequence[str], optional: Sequence[str] = ()) -> "ReadOptions":
        """The options, with each column in `missing` spelled as it is in `names`.

        One that is neither among those nor `optional` is refused.
        """
        if not self.missing_by_column:
            return self
        present, absent = Names(list(names)), Names(list(optional))
        by_column: dict[str, list[str]] = {}
        for name, texts in self.missing_by_column.items():
            if present.find(name) is not None or absent.find(name) is None:
                by_column.setdefault(names[present.named_in("missing", name)], []).extend(texts)
        return replace(self, missing_by_column=by_column)


@dataclass(frozen=True)
class ColumnOptions:
    """What the caller says about the columns of a training table."""

    target: str | None = None
    task: Task | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    # By column: its values in order, or None for their natural order.
    ordered: Mapping[str, Sequence[str] | None] = field(default_factory=dict)
    numeric: Sequence[str] = ()
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    increasing: Sequence[str] = ()
    decreasing: Sequence[str] = ()


@dataclass(frozen=True)
class Limits:
    max_bytes: int
    max_rows: int
    max_columns: int
    max_cells: int
    max_classes: int

    def check_bytes(self, size: int, what: str = "The file unpacks to") -> None:
        if size > self.max_bytes:
            raise TooLargeError(
                f"{what} more than the limit of {self.max_bytes:,} bytes (GAINTREE_MAX_BYTES). "
                "Send fewer rows or columns."
            )

    def check_shape(self, rows: int, columns: int) -> None:
        for count, limit, what in (
            (columns, self.max_columns, "columns"),
            (rows, self.max_rows, "rows"),
            (rows * columns, self.max_cells, "cells"),
        ):
            if count > limit:
                raise TooLargeError(
                    f"The table has {count:,} {what}, more than the limit of {limit:,} "
                    f"(GAINTREE_MAX_{what.upper()})."
                )

    def check_classes(self, count: int, column: str) -> None:
        if count > self.max_classes:
            raise InvalidInputError(
                f"The target {column} has {count:,} classes, more than the limit of "
                f"{self.max_classes:,} (GAINTREE_MAX_CLASSES). Check that target names the right "
                "column, or for a number set task=regression."
            )
