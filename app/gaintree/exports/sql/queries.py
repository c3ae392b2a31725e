"""From the trees' CASEs to the outputs, for a single tree and for an ensemble."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from gaintree.domain.models.model import Model
from gaintree.domain.trees.answers import PROBABILITY_DIGITS
from gaintree.exports.runnable import ROUNDING_FACTOR, base_of, runnable_trees, scale_of
from gaintree.exports.sql.cases import NESTED_LEVELS, NESTED_LEVELS_IN_ENSEMBLES, CaseBuilder
from gaintree.exports.sql.cells import TidyRow
from gaintree.exports.sql.syntax import Syntax, chained

_LEAST_EXPONENT = -600  # PostgreSQL refuses an EXP that underflows


class Joined(NamedTuple):
    """Expressions for a row of the table, and the join that they read from."""

    expressions: list[str]
    join: str


class _Select(NamedTuple):
    """A SELECT of one row, whose columns are named c0, c1 and so on."""

    terms: Sequence[str]
    source: str  # what follows FROM

    def columns(self, alias: str) -> list[str]:
        return [f"{alias}.c{place}" for place in range(len(self.terms))]

    def as_subquery(self, syntax: Syntax, alias: str) -> str:
        return f"({self._text(syntax)}) AS {alias}"

    def as_join(self, syntax: Syntax) -> Joined:
        """Its terms are then worked out once for each row. They must be whole numbers."""
        lateral_join = syntax.traits.lateral_join
        if syntax.dialect != "sqlite":
            return Joined(self.columns("s"), lateral_join.format(self._text(syntax)))
        # SQLite joins the items of a JSON array, so the terms are packed into its one item.
        packed = f"SELECT JSON_ARRAY(JSON_ARRAY({', '.join(self.terms)}))\n  FROM {self.source}"
        unpacked = [f"JSON_EXTRACT(s.value, '$[{place}]')" for place in range(len(self.terms))]
        return Joined(unpacked, lateral_join.format(packed))

    def _text(self, syntax: Syntax) -> str:
        columns = ",\n  ".join(f"{term} AS c{place}" for place, term in enumerate(self.terms))
        return f"SELECT {columns}\n  FROM {self.source}{syntax.traits.fence}"


class TreeQuery:
    def __init__(self, model: Model, syntax: Syntax) -> None:
        self._model = model
        self._syntax = syntax
        self._row = TidyRow(model, syntax).subquery()
        (self._tree,) = runnable_trees(model)
        self._cases = CaseBuilder(model.required_features, syntax, NESTED_LEVELS)

    def prediction(self) -> str:
        """A SELECT of the answer alone."""
        answer = self._cases.of(self._tree).with_results(self._answer)
        return f"SELECT {answer}\n  FROM {self._row}"

    def all_outputs(self) -> Joined:
        """The answer, each class's probability, and the node at which the row ends."""
        case = self._cases.of(self._tree)
        (leaf,), join = _Select([case.with_results(str)], self._row).as_join(self._syntax)
        ends = sorted(case.ends)
        outputs = [_switch(leaf, ends, self._answer)]
        if self._model.classes:
            for probabilities in self._tree.values.round(PROBABILITY_DIGITS).T.tolist():
                outputs.append(_switch(leaf, ends, partial(_double, self._syntax, probabilities)))
        return Joined([*outputs, leaf], join)

    def _answer(self, node: int) -> str:
        answer = self._model.answer(node)
        return self._syntax.text(answer) if isinstance(answer, str) else self._syntax.double(answer)


