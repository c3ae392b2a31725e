"""One leaf, the taught tree and the exact tree compete, by their log loss on held-out rows."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import dot
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import NO_LIMIT
from gaintree.domain.growing.histogram.sampling import sample_of
from gaintree.domain.growing.holdout import FEWEST_ROWS, Fold
from gaintree.domain.learners.auto import settings
from gaintree.domain.learners.auto.distillation import TaughtTrees
from gaintree.domain.learners.auto.exact import ExactTrees, one_leaf
from gaintree.domain.learners.auto.finishing import leaf_rule
from gaintree.domain.learners.auto.teacher import fit_teacher
from gaintree.domain.learners.learner import Hyperparameters, TreeKind
from gaintree.domain.progress import Progress
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

_SEED = 2  # not that of the teacher's folds, or of the evaluation's
_CELLS_AT_ONCE = 2_000_000

_Outputs = Callable[[Floats, Ints], Floats]  # a model's, for these rows of these values


class _Losses(NamedTuple):
    """By held-out row, a tree's figures beside those of one leaf."""

    saved: Floats  # the log loss that it saves
    luck: Floats  # its miss, times how far it departs from the leaf: the part that is chance


def choose_kind(data: Dataset, params: Hyperparameters, progress: Progress) -> TreeKind:
    """Folds are held out in turn, until the taught tree is clearly ahead or none is left."""
    if not data.can_be_split:
        return "leaf"
    sample = sample_of(data)
    if sample.groups is not None:  # rows that are both later and of new groups would be too few
        sample = replace(sample, times=None)
    # Half of a large table is plenty to learn from, and costs less.
    n_folds = 5 if len(sample) < settings.FEWEST_TAUGHT else 2
    folds = sample.holdout.folds(np.arange(len(sample)), n_folds, seed=_SEED)
    # Whether there is anything to find does not hang on what the classes are worth, and a tree
    # that is merely cut down to a few leaves says little of one that is searched for that size.
    params = replace(params, class_weights=np.ones(data.classes), max_leaves=NO_LIMIT)
    tried: list[list[_Losses]] = []
    taught = exact = binned = 0.0
    for fold in folds:
        tried.append(_try_fold(sample, fold, params, progress.part(1 / len(folds))))
        rows = np.concatenate([each.test for each in folds[: len(tried)]])
        taught, exact, teacher = (_lead(sample, rows, each) for each in zip(*tried, strict=True))
        # The exact tree is for what bins hide. It is not to win merely by having more leaves.
        binned = max(taught, teacher)
        if taught > 2 * settings.CLEAR_LEAD and not _is_exact_ahead(binned, exact, margin=0.0):
            return "taught"
    needed = min(settings.CLEAR_LEAD, 3 * math.log(len(sample) / FEWEST_ROWS))
    if _is_exact_ahead(binned, exact, settings.CLEAR_LEAD):
        return "exact"
    return "taught" if max(taught, exact) > needed or not folds else "leaf"


def _is_exact_ahead(binned: float, exact: float, margin: float) -> bool:
    return exact > settings.EXACT_HANDICAP * max(binned, 0.0) + margin


def _try_fold(
    sample: Dataset, fold: Fold, params: Hyperparameters, progress: Progress
) -> list[_Losses]:
    """Of the taught tree, the exact tree and the teacher."""
    data = sample.subset(fold.train)
    leaf = one_leaf(data, params)
    if not data.can_be_split:
        return [_losses(leaf.outputs, leaf, sample, fold.test)] * 3
    teacher = fit_teacher(data, params.directions, progress.part(0.6), is_quick=True)
    rule = leaf_rule(teacher, params, len(sample))
    taught = TaughtTrees(data, teacher, params, rule).unsearched()
    exact = ExactTrees(data, params, rule).served(progress.part(0.4))

    def teacher_outputs(values: Floats, rows: Ints) -> Floats:
        return teacher.outputs(values.take(rows, axis=1), params.class_weights)

    models: list[_Outputs] = [taught.outputs, exact.outputs, teacher_outputs]
    return [_losses(outputs, leaf, sample, fold.test) for outputs in models]


def _losses(outputs: _Outputs, leaf: Tree, data: Dataset, rows: Ints) -> _Losses:
    n_parts = 1 + len(rows) * data.classes // _CELLS_AT_ONCE
    parts = [_part_losses(outputs, leaf, data, part) for part in np.array_split(rows, n_parts)]
    return _Losses(*map(np.concatenate, zip(*parts, strict=True)))


def _part_losses(outputs: _Outputs, leaf: Tree, data: Dataset, rows: Ints) -> _Losses:
    own, plain = outputs(data.values, rows), leaf.outputs(data.values, rows)
    own = plain + settings.TRUST * (own - plain)
    if not data.classes:  # the log loss of a normal distribution, as wide as the leaf's misses
        own_miss, plain_miss = data.target[rows] - own[:, 0], data.target[rows] - plain[:, 0]
        variance = np.average(plain_miss**2, weights=data.row_weights[rows]) or 1.0
        saved = (plain_miss**2 - own_miss**2) / (2 * variance)
        return _Losses(saved, own_miss * (plain_miss - own_miss) / variance)
    truth = (np.arange(len(rows)), data.target[rows].astype(np.int64))
    floor = 1 / len(data)  # so that one class which was never seen does not decide
    saved = np.log((own[truth] + floor) / (plain[truth] + floor))
    departure = own - plain
    return _Losses(saved, departure[truth] - (departure * own).sum(axis=1))


def _lead(data: Dataset, rows: Ints, by_fold: tuple[_Losses, ...]) -> float:
    """The log loss that a tree saves, in nats of equal and independent rows."""
    saved, luck = (np.concatenate(parts) for parts in zip(*by_fold, strict=True))
    weights = data.row_weights[rows]
    luck = luck - np.average(luck, weights=weights)
    # The design effect: how much weights, and rows that err together, add to the variance.
    variance = dot(weights**2, luck**2)
    if (clusters := data.holdout.clusters(rows)) is not None:
        by_cluster = np.bincount(clusters, weights * luck)
        variance = max(variance, dot(by_cluster, by_cluster))
    design_effect = variance / dot(weights, luck**2) if variance else weights.mean()
    return float(dot(weights, saved) / design_effect)
