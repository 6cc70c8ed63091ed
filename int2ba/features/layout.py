"""The columns of the feature matrices. All are at least zero, and the head sees their log1p.

A share is scaled up, so that log1p acts on it as a logarithm.
"""

from int2ba.features import (
    association,
    cart,
    category,
    customer,
    department,
    exposure,
    guess,
    intention,
    likeness,
    repeat,
    trend,
    week,
)

GROUPS = {
    "trend": trend.FEATURES,
    "customer": customer.FEATURES,
    "repeat": repeat.FEATURES,
    "category": category.FEATURES,
    "department": department.FEATURES,
    "exposure": exposure.FEATURES,
    "guess": guess.FEATURES,
}
HABITS = tuple(name for group in GROUPS.values() for name in group)
# These draw on other customers' baskets, mostly through a trained model's intentions.
SIGNALS = (*intention.FEATURES, *association.FEATURES, *likeness.FEATURES)
CART = tuple(cart.FEATURES)
WEEKLY = tuple(week.FEATURES)
CART_SIGNALS = tuple(f"cart_{name}" for name in likeness.FEATURES)
