"""The Open Inference Protocol's requests and replies, for its routes and for the shortcut."""
