"""One small tree that answers as a forest does.

A tree runs out of rows long before it runs out of things to learn. So a forest labels the real rows
and many made-up ones, and the tree is grown and pruned on those labels, which hold little noise.
"""

from dataclasses import replace

import numpy as np

from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams
from gaintree.domain.growing.pruning import ccp_alphas
from gaintree.domain.growing.selection import prune_by_error_and_size, saved_at
from gaintree.domain.learners.auto.chance import by_net_gain
from gaintree.domain.learners.auto.forest import Forest, grow_forest
from gaintree.domain.learners.auto.refitting import node_sums, refit
from gaintree.domain.learners.auto.shrinkage import toward_priors
from gaintree.domain.learners.auto.synthesis import with_made_up_rows
from gaintree.domain.progress import Progress
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats

TREES_PER_COPY = 6  # for this many trees, as many rows are made up as there are real ones
PRIOR_ROWS = 16.0  # what the forest's answer at a node counts for, beside the node's real rows
# What each leaf adds to the error, in rows' worth of the forest's own error.
CLASS_LEAF_NOISE, NUMBER_LEAF_NOISE = 0.15, 1.5


def distilled(data: Dataset, params: GrowerParams, trees: int, progress: Progress) -> Tree:
    forest = grow_forest(data, trees, progress.part(0.5))
    values = with_made_up_rows(data, forest.trees, len(data) * trees // TREES_PER_COPY)
    answers = forest.answer(values)
    progress.advance(0.2)
    if data.classes:
        answers *= params.class_weights[:, None]
    labels = answers.argmax(axis=0).astype(np.float64) if data.classes else answers[0]
    augmented = Dataset(values, data.categories, labels, data.classes)
    real_share = len(data) / len(augmented)
    drafting = replace(
        params,
        score=by_net_gain(data, real_share),
        min_leaf=max(2.0, (params.min_leaf - 1) / real_share),
    )
    draft = grow(augmented, drafting, progress=progress.part(0.25))[0]
    tree = refit(_pruned(draft, data, forest, values, answers), values, data, params)
    sums = node_sums(tree, values, answers)
    totals = sums.sum(axis=0) if data.classes else node_sums(tree, values, np.ones_like(answers))
    return toward_priors(tree, sums / totals, PRIOR_ROWS)


def _pruned(draft: Tree, data: Dataset, forest: Forest, values: Floats, answers: Floats) -> Tree:
    """Prune by expected error: the forest's own, plus what is lost by departing from it."""
    if len(draft) == 1:
        return draft
    if data.classes:
        sums = node_sums(draft, values, answers)
        risk = (sums.sum(axis=0) - sums.max(axis=0)) / answers.sum()
        weights = draft.class_weights
        guesses = (forest.unseen_answers * weights[:, None]).argmax(axis=0)
        own_error = np.average(
            guesses != data.target, weights=weights[data.target.astype(np.int64)]
        )
        noise = CLASS_LEAF_NOISE
    else:
        variance = data.target.var()
        risk = draft.impurity * draft.n_samples / draft.n_samples[0] / variance
        own_error = np.square(forest.unseen_answers[0] - data.target).mean() / variance
        noise = NUMBER_LEAF_NOISE
    alphas = ccp_alphas(draft, risk)
    savings = draft.savings(risk)
    saved = saved_at(
        np.unique(alphas), alphas, savings - draft.splits * noise * own_error / len(data)
    )
    return prune_by_error_and_size(draft, alphas, own_error + savings.sum() - saved, len(data))
