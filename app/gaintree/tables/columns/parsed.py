"""A column's distinct texts, parsed as numbers, dates or times when that is first asked for."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.schema.dates import YEAR_FIRST, ParsedDate, read_date
from gaintree.domain.schema.numbers import POINT, ParsedNumber, are_scaled, read_number, read_scaled
from gaintree.domain.schema.text import UNKNOWN, UNKNOWN_AMONG_NUMBERS, tidy
from gaintree.domain.schema.times import are_times, read_time_or_amount
from gaintree.domain.types import Flags
from gaintree.errors import InvalidInputError
from gaintree.tables.options import ReadOptions
from gaintree.tables.parsing.loading import reload_as_texts
from gaintree.tables.table import Column, Table

_SAMPLED_TEXTS = 200


class ParsedColumn:
    """Its lists and arrays have an item for each of the column's distinct texts."""

    def __init__(self, table: Table, column: Column, options: ReadOptions) -> None:
        self.table = table
        self.column = column
        self.options = options
        self.blanks = options.blanks_of(column.name)
        self.note: str | None = None  # on its type, for the caller

    @classmethod
    def of(cls, table: Table, column: Column, options: ReadOptions) -> "ParsedColumn":
        """The column is read again as texts if its other cells cast doubt on its plain numbers."""
        parsed = cls(table, column, options)
        is_mixed = column.plain_count and len(column.texts) and not column.holds_timestamps
        if is_mixed and (parsed._has_other_decimal() or parsed._has_mostly_units()):
            return parsed.reread_as_texts()
        if parsed.were_blanks_converted(parsed.blanks):
            return parsed.reread_as_texts()
        return parsed

    def were_blanks_converted(self, blanks: tuple[str, ...]) -> bool:
        """Whether Polars may have taken one of these texts, such as 1900-01-01, for a real date."""
        was_read_as_dates = self.column.holds_timestamps or self.column.times_of_day is not None
        return was_read_as_dates and any(map(read_date, map(str.upper, blanks)))

    def reread_as_texts(self) -> "ParsedColumn":
        column = reload_as_texts(self.table.source, self.column)
        again = ParsedColumn(self.table, column, self.options)
        again.note = self.note
        return again

    @cached_property
    def texts(self) -> list[str]:
        return [tidy(text) for text in self.column.raw_texts]

    @cached_property
    def is_blank(self) -> Flags:
        blanks = self.blanks
        return np.array([text in UNKNOWN or text.lower() in blanks for text in self.texts], bool)

    @cached_property
    def is_blank_among_numbers(self) -> Flags:
        is_marker = [text.lower() in UNKNOWN_AMONG_NUMBERS for text in self.texts]
        return np.array(is_marker, np.bool_) | self.is_blank

    @cached_property
    def numbers(self) -> list[ParsedNumber | None]:
        return list(map(read_scaled if self.is_scaled else read_number, self.texts))

    @cached_property
    def is_scaled(self) -> bool:
        """Whether the letters after its numbers are multipliers, as in 130K."""
        texts = self.column.texts
        if not (len(texts) and texts.str.contains("[0-9][kKmMbBT]").any()):
            return False
        if not are_scaled(self.texts):
            return False
        return not any(number and number.has_word for number in map(read_scaled, self.texts))

    @cached_property
    def times(self) -> list[float | None]:
        return list(map(read_time_or_amount, self.texts))

    @cached_property
    def dates(self) -> list[ParsedDate | None]:
        year_first = self.options.date_order == YEAR_FIRST
        return [read_date(text, year_first) for text in self.texts]

    @cached_property
    def may_hold_numbers(self) -> bool:
        if self.column.plain_count:
            return not self.column.holds_timestamps
        return self._many_cells_parse(read_scaled)

    @cached_property
    def may_hold_dates(self) -> bool:
        if self.column.plain_count:
            return self.column.holds_timestamps
        year_first = self.options.date_order == YEAR_FIRST
        return self._many_cells_parse(lambda text: read_date(text, year_first))

    @cached_property
    def may_hold_times(self) -> bool:
        if self.column.plain_count:
            return False
        many_parse = self._many_cells_parse(lambda text: read_time_or_amount(text) is not None)
        return many_parse and are_times(self.texts)

    @cached_property
    def proved_decimals(self) -> set[str]:
        """Each decimal mark with which alone some cell can be read."""
        proved = {number.proved_decimal for number in self.numbers if number}
        return {decimal for decimal in (*proved, self.column.decimal) if decimal}

    @cached_property
    def proved_date_orders(self) -> set[str]:
        """Each order of day and month in which alone some cell can be read."""
        return {date.proved_order for date in self.dates if date and date.proved_order}

    def error_at_first(self, is_faulty: Flags, complaint: str) -> InvalidInputError:
        """An error about the first cell in the file that has one of the faulty texts."""
        source, column = self.table.source, self.column
        code = column.first_code(is_faulty)
        row = column.first_row_with(code)
        text = self.texts[code]
        if column.times_of_day is not None:  # the text has lost its time of day
            text = source.frame.select(column.key).slice(row, 1).collect().item()
        return InvalidInputError(
            f"In {source.locate(row)}, column {quote(column.name)}, the cell "
            f"{quote(text)} {complaint}"
        )

    def _has_other_decimal(self) -> bool:
        """Whether later cells show that the plain numbers were read with the wrong decimal mark."""
        if self.options.decimal:
            return False
        assumed = self.column.decimal
        if not assumed and self.table.source.point_is_usual:
            assumed = POINT
        return assumed is not None and bool(self.proved_decimals - {assumed})

    def _has_mostly_units(self) -> bool:
        """Among cells such as 12% or 3 kg, it is the bare numbers that need a closer look."""
        has_unit = np.array([bool(number and not number.is_amount) for number in self.numbers])
        return bool(self.column.counts[has_unit].sum() >= self.column.plain_count)

    def _many_cells_parse(self, parse: Callable[[str], object]) -> bool:
        """Whether over a quarter of the cells that are not blank do.

        It is judged by the commonest texts and every so many of the rest, so that a column of
        words is not parsed in full.
        """
        if len(self.column.texts) <= _SAMPLED_TEXTS and not any(map(parse, self.texts)):
            return False
        counts = self.column.counts
        by_count = np.argsort(-counts, kind="stable")
        commonest = by_count[:_SAMPLED_TEXTS]
        step = len(by_count) // _SAMPLED_TEXTS + 1
        sampled = np.union1d(commonest, by_count[::step])
        cells_represented = counts[sampled] * np.where(np.isin(sampled, commonest), 1, step)

        blanks = {*UNKNOWN, *UNKNOWN_AMONG_NUMBERS, *self.blanks}
        parsing = failing = 0
        texts = map(tidy, self.column.texts.gather(sampled))
        for text, cells in zip(texts, cells_represented.tolist(), strict=True):
            if parse(text):
                parsing += cells
            elif text.lower() not in blanks:
                failing += cells
        return 3 * parsing > failing
