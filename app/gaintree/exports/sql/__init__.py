"""The model as one SELECT.

For each row `t` of the table, a subquery tidies the tested columns once, as `x`. A second, `s`,
finds from them a tree's leaf or an ensemble's probabilities, and the outputs follow from that.
"""

from collections.abc import Callable, Sequence

from gaintree.domain.messages import quote
from gaintree.domain.models.model import Model
from gaintree.domain.trees.answers import PROBABILITY_DIGITS
from gaintree.errors import InvalidInputError
from gaintree.exports.parts import STEPS, base_of, check_size, parts_of, scale_of, tested_features
from gaintree.exports.sql.cases import NESTED_LEVELS, NESTED_LEVELS_IN_ENSEMBLES, Cases
from gaintree.exports.sql.cells import Cells
from gaintree.exports.sql.dialects import Dialect, Writer, chained

__all__ = ["Dialect", "as_sql"]

MOST_VALUES = 200_000
MOST_CLASSES = 100  # of an ensemble: a function in SQLite takes 127 arguments


def as_sql(
    model: Model, dialect: Dialect = "sqlite", table: str = "data", probabilities: bool = False
) -> str:
    check_size(model, "sql", MOST_VALUES, None if model.ensemble or probabilities else 1)
    query = _Query(model, Writer(dialect))
    names = query.output_names(probabilities)
    source = ".".join(map(query.writer.name, table.split(".")))
    if len(names) == 1:
        return f"SELECT t.*, (\n  {query.prediction()}\n) AS prediction\nFROM {source} AS t;\n"
    outputs, join = query.ensemble_outputs() if model.ensemble else query.tree_outputs()
    columns = ",\n".join(f"  {sql} AS {name}" for sql, name in zip(outputs, names, strict=True))
    return f"SELECT t.*,\n{columns}\nFROM {source} AS t\n{join};\n"


