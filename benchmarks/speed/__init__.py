"""Times Int2Ba and its peers side by side: each stage, and each interface."""
