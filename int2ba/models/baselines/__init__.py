"""Models with no weights."""
