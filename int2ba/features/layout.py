"""The columns of the feature matrices. All are at least zero, and the head sees their log1p.

A share is scaled up, so that log1p acts on it as a logarithm.
"""

from int2ba.features import cart, category, customer, department, guess, intention, repeat, trend

GROUPS = (trend, customer, repeat, category, department, intention, guess)
FEATURES = tuple(name for group in GROUPS for name in group.FEATURES)
CART = tuple(cart.FEATURES)
GUESS_SCALE = guess.GUESS_SCALE
