"""What a Python caller touches: the local model, frames and rows, and the notebook view."""
