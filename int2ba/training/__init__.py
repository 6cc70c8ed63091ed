"""When to train, what to sample, and the loop, on one device or many."""
