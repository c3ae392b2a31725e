"""What each node answers, and how that follows from its counts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.domain.arrays import wilson_interval
from gaintree.domain.kernels.layout import Shares
from gaintree.domain.kernels.trees.traversal import add_shares, hand_down
from gaintree.domain.trees.counts import ClassCounts, Counts, NumberCounts
from gaintree.domain.trees.splits import Splits
from gaintree.domain.types import Floats, Ints

# Sums of fractions differ in their last digits, which must not decide a tie between classes.
PROBABILITY_DIGITS = 12
# An answer stays within its rows' 80% interval, and so well within any 95% one that a reader works
# out. That costs next to nothing on new rows.
_Z_80 = 1.2816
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
    """Each node is pulled toward what an ensemble says of its rows, as far as those allow."""

    outputs: Floats  # [nodes, classes or 1]
    rows: float  # what that counts for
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
    pull = prior.rows / (rows + prior.rows)
    if isinstance(counts, NumberCounts):
        margin = _Z_80 * np.sqrt(counts.impurity / rows.clip(1))
        margin[rows == 0] = np.inf
        step = (prior.outputs[:, 0] - counts.mean) * pull
        return Numbers(counts.mean + step.clip(-margin, margin))
    own = np.zeros(prior.outputs.shape)
    own[counts.nodes, counts.classes] = counts.class_shares
    step = prior.outputs - own
    pull = np.minimum(pull, _most_pull(own, step, rows))
    return ListedProbabilities.of(own + pull[:, None] * step)


def _most_pull(own: Floats, step: Floats, rows: Floats) -> Floats:
    """How much of its step each node may take, before a class leaves the interval of its rows or
    their commonest class is overtaken."""
    low, high = wilson_interval(own, rows[:, None].clip(1e-9), _Z_80)
    room = np.where(step > 0, high - own, own - low)
    within_interval = np.divide(room, np.abs(step), out=np.ones_like(own), where=step != 0)

    # Of classes that tie for the most rows, the one that the teacher favours.
    is_commonest = own >= own.max(axis=1, keepdims=True) - 1e-12
    answer = np.where(is_commonest, step, -np.inf).argmax(axis=1)[:, None]
    lead = np.take_along_axis(own, answer, 1) - own
    closing = step - np.take_along_axis(step, answer, 1)
    # It keeps a fifth of its lead, so that 50% is not printed beside a clear majority.
    still_ahead = np.divide(0.8 * lead, closing, out=np.ones_like(own), where=closing > 0)
    most: Floats = np.minimum(within_interval, still_ahead).min(axis=1).clip(0)
    return most
