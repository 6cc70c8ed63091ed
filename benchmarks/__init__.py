"""Measurements. Each takes its data as an argument; none runs in the tests."""
