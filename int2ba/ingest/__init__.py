"""Reads exports as shops have them into typed DuckDB tables. docs/architecture.md has the steps."""
