"""Reads exports as shops have them into typed DuckDB tables."""
