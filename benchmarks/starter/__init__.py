"""Rebuilds the heads that ship with the package."""
