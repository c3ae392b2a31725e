"""From probabilities to a class, and which of two classes is the one that is looked for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.domain.messages import quote
from gaintree.domain.types import Floats
from gaintree.errors import InvalidInputError

RARE_SHARE = 1 / 3  # no month's new rows turn a class with fewer into the commoner one
_YES_WORDS = frozenset({"1", "true", "yes"})
_NO_WORDS = frozenset({"0", "false", "no"})
# A letter says yes or no only beside its opposite: beside M, F does not stand for false.
_YES_NO_LETTERS = ({"y": "yes", "n": "no"}, {"t": "true", "f": "false"})


class Decision(NamedTuple):
    positive: int = 1  # of two classes, the one that is looked for
    threshold: float | None = None  # the probability from which that class is the answer

    @property
    def is_arbitrary(self) -> bool:
        return isinstance(self, ArbitraryDecision)

    def answers(self, outputs: Floats) -> Floats:
        """A class for each row of probabilities; by default the first of the likeliest."""
        if self.threshold is None:
            return np.asarray(outputs.argmax(axis=1), np.float64)
        is_positive = outputs[:, self.positive] >= self.threshold
        return np.where(is_positive, self.positive, 1 - self.positive).astype(np.float64)

    def check_positive(self, option: str, classes: Sequence[str]) -> None:
        """Refuses an option whose meaning would hang on an arbitrary choice of class."""
        if self.is_arbitrary:
            raise InvalidInputError(
                f"{option} is about the probability of one class, and it is not plain which. "
                f"Train with positive set to {quote(classes[0])} or {quote(classes[1])}."
            )


class ArbitraryDecision(Decision):
    """One for which neither the caller nor the table said which class is looked for."""


LIKELIEST = Decision()


def default_decision(classes: Sequence[str], counts: Floats) -> Decision:
    """For two classes with these rows, when the caller names neither.

    Where the counts do not make it plain, the labels alone decide, so that a few more rows do not
    change the choice: the class that says yes, or else the second, as in scikit-learn.
    """
    words = _as_words(classes)
    shares = counts / counts.sum()
    for code, word in enumerate(words):
        is_rarer_yes = word in _YES_WORDS and shares[code] <= shares[1 - code]
        is_rare = word not in _NO_WORDS and shares[code] < RARE_SHARE
        if is_rarer_yes or is_rare:
            return Decision(code)
    first_says_yes = words[0] in _YES_WORDS or words[1] in _NO_WORDS
    return ArbitraryDecision(0 if first_says_yes else 1)


def _as_words(classes: Sequence[str]) -> list[str]:
    labels = [label.lower() for label in classes]
    for words in _YES_NO_LETTERS:
        if set(labels) == words.keys():
            return [words[label] for label in labels]
    return labels
