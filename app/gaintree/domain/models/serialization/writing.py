"""From a model to its document. Long lists stay NumPy arrays, in which NaN stands for null."""

from dataclasses import asdict

import numpy as np

from gaintree.domain.models.model import Model
from gaintree.domain.models.serialization import FORMAT, VERSION
from gaintree.domain.models.serialization.checksum import checksum_of
from gaintree.domain.trees.answers import ListedProbabilities, ShrunkShares
from gaintree.domain.trees.counts import ClassCounts
from gaintree.domain.trees.ensemble import Ensemble
from gaintree.domain.trees.splits import Splits
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints, Json


def document_of(model: Model) -> Json:
    document: Json = {
        "format": FORMAT,
        "version": VERSION,
        "name": model.name,
        "algorithm": model.algorithm,
        "target": asdict(model.target),
        "features": [asdict(feature) for feature in model.features],
        "columns": model.columns,
        "options": model.options,
        "ignored": model.ignored,
        "notes": model.notes,
        "reading": model.reading,
        "evaluation": model.evaluation,
        "rows": model.rows,
        "data_sha256": model.data_sha256,
        "positive": model.positive,
        "positive_is_arbitrary": model.decision.is_arbitrary,
        "threshold": model.decision.threshold,
        "profiles": model.profiles,
    }
    if model.ensemble:
        document["ensemble"] = _ensemble_lists(model.ensemble)
    else:
        document |= {"method": model.tree.method._asdict(), "tree": _tree_lists(model.tree)}
    return document | {"checksum": checksum_of(document)}


def _node_lists(splits: Splits, n_samples: Floats) -> Json:
    """What a single tree and an ensemble both have."""
    return {
        "kind": splits.kind,
        "column": splits.column,
        "threshold": _compact(splits.threshold),
        "first_child": splits.first_child,
        "unknown_child": splits.unknown_child,
        "category_starts": splits.category_starts,
        "categories": splits.categories,
        "rows": _compact(n_samples),
    }


def _tree_lists(tree: Tree) -> Json:
    """Every list is written. One that the target and the method leave unused is blank."""
    counts, answers = tree.counts, tree.answers
    lists: Json = _node_lists(tree.splits, counts.n_samples) | {
        "children": tree.splits.n_children,
        "unknown": _compact(counts.unknown_shares),
        "impurity": _compact(counts.impurity),
        "value": _compact(answers.value),
        "trust": np.ones(len(tree), np.int64),
        "class_starts": np.zeros(len(tree) + 1, np.int64),
        "classes": [],
        "class_rows": [],
        "class_weights": [],
        "probabilities": [],
        "mean": [],
        "working": [] if tree.candidates is None else tree.candidates.ravel(),
    }
    if isinstance(counts, ClassCounts):
        lists["class_starts"] = counts.starts
        lists["classes"] = counts.classes
        lists["class_rows"] = _compact(counts.class_counts)
        lists["class_weights"] = _compact(counts.class_weights)
    elif not tree.method.answers_from_own_rows:
        lists["mean"] = counts.mean
    if tree.seen_categories:
        lists["seen_categories"] = vars(tree.seen_categories)
    if isinstance(answers, ShrunkShares):
        lists["trust"] = _compact(answers.shrinkage)
    elif isinstance(answers, ListedProbabilities):
        lists["probabilities"] = answers.probabilities.ravel()
    return lists


def _ensemble_lists(ensemble: Ensemble) -> Json:
    return _node_lists(ensemble.splits, ensemble.n_samples) | {
        "tree_starts": ensemble.splits.tree_starts,
        "gain": ensemble.gains,
        "scale": ensemble.scale,
        "base": ensemble.base,
        "output_starts": ensemble.leaf_values.starts,
        "outputs": ensemble.leaf_values.outputs,
        "values": ensemble.leaf_values.values,
    }


def _compact(numbers: Floats) -> Floats | Ints:
    """Whole numbers are written without a point."""
    with np.errstate(invalid="ignore"):
        whole = numbers.astype(np.int64)
    return whole if (whole == numbers).all() else numbers
