"""Auto: an ensemble teaches, and a search finds the small tree that answers most as it does."""

from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.candidates import with_candidates
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import NO_LIMIT, GrowerParams
from gaintree.domain.growing.histogram.sampling import binning_for, sample_of
from gaintree.domain.growing.histogram.unbinning import splits_of
from gaintree.domain.growing.monotone import made_monotone
from gaintree.domain.growing.pruning import limit_leaves
from gaintree.domain.growing.selection import prune_by_validation
from gaintree.domain.growing.thresholds import with_round_thresholds
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR, THRESHOLD
from gaintree.domain.learners import cart, id3
from gaintree.domain.learners.auto.exact_tree import beats_teacher, readable_size
from gaintree.domain.learners.auto.refitting import refit
from gaintree.domain.learners.auto.shrinkage import toward_parents, toward_teacher
from gaintree.domain.learners.auto.student import Student
from gaintree.domain.learners.auto.teacher import fit_teacher
from gaintree.domain.learners.learner import (
    MONOTONE_OPTIONS,
    TREE_OPTIONS,
    Comparison,
    Hyperparameters,
    Learner,
)
from gaintree.domain.progress import Progress
from gaintree.domain.trees.counting import count, send_down
from gaintree.domain.trees.ensemble import every_class
from gaintree.domain.trees.traversal import apply
from gaintree.domain.trees.tree import Method, Tree
from gaintree.domain.types import Floats, Ints

# A table of this many cells gets about this many nanoseconds, and a larger one less for each cell.
USUAL_CELLS, WORK_POWER = 20_000, 0.55
TEACHER_WORK, SEARCH_WORK, REFIT_WORK = 60e6, 20e6, 12e6
MOST_SEARCH_EFFORT = 6.0  # on a large table an alternative costs too much; refitting gains more
SIZED_WORK = 5  # times as much for both, where max_leaves makes each leaf precious
OTHER_SIZES_WORK = 0.5  # of the search's, for the sizes that the evaluation shows
FEWEST_TAUGHT, MADE_UP_SHARE, MOST_TAUGHT = 6000, 1.5, 120_000  # rows, real and made up
SHOWN_LEAVES = 64  # sizes are shown up to this, or up to twice the tree's own
MANY_CLASSES = 30  # beyond this, a probability for each class at each node is too much to keep


