"""From a reader's rows to columns in memory."""
