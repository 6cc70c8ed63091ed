"""Arrays, compiled code, cores and devices. Nothing here knows of shops."""
