"""The columns of the feature matrix. All are at least zero, and the head sees their log1p.

A share is scaled up, so that log1p acts on it as a logarithm. The compiled code writes columns by
name, through a record view of the same memory. Stored weights depend on this order.
"""

from functools import cache

import numpy as np

from int2ba.compute.arrays import Floats

ITEM = (
    # The share of all baskets that held the item, over the last 1, 2, ... open days.
    *("share_1", "share_2", "share_3", "share_7", "share_14", "share_28", "share_ever"),
    "share_weekday",  # on today's weekday, in the last four weeks
    "small_baskets_2",  # its share, counting a basket as one over its size
    "small_baskets_ever",  # the mean of one over its baskets' sizes
    *("rebuy_rate_3", "rebuy_rate_ever", "rebuy_gap", "usual_quantity", "age", "days_unsold"),
    *("price", "price_last", "price_3"),  # the usual price, and recent ones over it
    *("rise_1", "rise_3"),  # a day over the week, and three days over all time
    "streak",  # days in a row at twice its usual share
    "peak",  # its best day's share in the last four weeks
    *("share_of_category", "category_rise"),
)
CUSTOMER = (
    *("baskets", "recent_baskets", "mean_size", "last_size", "small_visits"),
    *("days_away", "visit_gap", "weekday_visits", "repeat_rate"),
    *("taste_for_popular", "taste_for_promoted", "taste_for_dear"),
)
HABIT = (
    *("times", "share", "share_since_first", "share_on_weekday", "share_of_small"),
    *("days_7", "days_30", "days_90"),  # counts that halve in so many days
    *("baskets_70", "baskets_95"),  # counts that keep so many percent from basket to basket
    *("days_since", "baskets_since", "days_since_first", "mean_gap", "last_gap"),
    "due",  # days since over the mean gap
    *("gap_spread", "overdue"),  # of their log gaps, and how far the present wait stands out
    *("stocked_up", "last_company"),  # the last quantity over their usual, and its basket's size
    *("last_quantity", "price_over_paid", "latest_in_category"),
)
CATEGORY = (
    *("category_times", "category_share", "category_days_30", "category_days_since"),
    *(
        "category_due",
        "category_baskets_since",
        "category_variety",
        "category_small",
        "part_of_category",
    ),
    "price_in_category",  # over what they pay there
)
DEPARTMENT = (
    *("department_share", "department_days_30", "department_days_since", "part_of_department"),
)
INTENTION = ("lift", "unrated")  # from the intention network; or a flag that it was not asked
# Last comes a rough chance of a purchase, times GUESS_SCALE, which the head learns to correct.
GUESS_SCALE = 10_000
FEATURES = (*ITEM, *CUSTOMER, *HABIT, *CATEGORY, *DEPARTMENT, *INTENTION, "guess")
CART = (
    *("cart_size", "cart_familiar"),  # the latter: how much their past baskets resemble it
    *("together", "strongest"),  # the item's share of baskets with a cart item: summed, and at most
    "category_together",
    "own_together",  # its share of their own baskets that resemble the cart
    *("category_in_cart", "department_in_cart"),
    "twin_in_cart",  # the same category at the same price, as flavours of one product are
)


def records(matrix: Floats, names: tuple[str, ...]) -> np.recarray:
    """The rows of a float32 matrix as records. Writing to one writes to the other."""
    return matrix.view(_record(names)).reshape(-1).view(np.recarray)


@cache
def _record(names: tuple[str, ...]) -> np.dtype:
    return np.dtype((np.record, [(name, np.float32) for name in names]))
