"""The loops over a grown tree."""
