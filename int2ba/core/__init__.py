"""Arrays, features and planning. Needs only numpy, numba, scipy, pyarrow and torch."""
