"""Opens each kind of file or database as a table."""
