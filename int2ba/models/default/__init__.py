"""The default model, `int2ba`."""
