"""The algorithms: each a preset of the one grower, with its own way to prune."""
