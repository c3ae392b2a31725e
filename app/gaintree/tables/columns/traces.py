"""The mark for an amount too small to measure, as tables of rainfall and of nutrients have it."""

from gaintree.domain.messages import quote
from gaintree.tables.columns.inputs import InputColumn

_TRACES = frozenset({"t", "tr", "trace"})
_MOST_TEXTS = 10  # a column with more than these beside its numbers is not looked into


def read_traces_as_blanks(column: InputColumn, notes: list[str]) -> None:
    """If they are the only texts among small amounts. A split then learns a side for them."""
    parsed, raw = column.parsed, column.parsed.column
    if column.role not in (None, "numeric", "feature") or raw.holds_timestamps:
        return
    if not raw.plain_count or not 0 < len(raw.texts) <= _MOST_TEXTS:
        return
    texts = zip(parsed.texts, parsed.is_blank_among_numbers, strict=True)
    marks = sorted({text for text, is_blank in texts if not is_blank})
    if not marks or not {mark.lower() for mark in marks} <= _TRACES:
        return
    amounts = raw.plain_numbers()
    if amounts.min() < 0 or not ((amounts > 0) & (amounts < 1)).any():
        return
    column.add_blanks(tuple(marks))
    notes.append(
        f"In {quote(column.name)}, {quote(marks[0])} is taken for a trace, too small to measure, "
        "and is read as unknown. To count it as an amount, write a number in its place."
    )
