"""What a prediction holds, as JSON, as an object and as columns: for a tree and for an ensemble."""
