"""The stages of a night. Each is a plain function of the settings and a run, safe to repeat."""
