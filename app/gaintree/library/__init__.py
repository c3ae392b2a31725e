"""Fitting, loading and predicting: all that needs no server."""
