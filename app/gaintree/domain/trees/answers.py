"""What each node answers, and how that follows from its counts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.domain.kernels.layout import Shares
from gaintree.domain.kernels.trees.traversal import add_shares, hand_down
from gaintree.domain.trees.counts import ClassCounts, Counts, NumberCounts
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Floats, Ints

# Sums of fractions differ in their last digits, which must not decide a tie between classes.
PROBABILITY_DIGITS = 12
_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Numbers:
    value: Floats

    def take(self, nodes: Ints) -> Numbers:
        return Numbers(self.value[nodes])


@dataclass(frozen=True, eq=False)
class ShrunkShares:
    """Probabilities that are worked out from the counts when they are asked for.

    A node's are its parent's, moved toward its own class shares.
    """

    value: Floats  # the likeliest class
    shrinkage: Floats  # how far they move: 1 is all the way

    def take(self, nodes: Ints) -> ShrunkShares:
        return ShrunkShares(self.value[nodes], self.shrinkage[nodes])


@dataclass(frozen=True, eq=False)
class ListedProbabilities:
    """Probabilities that do not follow from the counts alone."""

    value: Floats  # the likeliest class
    probabilities: Floats  # [nodes, classes]

    @classmethod
    def of(cls, probabilities: Floats) -> ListedProbabilities:
        rounded = probabilities.round(PROBABILITY_DIGITS)
        return cls(rounded.argmax(axis=1).astype(np.float64), rounded)

    def take(self, nodes: Ints) -> ListedProbabilities:
        return ListedProbabilities(self.value[nodes], self.probabilities[nodes])


Answers = Numbers | ShrunkShares | ListedProbabilities


class ParentPrior(NamedTuple):
    """Each node is pulled toward its parent's answer, which counts for so many rows."""

    n_samples: float


class TeacherPrior(NamedTuple):
    """Each node is pulled toward what an ensemble says of its rows."""

    outputs: Floats  # [nodes, classes or 1]
    rows: float  # what that counts for
    root_rows: float  # what the root's class shares count for, so that no class is ruled out
    row_weight: float  # the weight of one row


Prior = ParentPrior | TeacherPrior | None


def answers_from(splits: Splits, counts: Counts, prior: Prior = None) -> Answers:
    """Each node's class shares or mean, pulled toward the prior as far as its rows are few.

    Without a teacher, a node that has no rows answers as its parent does.
    """
    if isinstance(prior, TeacherPrior):
        return _toward_teacher(counts, prior)
    n_samples = counts.n_samples
    if prior is None and n_samples.all():
        if isinstance(counts, NumberCounts):
            return Numbers(counts.mean)
        return ShrunkShares(_commonest_classes(counts), np.ones(len(splits)))
    with_prior = n_samples + (prior.n_samples if prior else 0.0)
    shrinkage = np.divide(n_samples, with_prior, out=np.zeros(len(splits)), where=n_samples > 0)
    shrinkage[0] = 1.0
    if isinstance(counts, NumberCounts):
        value = counts.mean * shrinkage
        hand_down(splits.parents, 1.0 - shrinkage, value)
        return Numbers(value)
    return ShrunkShares(likeliest_classes(splits, counts, shrinkage), shrinkage)


def shares_of(splits: Splits, counts: ClassCounts, shrinkage: Floats) -> Shares:
    """What the kernels need to work out shrunk shares."""
    return Shares(splits.parents, shrinkage, counts.starts, counts.classes, counts.class_shares)


def likeliest_classes(splits: Splits, counts: ClassCounts, shrinkage: Floats) -> Floats:
    """By shrunk shares, worked out in parts that bound the memory."""
    shares, likeliest = shares_of(splits, counts, shrinkage), []
    n_parts = 1 + len(splits) * counts.n_classes // _CELLS_AT_ONCE
    for nodes in np.array_split(np.arange(len(splits)), n_parts):
        probabilities = np.zeros((len(nodes), counts.n_classes))
        add_shares(shares, nodes, probabilities)
        likeliest.append(probabilities.round(PROBABILITY_DIGITS).argmax(axis=1))
    return np.concatenate(likeliest).astype(np.float64)


def _commonest_classes(counts: ClassCounts) -> Floats:
    """The first, where several tie."""
    shares, firsts = counts.class_shares.round(PROBABILITY_DIGITS), counts.starts[:-1]
    is_greatest = shares == np.maximum.reduceat(shares, firsts)[counts.nodes]
    contenders = np.where(is_greatest, counts.classes, counts.n_classes)
    commonest: Ints = np.minimum.reduceat(contenders, firsts)
    return commonest.astype(np.float64)


def _toward_teacher(counts: Counts, prior: TeacherPrior) -> Answers:
    rows = counts.n_samples / prior.row_weight
    if isinstance(counts, NumberCounts):
        gap = prior.outputs[:, 0] - counts.mean
        return Numbers(counts.mean + gap * prior.rows / (rows + prior.rows))
    own = np.zeros(prior.outputs.shape)
    own[counts.nodes, counts.classes] = counts.class_shares
    shares = rows[:, None] * own + prior.rows * prior.outputs + prior.root_rows * own[0]
    # No node that has rows answers a class of which it has none.
    is_present = (own > 0) | (rows == 0)[:, None]
    likeliest = np.where(is_present, shares, 0.0).max(axis=1, keepdims=True)
    shares = np.where(is_present, shares, shares.clip(max=0.99 * likeliest))
    return ListedProbabilities.of(shares / shares.sum(axis=1, keepdims=True))
