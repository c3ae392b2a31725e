"""The exact grower, which tries every cut of every column."""
