"""Two labels that are likely to be one, but differ too much to be merged unasked."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from gaintree.domain.messages import quote

# Marks around a label, and breaks between its words. Signs, as in A+ and <5, have a meaning.
_IDLE_MARKS = re.compile(r"""^["'*]+|[.,;:!?"'*]+$|(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])""")
_RARER_BY = 10  # a slip is at least so many times rarer than what was meant
_LEAST_LIKENESS = 0.75  # that of four letters with one wrong
_MOST_COMPARED = 50  # classes
_LONGEST_COMPARED = 200  # characters; the time grows with their square


def punctuated_twin(labels: Sequence[str]) -> tuple[str, str] | None:
    """A label and another that it differs from only in punctuation, such as `paid.` and `paid`."""
    by_bare: dict[str, str] = {}
    for label in labels:
        is_left_whole = label.isalnum() or len(label) > _LONGEST_COMPARED
        bare = label if is_left_whole else _IDLE_MARKS.sub("", label)
        other = by_bare.setdefault(bare, label)
        if bare and other != label:
            return label, other
    return None


def misspelled_twin(labels: Sequence[str], counts: Sequence[int]) -> tuple[str, str] | None:
    """A rare label and a common one that it is a slip for, or short for: `piad` and `paid`."""
    if len(labels) > _MOST_COMPARED or max(map(len, labels)) > _LONGEST_COMPARED:
        return None
    for rare, rare_count in zip(labels, counts, strict=True):
        for common, common_count in zip(labels, counts, strict=True):
            if common_count >= _RARER_BY * rare_count > 0 and _is_slip(rare, common):
                return rare, common
    return None


def _is_slip(rare: str, common: str) -> bool:
    rare, common = rare.casefold(), common.casefold()
    if not (rare + common).replace(" ", "").isalpha():  # type 1 is no slip for type 2
        return False
    if rare[0] != common[0]:  # nor is unpaid for paid
        return False
    shorter, longer = sorted((rare, common), key=len)
    if len(shorter) == 1:  # an initial, but not a grade such as A beside AAA
        return len(set(longer)) > 1
    rare_words, common_words = rare.split(), common.split()
    if len(rare_words) != len(common_words):
        return False
    return all(
        SequenceMatcher(None, one, other).ratio() >= _LEAST_LIKENESS
        for one, other in zip(rare_words, common_words, strict=True)
    )


def twins_note(column: str, twins: tuple[str, str]) -> str:
    return (
        f"In {quote(column)}, {quote(twins[0])} and {quote(twins[1])} are two categories. If they "
        "mean the same, correct the table."
    )
