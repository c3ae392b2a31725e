"""Gaintree beside its peers. Run with scripts/benchmark."""
