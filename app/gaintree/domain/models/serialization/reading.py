"""From a document to its model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gaintree.domain.kernels.layout import LeafValues
from gaintree.domain.models.model import Model
from gaintree.domain.models.serialization.checking import require
from gaintree.domain.schema.features import Feature
from gaintree.domain.schema.profiles import Profile
from gaintree.domain.trees.answers import Answers, ListedProbabilities, Numbers, ShrunkShares
from gaintree.domain.trees.counts import ClassCounts, Counts, NumberCounts
from gaintree.domain.trees.decision import ArbitraryDecision, Decision
from gaintree.domain.trees.ensemble import Ensemble, Estimator
from gaintree.domain.trees.seen_categories import SeenCategories
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import Method, Tree
from gaintree.domain.types import Floats, Ints, Json
from gaintree.types.base import Task
from gaintree.types.trees import Criterion


def model_of(document: Json, criteria: Mapping[Task, Criterion], is_textbook: bool) -> Model:
    """The document is of the current version, and the rest is what its algorithm declares.

    Unless this service wrote it, the model must pass `check_model` before it is used.
    """
    features = tuple(Feature(**_with_tuples(entry)) for entry in document["features"])
    target = Feature(**_with_tuples(document["target"]))
    task: Task = "classification" if target.categories else "regression"
    estimator: Estimator
    if document.get("ensemble"):
        estimator = _ensemble(document["ensemble"])
    else:
        method = Method(**document["method"])
        estimator = _tree(document["tree"], method, len(features), len(target.categories))
    return Model(
        estimator=estimator,
        features=features,
        target=target,
        columns=tuple(document["columns"]),
        algorithm=document["algorithm"],
        task=task,
        criterion=criteria.get(task, "squared_error"),
        name=document["name"],
        options=document["options"],
        ignored=tuple(document["ignored"]),
        notes=tuple(document["notes"]),
        reading=document["reading"],
        evaluation=document["evaluation"],
        rows=document.get("rows") or _rows_at_root(document),
        decision=_decision(document, target.categories),
        is_textbook=is_textbook,
        profiles=tuple(Profile(**_with_tuples(entry)) for entry in document.get("profiles", ())),
        data_sha256=document.get("data_sha256"),
    )


def _rows_at_root(document: Json) -> int:
    """Version 1 has no `rows` of its own."""
    rows = (document.get("tree") or document["ensemble"])["rows"]
    return max(1, round(sum(rows[:1])))


def _decision(document: Json, classes: tuple[str, ...]) -> Decision:
    kind = ArbitraryDecision if document.get("positive_is_arbitrary") else Decision
    return kind(_positive(document, classes), document.get("threshold"))


def _positive(document: Json, classes: tuple[str, ...]) -> int:
    """Version 1 names none, and means the rarer class, or on a tie the second."""
    if document.get("positive") in classes:
        return classes.index(document["positive"])
    root_counts = (document.get("tree") or {}).get("class_rows", [])[: len(classes)]
    is_first_rarer = len(root_counts) == 2 and root_counts[0] < root_counts[1]
    return 0 if is_first_rarer else 1


def _splits(lists: Json, tree_starts: list[int]) -> Splits:
    return Splits(
        tree_starts=_ints(tree_starts),
        kind=_ints(lists["kind"]),
        column=_ints(lists["column"]),
        threshold=_floats(lists["threshold"]),
        first_child=_ints(lists["first_child"]),
        unknown_child=_ints(lists["unknown_child"]),
        category_starts=_ints(lists["category_starts"]),
        categories=_ints(lists["categories"]),
    )


def _ensemble(lists: Json) -> Ensemble:
    return Ensemble(
        splits=_splits(lists, lists["tree_starts"]),
        n_samples=_floats(lists["rows"]),
        gains=_floats(lists["gain"]),
        leaf_values=LeafValues(
            _ints(lists["output_starts"]), _ints(lists["outputs"]), _floats(lists["values"])
        ),
        base=_floats(lists["base"]),
        scale=lists["scale"],
    )


def _tree(lists: Json, method: Method, n_columns: int, n_classes: int) -> Tree:
    size = len(lists["kind"])
    n_samples, impurity = _floats(lists["rows"]), _floats(lists["impurity"])
    unknown_shares, value = _floats(lists["unknown"]), _floats(lists["value"])
    counts: Counts
    answers: Answers
    if n_classes:
        counts = ClassCounts(
            n_samples,
            impurity,
            unknown_shares,
            starts=_ints(lists["class_starts"]),
            classes=_ints(lists["classes"]),
            class_counts=_floats(lists["class_rows"]),
            class_weights=_floats(lists["class_weights"]),
        )
        answers = ShrunkShares(value, _floats(lists["trust"]))
        if method.lists_probabilities:
            probabilities = _floats(lists["probabilities"])
            require(len(probabilities) == size * n_classes, "probabilities does not fit")
            answers = ListedProbabilities(value, probabilities.reshape(size, n_classes))
    else:
        mean = value if method.answers_from_own_rows else _floats(lists["mean"])
        counts, answers = NumberCounts(n_samples, impurity, unknown_shares, mean), Numbers(value)
    candidates = _candidates(lists["working"], n_columns)
    seen = _seen_categories(lists.get("seen_categories"))
    return Tree(_splits(lists, [0, size]), counts, answers, method, candidates, seen)


def _seen_categories(lists: Json | None) -> SeenCategories | None:
    if lists is None:
        return None
    return SeenCategories(**{name: _ints(items) for name, items in lists.items()})


def _candidates(working: list[float | None], n_columns: int) -> Floats | None:
    if len(working) == 0:
        return None
    fits = n_columns > 0 and len(working) % (3 * n_columns) == 0
    require(fits, "working does not fit the features")
    return _floats(working).reshape(-1, n_columns, 3)


def _ints(items: Any) -> Ints:
    return np.array(items, np.int64)


def _floats(items: Any) -> Floats:
    return np.array(items, np.float64)


def _with_tuples(entry: Json) -> Json:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}
