"""Processes: one that contains a crash, one that was forked, and this one's garbage collector."""
