"""The model as one SELECT.

For each row `t` of the table, a subquery tidies the tested columns once, as `x`. A second, `s`,
finds from them a tree's leaf or an ensemble's probabilities, and the outputs follow from that.
"""

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.errors import InvalidInputError
from gaintree.exports.runnable import check_size
from gaintree.exports.sql.dialects import Dialect
from gaintree.exports.sql.queries import EnsembleQuery, TreeQuery
from gaintree.exports.sql.syntax import Syntax

__all__ = ["Dialect", "as_sql"]

MOST_VALUES = 200_000
MOST_CLASSES = 100  # of an ensemble: a function in SQLite takes 127 arguments


def as_sql(
    model: Model, dialect: Dialect = "sqlite", table: str = "data", probabilities: bool = False
) -> str:
    holds_only_answers = not model.ensemble and not probabilities
    check_size(model, "sql", MOST_VALUES, per_leaf=1 if holds_only_answers else None)
    syntax = Syntax(dialect)
    query = EnsembleQuery(model, syntax) if model.ensemble else TreeQuery(model, syntax)
    names = _output_names(model, syntax, probabilities)
    _check_width(model, syntax, len(names))
    source = ".".join(map(syntax.name, table.split(".")))
    if names == ["prediction"]:
        return f"SELECT t.*, (\n  {query.prediction()}\n) AS prediction\nFROM {source} AS t;\n"
    outputs, join = query.all_outputs()
    columns = ",\n".join(f"  {sql} AS {name}" for sql, name in zip(outputs, names, strict=True))
    return f"SELECT t.*,\n{columns}\nFROM {source} AS t\n{join};\n"


def _output_names(model: Model, syntax: Syntax, probabilities: bool) -> list[str]:
    """Quoted where they must be."""
    names = ["prediction"]
    if probabilities:
        names += [_probability_name(label, syntax) for label in model.classes]
        if not model.ensemble:
            names.append("leaf")
    return names


def _probability_name(label: str, syntax: Syntax) -> str:
    name = f"probability_{label}"
    length = len(name) if syntax.dialect == "mssql" else len(name.encode())
    if length > syntax.traits.longest_name:
        raise InvalidInputError(
            f"The column {quote(name)} would have a longer name than {syntax.dialect} "
            "allows. Shorten the class, or leave out probabilities."
        )
    if syntax.dialect == "mysql" and max(name) > "\uffff":  # such as an emoji
        raise InvalidInputError(
            f"mysql cannot name a column {quote(name)}. Leave out probabilities."
        )
    return syntax.name(name)


def _check_width(model: Model, syntax: Syntax, n_outputs: int) -> None:
    n_columns = len(model.required) + n_outputs
    if n_columns > syntax.traits.most_columns:
        raise InvalidInputError(
            f"The query would have {n_columns:,} columns, and for {syntax.dialect} the limit is "
            f"{syntax.traits.most_columns:,}. Export python, javascript or onnx."
        )
    if model.ensemble and len(model.classes) > MOST_CLASSES:
        raise InvalidInputError(
            f"The sql export of an ensemble takes at most {MOST_CLASSES} classes. Export "
            "python, javascript or onnx."
        )
