"""Tells the rows that were bought from those that were cancelled or refunded."""
