"""Where `library/scoring.py` imports `as_counts` from."""

from gaintree.tables.columns.weights import as_counts

__all__ = ["as_counts"]
