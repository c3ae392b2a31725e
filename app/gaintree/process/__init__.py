"""Other processes: one that contains a crash, and the care that a forked one needs."""
