"""How a file writes its numbers and dates: its decimal mark, and the order of day and month."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.numbers import POINT
from gaintree.tables.columns.parsed import ParsedColumn


def with_conventions(feature: Feature, own: ParsedColumn, others: list[ParsedColumn]) -> Feature:
    """The feature, set to read its column `own` of this file.

    The caller's word comes first, then the column's own evidence, then that of the file's other
    columns of numbers or dates, and last what the feature had.
    """
    feature = replace(feature, blanks=tuple(dict.fromkeys(feature.blanks + own.blanks)))
    if feature.type == "date":
        return replace(feature, date_order=_date_order(own, others) or feature.date_order)
    if feature.type == "numeric" or feature.has_number_labels:
        return replace(feature, decimal=_decimal(own, others) or feature.decimal)
    return feature


def check_decimal_is_settled(feature: Feature, parsed: ParsedColumn) -> None:
    """Refuse a number such as 1,234 if nothing has shown how to read it."""
    if feature.type != "numeric" or feature.decimal is not None:
        return
    is_ambiguous = np.array([bool(number and number.is_ambiguous) for number in parsed.numbers])
    if is_ambiguous.any():
        raise parsed.error_at_first(
            is_ambiguous,
            "could hold a decimal mark or a thousands separator, and nothing else in the "
            "file says which. Set decimal to '.' or ','.",
        )


def proved_decimal(columns: Iterable[ParsedColumn]) -> str | None:
    """The decimal mark of the number columns among these, if they prove just one."""
    return agreed(parsed.proved_decimals for parsed in columns if parsed.may_hold_numbers)


def agreed(evidence: Iterable[set[str]]) -> str | None:
    """The one convention that all the evidence shows, if there is one."""
    shown = set[str]().union(*evidence)
    return shown.pop() if len(shown) == 1 else None


def _date_order(own: ParsedColumn, others: list[ParsedColumn]) -> str | None:
    if own.options.date_order:
        return own.options.date_order
    if own.proved_date_orders:
        return agreed([own.proved_date_orders])
    return agreed(other.proved_date_orders for other in others if other.may_hold_dates)


def _decimal(own: ParsedColumn, others: list[ParsedColumn]) -> str | None:
    if own.options.decimal:
        return own.options.decimal
    if own.proved_decimals:
        return agreed([own.proved_decimals])
    ambiguous = [
        text
        for text, number in zip(own.texts, own.numbers, strict=True)
        if number and number.is_ambiguous
    ]
    if ambiguous and own.table.source.point_is_usual and all(POINT in text for text in ambiguous):
        return POINT
    return proved_decimal(others)
