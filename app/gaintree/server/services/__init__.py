"""What needs the database or the state of a process. It knows nothing of HTTP."""
