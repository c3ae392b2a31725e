"""What one cell means. Training, JSON rows and files all ask these functions."""
