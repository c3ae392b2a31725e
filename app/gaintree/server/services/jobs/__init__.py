"""Training in the background: each job's record, running one, and this process's worker."""
