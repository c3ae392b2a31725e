"""Predictions as JSON and as a file's added columns: one writer for a tree, one for an ensemble."""