class EnsembleQuery:
    """Probabilities are passed on *scaled*: times ROUNDING_FACTOR, and rounded to whole numbers."""

    def __init__(self, model: Model, syntax: Syntax) -> None:
        self._model = model
        self._syntax = syntax
        self._row = TidyRow(model, syntax).subquery()
        self._factor = syntax.double(ROUNDING_FACTOR)

    def prediction(self) -> str:
        """A SELECT of the answer alone."""
        if not self._model.classes:
            (total,) = self._totals()
            return f"SELECT {total}\n  FROM {self._row}"
        scaled = self._scaled_probabilities()
        answer = self._class(scaled.columns("s"))
        return f"SELECT {answer}\n  FROM {scaled.as_subquery(self._syntax, 's')}"

    def all_outputs(self) -> Joined:
        """The answer, and each class's probability."""
        scaled, join = self._scaled_probabilities().as_join(self._syntax)
        return Joined([self._class(scaled), *map(self._unscaled, scaled)], join)

    def _totals(self) -> list[str]:
        """For each output, the base plus what every tree adds."""
        model, syntax = self._model, self._syntax
        cases = CaseBuilder(model.required_features, syntax, NESTED_LEVELS_IN_ENSEMBLES)
        terms = [[syntax.double(base)] for base in base_of(model).tolist()]
        for tree in runnable_trees(model):
            case = cases.of(tree)
            for output, values in zip(tree.outputs, tree.values.T.tolist(), strict=True):
                terms[output].append(case.with_results(partial(_double, syntax, values)))
        return [chained("\n  + ", each) for each in terms]

    def _scaled_probabilities(self) -> _Select:
        totals = _Select(self._totals(), self._row)
        is_log_odds = scale_of(self._model) == "log_odds"
        shares = self._softmax(totals) if is_log_odds else self._clipped(totals)
        rounded = self._syntax.traits.rounded
        scaled = [rounded.format(f"{share} * {self._factor}") for share in shares.terms]
        return _Select(scaled, shares.source)

    def _softmax(self, totals: _Select) -> _Select:
        syntax, scores = self._syntax, totals.columns("totals")
        if len(scores) == 1:  # that of the second of two classes
            scores.insert(0, syntax.double(0))
        # With the greatest score taken off each, none overflows.
        greatest, least = syntax.greatest(scores), syntax.double(_LEAST_EXPONENT)
        exponents = (syntax.greatest([f"{score} - {greatest}", least]) for score in scores)
        odds = _Select([f"EXP({each})" for each in exponents], totals.as_subquery(syntax, "totals"))
        columns = odds.columns("odds")
        shares = [f"{column} / ({' + '.join(columns)})" for column in columns]
        return _Select(shares, odds.as_subquery(syntax, "odds"))

    def _clipped(self, totals: _Select) -> _Select:
        shares = [
            f"CASE WHEN {total} < 0 THEN 0 WHEN {total} > 1 THEN 1 ELSE {total} END"
            for total in totals.columns("totals")
        ]
        if len(shares) == 1:  # that of the second of two classes
            shares.insert(0, f"(1 - {shares[0]})")
        return _Select(shares, totals.as_subquery(self._syntax, "totals"))

    def _unscaled(self, scaled: str) -> str:
        return f"{scaled} / {self._factor}"

    def _class(self, scaled: list[str]) -> str:
        """Neither form has an ELSE, so that a row with no probabilities gets NULL."""
        syntax = self._syntax
        labels = [syntax.text(label) for label in self._model.classes]
        positive, threshold = self._model.decision
        if threshold is None:
            pairs = zip(scaled, labels, strict=True)
            whens = " ".join(f"WHEN {probability} THEN {label}" for probability, label in pairs)
            return f"CASE {syntax.greatest(scaled)} {whens} END"
        risk, cutoff = self._unscaled(scaled[positive]), syntax.double(threshold)
        return (
            f"CASE WHEN {risk} >= {cutoff} THEN {labels[positive]} "
            f"WHEN {risk} < {cutoff} THEN {labels[1 - positive]} END"
        )


def _switch(leaf: str, nodes: list[int], result: Callable[[int], str]) -> str:
    whens = "".join(f"    WHEN {node} THEN {result(node)}\n" for node in nodes)
    return f"CASE {leaf}\n{whens}  END"


def _double(syntax: Syntax, values: list[float], node: int) -> str:
    return syntax.double(values[node])
