"""What the default model knows on the night before a visit."""
