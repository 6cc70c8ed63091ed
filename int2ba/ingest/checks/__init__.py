"""Measures of tonight's data against the published run and the shop's own rhythm.

They only count. The suites in `expectations/` say how much is too much.
"""
