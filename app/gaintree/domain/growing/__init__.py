"""Growing and pruning trees on an encoded table."""
