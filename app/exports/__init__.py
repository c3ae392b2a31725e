"""One file for each export format, each a function of a model."""
