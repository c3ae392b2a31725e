"""Dashes that stand for blanks. In one column a dash may be a value; in several it is a habit."""

from gaintree.domain.messages import quote, quote_all
from gaintree.domain.schema.text import PADDING
from gaintree.tables.columns.inputs import InputColumn
from gaintree.tables.columns.parsed import ParsedColumn

_DASHES = ("-", "--", "---", "–", "—", "－")
_FEW_CELLS = 0.25  # as a share of the rows
_FEW_TEXTS = 200  # Python goes through so many sooner than Polars starts


def read_dashes_as_blanks(
    columns: list[InputColumn], target: InputColumn, notes: list[str]
) -> None:
    """If several columns have a few. Otherwise a column that has a few gets a note."""
    read = [column for column in columns if column.role != "ignore"]
    found = {column: counts for column in read if (counts := _dash_counts(column.parsed))}
    with_values = {column for column in found if _is_dash_a_value(column, len(found[column]))}
    with_few = [
        column
        for column, counts in found.items()
        if column not in with_values and sum(counts.values()) <= _FEW_CELLS * len(column.values)
    ]
    if not with_few:
        return
    dashes = tuple(sorted({dash for column in with_few for dash in found[column]}))
    if len(with_few) == 1:
        with_few[0].suspected_blanks = dashes
        return

    # A target that is often a dash has it as a class.
    if target not in with_few:
        with_values.add(target)
    for column in read:
        if column not in with_values:
            column.add_blanks(dashes)
    names = [column.name for column in found if column not in with_values]
    notes.append(
        f"{quote(dashes[0])} is read as unknown in {quote_all(names)}. Where it is a value, list "
        "the column in categorical."
    )


def _dash_counts(parsed: ParsedColumn) -> dict[str, int]:
    """How many cells have each dash that is not yet known to be a blank."""
    column = parsed.column
    if column.text_rows is not None and len(column.text_rows) == 0:  # all plain numbers
        return {}
    if len(column.texts) > _FEW_TEXTS:
        stripped = column.texts.str.strip_chars(PADDING)
        codes = stripped.is_in(_DASHES).arg_true().to_list()
        texts = {code: stripped[code] for code in codes}
    else:
        texts = {code: text for code, text in enumerate(parsed.texts) if text in _DASHES}
    counts: dict[str, int] = {}
    for code, dash in texts.items():
        if dash not in parsed.blanks:
            counts[dash] = counts.get(dash, 0) + int(column.counts[code])
    return counts


def _is_dash_a_value(column: InputColumn, n_dashes: int) -> bool:
    """It is if the caller says so, or beside a plus, or as the opposite of a column's one mark."""
    raw = column.parsed.column
    if column.role == "categorical" or set(column.order or ()) & set(_DASHES):
        return True
    has_one_mark = not raw.plain_count and len(raw.counts_without_blanks()) - n_dashes < 2
    return has_one_mark or raw.has_text("+")
