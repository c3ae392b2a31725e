"""Scores that allow for what a split would gain by chance."""

import numpy as np

from gaintree.domain.arrays import sizes_of
from gaintree.domain.growing.dataset import Dataset
from gaintree.domain.growing.exact.params import Scorer
from gaintree.domain.kernels.layout import UNUSABLE, Candidates, Summary
from gaintree.domain.types import Flags, Floats, Ints

CHANCE_GAIN_PER_CATEGORY = 0.5  # about what a category gains by chance, in bits or variances
EDGE = 0.2  # a cut that leaves less than this share on one side only shaves the node
LAST_RESORT = 1e-3  # the part of its gain that a set keeps when it gains no more than by chance


def by_net_gain(data: Dataset, real_share: float = 1.0, exhaustive: bool = False) -> Scorer:
    """The gain, less what so many categories would gain by chance on the node's real rows.

    An `exhaustive` search takes a set that is no better than chance if nothing else is left.
    """
    sets = np.flatnonzero(data.categories > 1)

    def score(found: Candidates, summary: Summary, nodes: Ints) -> Floats:
        net = found.gain.copy()
        if len(sets):
            rows, gain = summary.n_samples[nodes, None], net[:, sets]
            spare = found.cuts[:, sets].clip(2) - 2.0
            # The second term rules out a column in which most rows have a category of their own.
            chance_gain = spare / (real_share * rows) * (CHANCE_GAIN_PER_CATEGORY + spare / rows)
            if not data.classes:
                chance_gain *= summary.impurity[nodes, None]
            fallback = gain * LAST_RESORT / (1 + spare) if exhaustive else UNUSABLE
            net[:, sets] = np.maximum(gain - chance_gain, fallback)
        return net

    return score


def stopping_at_noise(data: Dataset, scorer: Scorer, small_node: float) -> Scorer:
    """Refuse a split that may be chance if its node is small, and shun one that shaves an edge.

    Pruning would remove those anyway, and on a large noisy table they are most of the work. A large
    node is split even at no gain, as evenly as is on offer, since that may uncover an interaction.
    """
    is_number = data.categories == 0

    def score(found: Candidates, summary: Summary, nodes: Ints) -> Floats:
        rows = summary.n_samples[nodes, None]
        scores, may_be_chance = scorer(found, summary, nodes), _may_be_chance(found, summary, nodes)
        smaller_side = 0.5 - np.abs(found.position / rows - 0.5)
        is_shunned = may_be_chance & is_number & (smaller_side < EDGE) & (scores > 0)
        scores = np.where(is_shunned, scores * smaller_side, scores)
        return np.where(may_be_chance & (rows < small_node), UNUSABLE, scores)

    return score


def _may_be_chance(found: Candidates, summary: Summary, nodes: Ints) -> Flags:
    """Whether each split saves fewer bits than it takes to name its column, cut and classes."""
    rows, classes = summary.n_samples[nodes], sizes_of(summary.run_starts)[nodes]
    bits = np.log2(rows * found.gain.shape[1]) + (classes - 2).clip(0)
    gain_per_bit = np.where(classes > 0, 1.0, 2 * np.log(2) * summary.impurity[nodes]) / rows
    is_small: Flags = found.gain < (bits * gain_per_bit)[:, None]
    return is_small
