"""The columns of the feature matrices. All are at least zero, and the head sees their log1p.

A share is scaled up, so that log1p acts on it as a logarithm.
"""

from int2ba.features import cart, category, customer, department, guess, intention, repeat, trend

GROUPS = {
    "trend": trend.FEATURES,
    "customer": customer.FEATURES,
    "repeat": repeat.FEATURES,
    "category": category.FEATURES,
    "department": department.FEATURES,
    "intention": intention.FEATURES,
    "guess": guess.FEATURES,
}
FEATURES = tuple(name for group in GROUPS.values() for name in group)
CART = tuple(cart.FEATURES)
