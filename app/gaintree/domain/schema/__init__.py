"""Features, what a cell means, and encoding rows. Training and predicting both ask here."""
