"""From bytes to encoded columns, and from scored rows back to bytes."""
