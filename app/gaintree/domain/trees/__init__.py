"""The tree, its traversal and its conditions, whichever learner grew it."""
