"""Finds the customer, the item, the date and the rest among a table's columns."""
