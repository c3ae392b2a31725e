"""RENAME: import these from `unusual_cells`, and delete this module."""

from gaintree.domain.models.unusual_cells import (
    KINDS,
    OUT_OF_RANGE,
    UnusualCells,
    never_seen_values,
)
from gaintree.domain.models.unusual_cells import CellChecker as Checker

__all__ = ["KINDS", "OUT_OF_RANGE", "Checker", "UnusualCells", "never_seen_values"]
