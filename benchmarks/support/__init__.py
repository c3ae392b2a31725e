"""Tables, timing and load, for the suites."""
