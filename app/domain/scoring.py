"""Scores that keep a column with many ways to split from winning by luck."""

import numpy as np

from app.domain.arrays import Floats, Ints
from app.domain.dataset import Dataset
from app.domain.kernels.layout import UNUSABLE, Candidates, Summary
from app.domain.rules import Scorer

LAST_RESORT = 1e-3  # the part of its gain that a split keeps when it cannot pay
CAT = 1.0
NUM = 0.0
RATIO = 0.0


def by_net_gain(data: Dataset, real_share: float = 1.0) -> Scorer:
    """The gain, less the bits per real row that it takes to name the set of categories."""
    has_sets = data.categories > 0

    def score(found: Candidates, summary: Summary, nodes: Ints) -> Floats:
        bits = np.where(has_sets, found.cuts, 0).clip(2) - 2.0
        unit = 1.0 if data.classes else summary.impurity[nodes, None]
        cost = CAT * bits * unit / (real_share * summary.rows[nodes, None])
        if NUM:
            cost = cost + NUM * ~has_sets * np.log2(found.cuts.clip(1)) / summary.rows[nodes, None]
        net = np.maximum(found.gain - cost, found.gain * LAST_RESORT / (1 + bits))
        if RATIO and data.classes:
            net = net / found.split_info.clip(1e-6) ** RATIO
        return np.where(found.gain < 0, UNUSABLE, net)

    return score
