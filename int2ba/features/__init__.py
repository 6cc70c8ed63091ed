"""What the models know on the night before a visit, in named groups.

A group is one file: its FEATURES, each with its meaning, and the code that computes them.
"""
