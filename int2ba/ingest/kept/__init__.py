"""Keeps the typed lines of a source in the home, so that a night reads only what has changed."""
