"""A random forest. It is never served: it teaches the one tree that is."""

from dataclasses import dataclass

import numpy as np

from gaintree.domain.arrays import owners, starts_of
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.grower import grow
from gaintree.domain.growing.exact.params import GrowerParams, Scorer
from gaintree.domain.growing.exact.partitioning import samples
from gaintree.domain.kernels.layout import ENTROPY, SQUARED_ERROR, Candidates, Summary
from gaintree.domain.learners.auto.chance import by_net_gain
from gaintree.domain.learners.auto.shrinkage import own_answers, shrunk
from gaintree.domain.progress import Progress
from gaintree.domain.trees.traversal import apply
from gaintree.domain.trees.tree import Tree
from gaintree.domain.types import Floats, Ints

SAMPLE_SHARE = 0.75
# The strengths of smoothing tried. The last leaves only the roots, which suits a target of noise.
PRIOR_ROWS = (0.0, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0, np.inf)
NOISE_POWER = 1.5  # the higher, the more often a weaker column wins


@dataclass(frozen=True, eq=False)
class Forest:
    """An *answer* is a column of class probabilities, or of one number."""

    trees: list[Tree]
    starts: Ints  # [trees + 1] each tree's nodes in `answers`
    answers: Floats  # [outputs, nodes]
    unseen_answers: Floats  # [outputs, rows] for each row, from the trees that left it out

    def answer(self, values: Floats) -> Floats:
        """[outputs, rows]: the mean answer of the trees."""
        total = np.zeros((len(self.answers), values.shape[1]))
        for start, tree in zip(self.starts, self.trees, strict=False):
            total += self.answers.take(start + apply(tree, values)[0], axis=1)
        return total / len(self.trees)


def _true_answers(data: Dataset) -> Floats:
    if data.classes:
        return np.equal(np.arange(data.classes)[:, None], data.target).astype(np.float64)
    return data.target[None]


def grow_forest(data: Dataset, size: int, progress: Progress) -> Forest:
    """Grow `size` trees in full, and smooth them as much as suits the rows that they left out."""
    kept = data.holdout.bags(size, SAMPLE_SHARE)
    criterion = ENTROPY if data.classes else SQUARED_ERROR
    params = GrowerParams(criterion, np.ones(data.classes), score=_by_noisy_gain(data))
    trees = grow(data, params, samples(data, list(map(np.flatnonzero, kept))), progress=progress)

    starts = starts_of(np.array([len(tree) for tree in trees]))
    parents = np.concatenate([tree.parents for tree in trees])
    parents = np.where(parents < 0, parents, parents + starts[owners(starts)])
    node_rows = np.concatenate([tree.n_samples for tree in trees])
    own = np.concatenate([own_answers(tree) for tree in trees], axis=1)
    reached = np.array([apply(tree, data.values)[0] for tree in trees]) + starts[:-1, None]
    left_out = reached.T[~kept.T].reshape(len(data), -1).T  # [times left out, rows] nodes
    truth = _true_answers(data)

    def smoothed(prior_rows: float) -> Forest:
        answers = shrunk(parents, node_rows, own, prior_rows)
        return Forest(trees, starts, answers, answers.take(left_out, axis=1).mean(axis=1))

    return min(
        map(smoothed, PRIOR_ROWS), key=lambda forest: np.square(forest.unseen_answers - truth).sum()
    )


def _by_noisy_gain(data: Dataset) -> Scorer:
    """Unlike a draw of columns, this still finds the few that matter among many that do not."""
    by_gain = by_net_gain(data)

    def score(found: Candidates, summary: Summary, nodes: Ints) -> Floats:
        # Seeded by the nodes themselves, as threads take them in any order.
        seed = int(summary.n_samples[nodes].cumsum().sum())
        noise = 1.0 - np.random.default_rng(seed).random(found.gain.shape)
        return np.multiply(by_gain(found, summary, nodes), noise**NOISE_POWER)

    return score
