"""The loops of the exact grower."""
