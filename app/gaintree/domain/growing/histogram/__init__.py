"""Growing on binned columns: quick enough for hundreds of trees, or a search among them."""