class _Query:
    def __init__(self, model: Model, writer: Writer) -> None:
        self.model, self.writer, self.parts = model, writer, parts_of(model)
        levels = NESTED_LEVELS_IN_ENSEMBLES if model.ensemble else NESTED_LEVELS
        self.cases = Cases(tested_features(model), writer, levels)
        self.row = Cells(model, writer).source()

    def output_names(self, probabilities: bool) -> list[str]:
        """Quoted where they must be. Refuses what the database could not return."""
        model, writer, names = self.model, self.writer, ["prediction"]
        for label in model.classes if probabilities else ():
            name = f"probability_{label}"
            length = len(name if writer.dialect == "mssql" else name.encode())
            if length > writer.templates.longest_name:
                raise InvalidInputError(
                    f"The column {quote(name)} would have a longer name than {writer.dialect} "
                    "allows. Shorten the class, or leave out probabilities."
                )
            if writer.dialect == "mysql" and max(name) > "\uffff":
                raise InvalidInputError(
                    f"mysql cannot name a column {quote(name)}. Leave out probabilities."
                )
            names.append(writer.name(name))
        names += ["leaf"] if probabilities and not model.ensemble else []
        if (count := len(model.required) + len(names)) > writer.templates.most_columns:
            raise InvalidInputError(
                f"The query would have {count:,} columns, and for {writer.dialect} the limit is "
                f"{writer.templates.most_columns:,}. Export python, javascript or onnx."
            )
        if model.ensemble and len(model.classes) > MOST_CLASSES:
            raise InvalidInputError(
                f"The sql export of an ensemble takes at most {MOST_CLASSES} classes. Export "
                "python, javascript or onnx."
            )
        return names

    def prediction(self) -> str:
        """A query for it alone."""
        if not self.model.ensemble:
            return f"SELECT {self.cases.of(self.parts[0])(self._answer)}\n  FROM {self.row}"
        if not self.model.classes:
            return f"SELECT {self._totals()[0]}\n  FROM {self.row}"
        steps = self._columns("s")
        return f"SELECT {self._class(steps)}\n  FROM {self._subquery(*self._steps(), 's')}"

    def tree_outputs(self) -> tuple[list[str], str]:
        """The outputs, and the join that they read."""
        (part,), ends = self.parts, []

        def end(node: int) -> str:
            ends.append(node)
            return str(node)

        (leaf,), join = self._joined([self.cases.of(part)(end)], self.row)

        def by_leaf(result: Callable[[int], str]) -> str:
            whens = (f"    WHEN {node} THEN {result(node)}\n" for node in sorted(ends))
            return f"CASE {leaf}\n{''.join(whens)}  END"

        shares = part.values.round(PROBABILITY_DIGITS).T.tolist() if self.model.classes else []
        columns = [by_leaf(self._result(column)) for column in shares]
        return [by_leaf(self._answer), *columns, leaf], join

    def ensemble_outputs(self) -> tuple[list[str], str]:
        steps, join = self._joined(*self._steps())
        return [self._class(steps), *map(self._probability, steps)], join

    def _answer(self, node: int) -> str:
        answer = self.model.answer(node)
        return self.writer.text(answer) if isinstance(answer, str) else self.writer.double(answer)

    def _result(self, values: list[float]) -> Callable[[int], str]:
        return lambda node: self.writer.double(values[node])

    def _totals(self) -> list[str]:
        """For each output, the base and what every tree adds."""
        terms = [[self.writer.double(base)] for base in base_of(self.model).tolist()]
        for part in self.parts:
            case = self.cases.of(part)
            for output, values in zip(part.outputs, part.values.T.tolist(), strict=True):
                terms[output].append(case(self._result(values)))
        return [chained("\n  + ", each) for each in terms]

    def _steps(self) -> tuple[list[str], str]:
        """Each class's probability as a whole number of STEPS, and what follows FROM."""
        writer, totals = self.writer, self._totals()
        source, shares = self._subquery(totals, self.row, "totals"), self._columns("totals")
        if scale_of(self.model) == "log_odds":
            scores = [writer.double(0), shares[0]] if len(totals) == 1 else shares
            # Less the greatest, no score overflows; and PostgreSQL refuses to underflow too.
            top, least = writer.greatest(scores), writer.double(-600)
            odds = [f"EXP({writer.greatest([f'{score} - {top}', least])})" for score in scores]
            source, odds = self._subquery(odds, source, "odds"), self._columns("odds")
            shares = [f"{each} / ({' + '.join(odds)})" for each in odds]
        else:
            shares = [f"CASE WHEN {p} < 0 THEN 0 WHEN {p} > 1 THEN 1 ELSE {p} END" for p in shares]
            shares = [f"(1 - {shares[0]})", shares[0]] if len(totals) == 1 else shares
        steps = writer.double(STEPS)
        return [writer.templates.whole.format(f"{share} * {steps}") for share in shares], source

    def _probability(self, steps: str) -> str:
        return f"{steps} / {self.writer.double(STEPS)}"

    def _class(self, steps: list[str]) -> str:
        labels = list(map(self.writer.text, self.model.classes))
        positive, threshold = self.model.decision
        if threshold is None:
            whens = (f"WHEN {p} THEN {label}" for p, label in zip(steps, labels, strict=True))
            return f"CASE {self.writer.greatest(steps)} {' '.join(whens)} END"
        risk, cut = self._probability(steps[positive]), self.writer.double(threshold)
        return (
            f"CASE WHEN {risk} >= {cut} THEN {labels[positive]} "
            f"WHEN {risk} < {cut} THEN {labels[1 - positive]} END"
        )

    def _columns(self, alias: str) -> list[str]:
        return [f"{alias}.c{n}" for n in range(len(self.model.classes))]

    def _select(self, terms: Sequence[str], source: str) -> str:
        columns = ",\n  ".join(f"{term} AS c{n}" for n, term in enumerate(terms))
        return f"SELECT {columns}\n  FROM {source}{self.writer.templates.once}"

    def _subquery(self, terms: Sequence[str], source: str, alias: str) -> str:
        return f"({self._select(terms, source)}) AS {alias}"

    def _joined(self, terms: Sequence[str], source: str) -> tuple[list[str], str]:
        """Whole numbers that are worked out once for a row: how to read each, and their join."""
        lateral, places = self.writer.templates.lateral, range(len(terms))
        if self.writer.dialect != "sqlite":
            return [f"s.c{n}" for n in places], lateral.format(self._select(terms, source))
        select = f"SELECT JSON_ARRAY(JSON_ARRAY({', '.join(terms)}))\n  FROM {source}"
        return [f"JSON_EXTRACT(s.value, '$[{n}]')" for n in places], lateral.format(select)
