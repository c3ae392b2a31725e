"""One small tree that answers as a forest does.

A tree runs out of rows long before it runs out of things to learn. So a forest labels the real rows
and many made-up ones, and the tree is grown and pruned on those labels, which hold little noise.
"""

from dataclasses import replace

import numpy as np

from app.domain.algorithms.auto.chance import by_net_gain
from app.domain.algorithms.auto.forest import Forest, grow_forest
from app.domain.algorithms.auto.settling import node_sums, settled
from app.domain.algorithms.auto.smoothing import toward_priors
from app.domain.algorithms.auto.synthesis import with_made_up_rows
from app.domain.arrays import Floats
from app.domain.dataset import Dataset
from app.domain.grower import grow
from app.domain.progress import Progress
from app.domain.pruning import prices
from app.domain.rules import Rules
from app.domain.selection import economical, saved_at
from app.domain.tree import Tree

TREES_PER_COPY = 6  # for this many trees, as many rows are made up as there are real ones
PRIOR_ROWS = 16.0  # what the forest's answer at a node counts for, beside the node's real rows
# What each leaf adds to the error, in rows' worth of the forest's own error.
CLASS_LEAF_NOISE, NUMBER_LEAF_NOISE = 0.15, 1.5


def distilled(data: Dataset, rules: Rules, trees: int, progress: Progress) -> Tree:
    forest = grow_forest(data, trees, progress.part(0.5))
    values = with_made_up_rows(data, forest.trees, len(data) * trees // TREES_PER_COPY)
    answers = forest.answer(values)
    progress.advance(0.2)
    if data.classes:
        answers *= rules.class_weights[:, None]
    labels = answers.argmax(axis=0).astype(np.float64) if data.classes else answers[0]
    lesson = Dataset(values, data.categories, labels, data.classes)
    real_share = len(data) / len(lesson)
    drafting = replace(
        rules,
        score=by_net_gain(data, real_share),
        min_leaf=max(2.0, (rules.min_leaf - 1) / real_share),
    )
    draft = grow(lesson, drafting, progress=progress.part(0.25))[0]
    tree = settled(_pruned(draft, data, forest, values, answers), values, data, rules)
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
        risk = draft.impurity * draft.rows / draft.rows[0] / variance
        own_error = np.square(forest.unseen_answers[0] - data.target).mean() / variance
        noise = NUMBER_LEAF_NOISE
    worth = prices(draft, risk)
    savings = draft.savings(risk)
    saved = saved_at(
        np.unique(worth), worth, savings - draft.splits * noise * own_error / len(data)
    )
    return economical(draft, worth, own_error + savings.sum() - saved, len(data))
