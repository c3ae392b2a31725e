"""The loops of the histogram growers."""
