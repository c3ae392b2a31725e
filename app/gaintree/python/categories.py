"""The categories that a frame's types declare, as options: rows and JSON have no such types."""

from collections.abc import Iterable, Mapping
from typing import Any

from gaintree.python.arguments import as_list, is_pandas, is_polars_frame, plain_options
from gaintree.python.cells import plain_cells

_NO_FEATURE_ROLES = ("ignore", "weight", "group", "time")
_ALWAYS_UNKNOWN = ("", "?")


def training_options(table: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with a frame's categories in `categorical` and their order in `ordered`.

    What the caller says of a column comes first.
    """
    options = plain_options(options)
    if is_polars_frame(table):
        orders = _enum_orders(table)
    elif is_pandas(table) and table.ndim == 2:
        orders = _pandas_orders(table)
    else:
        return options
    settled = _names_in(options, (*_NO_FEATURE_ROLES, "numeric", "categorical"))
    declared = [name for name in orders if _key(name) not in settled]
    if declared and is_pandas(table):  # a Polars frame keeps its types on the way
        options["categorical"] = as_list(options.get("categorical")) + declared

    ordered = {}
    for name in declared:
        is_listed = bool(_listed_for(name, options.get("ordered")))
        if orders[name] and not is_listed and not _is_target(name, table, options):
            ordered[name] = _without_blanks(orders[name], name, options.get("missing"))
    if ordered:
        options["ordered"] = [*as_list(options.get("ordered")), ordered]
    return options


def _enum_orders(frame: Any) -> dict[str, list[Any]]:
    """Polars calls an `Enum` an ordered categorical, and sorts and compares by that order."""
    return {
        name: dtype.categories.to_list()
        for name, dtype in frame.schema.items()
        if type(dtype).__name__ == "Enum"
    }


def _pandas_orders(frame: Any) -> dict[str, list[Any]]:
    """For each column of categories, those in their order, or none if they have no order."""
    orders = {}
    for place, (name, dtype) in enumerate(frame.dtypes.items()):
        arrow_type = getattr(dtype, "pyarrow_dtype", None)
        if dtype.name == "category":
            categories = dtype.categories.tolist() if dtype.ordered else []
        elif arrow_type is not None and hasattr(arrow_type, "ordered"):  # Arrow's dictionary
            categories = _dictionary_of(frame.iloc[:, place]) if arrow_type.ordered else []
        else:
            continue
        orders[str(name)] = plain_cells(categories)
    return orders


def _dictionary_of(column: Any) -> list[Any]:
    values: list[Any] = column.array.__arrow_array__().combine_chunks().dictionary.to_pylist()
    return values


def _is_target(name: str, frame: Any, options: Mapping[str, Any]) -> bool:
    """By default it is the last column that has no other use. Its classes have no order."""
    if "target" in options:
        return _key(name) == _key(options["target"])
    other_uses = _names_in(options, _NO_FEATURE_ROLES)
    candidates = [key for key in map(_key, frame.columns) if key not in other_uses]
    return _key(name) == candidates[-1]


def _without_blanks(categories: list[Any], name: str, missing: Any) -> list[Any]:
    """A value that means unknown has no place in an order."""
    everywhere = [text for text in as_list(missing) if not isinstance(text, Mapping)]
    blanks = set(map(_key, [*_ALWAYS_UNKNOWN, *everywhere, *_listed_for(name, missing)]))
    return [category for category in categories if _key(category) not in blanks]


def _listed_for(name: str, option: Any) -> list[Any]:
    """The values that an option such as `ordered` lists for this one column."""
    values = []
    for item in as_list(option):
        if isinstance(item, Mapping):
            for column, listed in item.items():
                if _key(column) == _key(name):
                    values += as_list(listed)
    return values


def _names_in(options: Mapping[str, Any], roles: Iterable[str]) -> set[str]:
    return {_key(name) for role in roles for name in as_list(options.get(role))}


def _key(name: object) -> str:
    """Names and blanks are matched whatever their case and padding."""
    return str(name).strip().lower()
