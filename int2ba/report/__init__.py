"""One self-contained HTML page on how the plans are doing."""
