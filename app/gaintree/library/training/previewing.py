"""How a table would be read for training, without training."""

from gaintree.domain.types import Json
from gaintree.errors import InvalidInputError
from gaintree.library.options import PreviewOptions
from gaintree.library.sources import Reserve, TableSource, reserve_nothing
from gaintree.library.training.pipeline import prepare, read
from gaintree.tables.options import Limits
from gaintree.tables.writing import as_records

PREVIEW_ROWS = 8


def preview(source: TableSource, limits: Limits, reserve: Reserve = reserve_nothing) -> Json:
    table, options = read(source, PreviewOptions, limits, reserve)
    first_rows = [list(row.values()) for part in as_records(table, PREVIEW_ROWS) for row in part]
    as_read: Json = {
        "rows": len(table),
        "first_rows": first_rows,
        "reading": table.source.reading,
        "sheets": table.source.sheets,
    }
    try:
        prepared = prepare(table, options, limits)
    except InvalidInputError as error:
        # The columns are still shown, since the caller needs them to choose a way out.
        return as_read | {
            "target": None,
            "task": None,
            "columns": [{"name": name, "type": None, "ignored": None} for name in table.names],
            "notes": [],
            "problem": str(error),
        }
    types = {feature.name: feature.type for feature in (*prepared.features, prepared.target)}
    reasons = {column["name"]: column["reason"] for column in prepared.ignored}
    return as_read | {
        "columns": [
            {"name": name, "type": types.get(name), "ignored": reasons.get(name)}
            for name in table.names
        ],
        "target": prepared.target.name,
        "task": prepared.data.task,
        "reading": prepared.reading,
        "notes": prepared.notes,
        "problem": None,
    }
