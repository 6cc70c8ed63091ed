"""Work that runs the first stages in a temporary home, and publishes nothing."""