def fit(data: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Tree:
    tree = _fit(data, rows, params, progress.part(0.9), with_sizes=False).estimator
    assert isinstance(tree, Tree)
    if params.explain:
        tree = _with_own_gains(
            with_candidates(data, rows, _exact(data, params), tree, progress.part(0.1))
        )
    progress.finish()
    return tree


def compare(data: Dataset, rows: Ints, params: Hyperparameters, progress: Progress) -> Comparison:
    found = _fit(data, rows, params, progress, with_sizes=True)
    progress.finish()
    return found


def _fit(
    whole: Dataset, rows: Ints, params: Hyperparameters, progress: Progress, with_sizes: bool
) -> Comparison:
    data = whole.subset(rows)
    varies = np.ptp(data.target) > 0 and data.target.std() > 0 and len(data.values) > 0
    if not (params.prune and varies):
        return Comparison(
            _greedy(data, params if varies else replace(params, max_depth=0), progress), {}, None
        )

    drawn = sample_of(data)
    origin, scale = float(drawn.target.mean()), float(drawn.target.std())
    sample = drawn.standardised()
    effort = (len(sample) * (len(data.values) + min(data.classes, 30)) / USUAL_CELLS) ** WORK_POWER
    effort = max(effort, 0.7)
    binning = binning_for(sample, params.directions)
    teacher = fit_teacher(
        sample, binning.bins(sample.values), effort * TEACHER_WORK, progress.part(0.48)
    )

    def ensemble(values: Floats) -> Floats:
        answers = teacher.predict(binning.bins(values))
        if not data.classes:
            return origin + scale * answers
        answers = every_class(answers) * params.class_weights
        answers /= answers.sum(axis=1, keepdims=True)
        return answers

    if beats_teacher(teacher, _exact(sample, params), params.max_leaves, progress.part(0.02)):
        return Comparison(*_validated(data, params, progress.part(0.5), with_sizes), ensemble)
    if (evidence := teacher.evidence()) <= 0:
        leaf = _greedy(data, replace(params, max_depth=0), progress)
        return Comparison(leaf, dict.fromkeys(_sizes(1, params), leaf), ensemble)
    taught = np.clip((1 + MADE_UP_SHARE) * len(sample), FEWEST_TAUGHT, MOST_TAUGHT)
    student = Student(teacher, params, max(0, int(taught) - len(sample)))
    progress.advance(0.1)

    def best(leaves: int, data: Dataset) -> Tree:
        trees = student.search.subtrees.tree(leaves)
        splits = splits_of(trees, binning)
        arrivals = send_down(splits, data.values, np.arange(len(data)), data.row_weights)
        criterion = LEARNER.criteria[data.task]
        counts = count(splits, arrivals, data.target, criterion, params.class_weights)
        splits = with_round_thresholds(splits, data, arrivals.nodes)
        tree = Tree.of(splits, counts, Method(splits="searched"))
        if data.classes > MANY_CLASSES:
            return toward_parents(tree)
        answers = student.node_answers(trees, tree)
        tree = toward_teacher(tree, answers if data.classes else origin + scale * answers, data)
        return made_monotone(tree, params.directions)

    def size() -> int:
        if params.max_leaves != NO_LIMIT:
            return params.max_leaves
        # A signal that is barely there, and may be luck, pays for few leaves.
        return student.readable_size(most=2 + int(min(2 * evidence, 1e9)))

    search_work = SEARCH_WORK * min(effort, MOST_SEARCH_EFFORT)
    refit_work = (SEARCH_WORK + REFIT_WORK) * effort - search_work
    times = 1 if params.max_leaves == NO_LIMIT else SIZED_WORK
    student.search.improve(size, times * search_work, progress.part(0.15))
    refit(student.search, size(), times * refit_work, progress.part(0.15))
    tree, sizes, until = best(size(), data), {}, float(student.search.work)
    for leaves in (shown := _sizes(tree.n_leaves, params) if with_sizes else []):
        until += OTHER_SIZES_WORK * search_work / len(shown)  # less what the last overspent
        student.search.improve(leaves.__int__, until - student.search.work, progress.part(0.01))
        sizes[leaves] = tree if leaves == params.max_leaves else best(leaves, drawn)
    return Comparison(tree, sizes, ensemble)


def _sizes(leaves: int, params: Hyperparameters) -> list[int]:
    most = min(max(SHOWN_LEAVES, 2 * leaves), 2 ** min(params.max_depth, 30))
    return [2**power for power in range(1, most.bit_length())]


def _exact(data: Dataset, params: Hyperparameters) -> GrowerParams:
    return GrowerParams(
        ENTROPY if data.classes else SQUARED_ERROR,
        params.class_weights,
        min_leaf=params.min_leaf or data.least_weight,
        max_depth=params.deepest,
        directions=params.directions,
    )


def _greedy(data: Dataset, params: Hyperparameters, progress: Progress) -> Tree:
    """The tree of the real rows alone, with no teacher and no search."""
    (tree,) = grow(data, _exact(data, params), progress=progress)
    return _cut_down(tree, params.max_leaves, data, params)


def _validated(
    data: Dataset, params: Hyperparameters, progress: Progress, with_sizes: bool
) -> tuple[Tree, dict[int, Tree]]:
    """The greedy tree pruned by validation, and some other sizes of it."""
    exact = _exact(data, params)
    (whole,) = grow(data, exact, progress=progress.part(0.4))
    whole = prune_by_validation(whole, data, np.arange(len(data)), exact, progress.part(0.6))
    size = readable_size(whole) if params.max_leaves == NO_LIMIT else params.max_leaves
    tree = _cut_down(whole, size, data, params)
    shown = _sizes(tree.n_leaves, params) if with_sizes else []
    return tree, {leaves: _cut_down(whole, leaves, data, params) for leaves in shown}


def _cut_down(tree: Tree, leaves: int, data: Dataset, params: Hyperparameters) -> Tree:
    tree = limit_leaves(tree, leaves)
    ends, _ = apply(tree.splits, data.values)
    tree = replace(tree, splits=with_round_thresholds(tree.splits, data, ends))
    return made_monotone(toward_parents(tree), params.directions)


def _with_own_gains(tree: Tree) -> Tree:
    """The tested column's candidate is the split that the tree makes, not that column's best."""
    if tree.candidates is None:
        return tree
    nodes = np.flatnonzero(tree.splits.is_split)[: len(tree.candidates)]
    weights, first = tree.counts.weighted_count, tree.splits.first_child[nodes]
    gain = (tree.gains / weights)[nodes].clip(0)
    sides = np.array([weights[first], weights[first + 1]]) / weights[nodes]
    ratio = gain / -(sides * np.log2(sides)).sum(axis=0).clip(max=-1e-12)
    candidates = tree.candidates.copy()
    candidates[np.arange(len(nodes)), tree.splits.column[nodes]] = np.transpose(
        [
            gain,
            ratio if tree.is_classifier else np.full(len(nodes), np.nan),
            np.where(tree.splits.kind[nodes] == THRESHOLD, tree.splits.threshold[nodes], np.nan),
        ]
    )
    return replace(tree, candidates=candidates)


LEARNER: Learner = Learner(
    "auto",
    fit,
    {"classification": "entropy", "regression": "squared_error"},
    (*TREE_OPTIONS, *MONOTONE_OPTIONS),
    compare,
    stand_ins={"classification": id3.LEARNER, "regression": cart.LEARNER},
)
