"""What a column's texts would mean as numbers or as dates, and which conventions they prove."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.schema.dates import YEAR_FIRST, ParsedDate, read_date
from gaintree.domain.schema.numbers import POINT, ParsedNumber, are_scaled, read_number, read_scaled
from gaintree.domain.schema.text import UNKNOWN, UNKNOWN_AMONG_NUMBERS, tidy
from gaintree.domain.schema.times import read_time
from gaintree.domain.types import Flags
from gaintree.errors import InvalidInputError
from gaintree.tables.options import ReadOptions
from gaintree.tables.parsing.loading import as_texts
from gaintree.tables.table import Column, Table

_SAMPLE = 200


class Meanings:
    """Lists here run parallel to the column's distinct texts."""

    def __init__(self, table: Table, column: Column, options: ReadOptions) -> None:
        self.table, self.column, self.options = table, column, options
        self.blanks = options.blanks
        self.remark: str | None = None  # for the notes, if the column is used

    @classmethod
    def of(cls, table: Table, column: Column, options: ReadOptions) -> "Meanings":
        found = cls(table, column, options)
        if not column.plain_count or column.holds_times or not len(column.texts):
            return found
        used = options.decimal or column.mark or (POINT if table.source.point_is_usual else None)
        # Later cells may show that the first were read with the wrong mark.
        is_doubtful = used and not options.decimal and found.proved_marks - {used}
        # Among cells such as 12% or 3 kg, it is the bare numbers that need a closer look.
        has_unit = [bool(n and not n.is_amount) for n in found.numbers]
        is_measured = column.counts[np.array(has_unit, np.bool_)].sum() >= column.plain_count
        return found.as_texts() if is_doubtful or is_measured else found

    def as_texts(self) -> "Meanings":
        again = Meanings(self.table, as_texts(self.table.source, self.column), self.options)
        again.remark = self.remark
        return again

    @cached_property
    def texts(self) -> list[str]:
        return [tidy(text) for text in self.column.spellings]

    @cached_property
    def is_blank(self) -> Flags:
        return np.array([t in UNKNOWN or t.lower() in self.blanks for t in self.texts], np.bool_)

    @cached_property
    def is_blank_among_numbers(self) -> Flags:
        signs = np.array([text.lower() in UNKNOWN_AMONG_NUMBERS for text in self.texts], np.bool_)
        return signs | self.is_blank

    @cached_property
    def numbers(self) -> list[ParsedNumber | None]:
        return list(map(read_scaled if self.is_scaled else read_number, self.texts))

    @cached_property
    def is_scaled(self) -> bool:
        texts = self.column.texts
        if not (len(texts) and texts.str.contains("[0-9][kKmMbBT]").any()):
            return False
        words = (read_scaled(text) for text in self.texts)
        return are_scaled(self.texts) and not any(number and number.has_word for number in words)

    @cached_property
    def times(self) -> list[float | None]:
        return list(map(read_time, self.texts))

    @cached_property
    def dates(self) -> list[ParsedDate | None]:
        year_first = self.options.date_order == YEAR_FIRST
        return [read_date(text, year_first) for text in self.texts]

    @cached_property
    def may_hold_numbers(self) -> bool:
        if self.column.plain_count:
            return not self.column.holds_times
        return self._many_are(read_scaled)

    @cached_property
    def may_hold_dates(self) -> bool:
        if self.column.plain_count:
            return self.column.holds_times
        return self._many_are(lambda text: read_date(text, self.options.date_order == YEAR_FIRST))

    @cached_property
    def may_hold_times(self) -> bool:
        return not self.column.plain_count and self._many_are(lambda t: read_time(t) is not None)

    def _many_are(self, read: Callable[[str], object]) -> bool:
        """Judged by the commonest texts and some of the rest, so that words are not all parsed."""
        if len(self.column.texts) <= _SAMPLE and not any(map(read, self.texts)):
            return False
        counts = self.column.counts
        order = np.argsort(-counts, kind="stable")
        places = np.union1d(order[:_SAMPLE], order[:: len(order) // _SAMPLE + 1])
        weights = np.where(np.isin(places, order[:_SAMPLE]), 1, len(order) // _SAMPLE + 1)
        fitting = others = 0
        cells = (counts[places] * weights).tolist()
        for text, count in zip(map(tidy, self.column.texts.gather(places)), cells, strict=True):
            if read(text):
                fitting += count
            elif text.lower() not in (*UNKNOWN, *UNKNOWN_AMONG_NUMBERS, *self.blanks):
                others += count
        return 3 * fitting > others

    @cached_property
    def proved_marks(self) -> set[str]:
        proved = {number.proves for number in self.numbers if number}
        return {mark for mark in (*proved, self.column.mark) if mark}

    @cached_property
    def proved_orders(self) -> set[str]:
        return {date.proves for date in self.dates if date and date.proves}

    def refusal(self, code: int, complaint: str) -> InvalidInputError:
        """An error about the first cell that has this text."""
        source, row = self.table.source, self.column.first_row_with(code)
        text = self.texts[code]
        if self.column.clocks is not None:
            text = source.frame.select(self.column.key).slice(row, 1).collect().item()
        return InvalidInputError(
            f"In {source.locate(row)}, column {quote(self.column.name)}, the cell "
            f"{quote(text)} {complaint}"
        )

    def earliest(self, flags: Flags) -> int:
        """Of the flagged texts, the one that comes first in the file."""
        column = self.column
        codes = column.values if column.text_rows is None else column.values[column.text_rows]
        return int(codes[np.isin(codes, np.flatnonzero(flags)).argmax()])


def agreed(evidence: Iterable[set[str]]) -> str | None:
    """The one convention that all the evidence shows, if there is one."""
    shown = set[str]().union(*evidence)
    return shown.pop() if len(shown) == 1 else None
